// Crawls the test web with Nuthatch, Scrapy and Crawlee, one after another, and compares them. With NUTCH_HOME set,
// Nutch crawls it too.
//
//   npm run bench -- [--web plain|distant|heavy] [--only nuthatch,scrapy] [--runs 3] [--hosts 1,5,6] [--save-pages folder]
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { runNumbers, withScratchFolder } from "../support/commands.js";
import { measure, medians } from "../support/measure.js";
import { costColumns, printTable } from "../support/table.js";
import { crawlers } from "./crawlers.js";
import { drainLog, reportDifferences } from "./web-log.js";

const TOLERATED_DIFFERENCES = 10;
const { SEEDS, WEB_LOG, WEB_ROOT } = process.env;

const { values: options } = parseArgs({
  options: {
    web: { type: "string", default: "plain" },
    only: { type: "string", default: Object.keys(crawlers).join() },
    runs: { type: "string", default: "1" },
    hosts: { type: "string" },
    "save-pages": { type: "string" },
  },
});
const rounds = runNumbers(options.runs);
const names = options.only.split(",");
for (const name of names) {
  if (!Object.hasOwn(crawlers, name)) throw new Error(`--only takes ${Object.keys(crawlers)}, not "${name}".`);
}

if (WEB_LOG) await compare();
else restartInsideTestWeb();

function restartInsideTestWeb() {
  for (const name of names) crawlers[name].install?.(); // There is no network inside.
  const withWeb = fileURLToPath(new URL("../with-web", import.meta.url));
  const { status, error } = spawnSync(withWeb, process.argv, {
    stdio: "inherit",
    env: { ...process.env, TESTWEB: options.web },
  });
  if (error) throw error;
  process.exitCode = status ?? 1;
}

async function compare() {
  if (options.hosts) keepSeeds(options.hosts.split(","));
  // Read the pages once, so that the first crawler does not pay for a cold disk.
  execFileSync("find", [WEB_ROOT, "-type", "f", "-name", "*.html*", "-exec", "cat", "{}", "+"], {
    stdio: "ignore",
  });
  const runs = [];
  for (const round of rounds) {
    for (const name of names) runs.push(await crawl(name, `${name} (run ${round})`));
  }
  printFigures(runs);
  if (runs.length === 1) return;
  const differences = reportDifferences(runs);
  console.log(`The runs differ in ${differences} HTML pages; up to ${TOLERATED_DIFFERENCES} are tolerated.`);
  if (differences > TOLERATED_DIFFERENCES) process.exitCode = 1;
}

function keepSeeds(numbers) {
  const file = join(SEEDS, "seed.txt");
  const seeds = readFileSync(file, "utf8").trim().split("\n");
  const kept = numbers.map((number) => seeds[number - 1]);
  if (kept.includes(undefined)) throw new Error(`--hosts takes numbers from 1 to ${seeds.length}.`);
  writeFileSync(file, `${kept.join("\n")}\n`);
}

function crawl(name, label) {
  return withScratchFolder(async (folder) => {
    const out = join(folder, "out");
    const cost = await measure(crawlers[name].command(SEEDS, out));
    const { requests, pages } = await drainLog(WEB_LOG);
    console.error(`${label}: ${pages.length} pages in ${cost.wall.toFixed(2)} s`);
    if (pages.length === 0) throw new Error(`${label} fetched no page.`);
    if (options["save-pages"]) {
      mkdirSync(options["save-pages"], { recursive: true });
      writeFileSync(join(options["save-pages"], `${name}.txt`), `${pages.join("\n")}\n`);
    }
    const kept = await crawlers[name].countKept(out);
    return { name, label, pages, figures: { ...cost, requests, pages: pages.length, kept } };
  });
}

function printFigures(runs) {
  const results = names.map((name) => ({
    name,
    ...medians(runs.filter((run) => run.name === name).map((run) => run.figures)),
  }));
  printTable(
    results.map(({ name, requests, pages, kept, ...cost }) => ({
      crawler: name,
      requests,
      "HTML pages": pages,
      ...costColumns(cost),
      "pages kept": kept,
    })),
  );
  const ours = results.find(({ name }) => name === "nuthatch");
  const peers = results.filter((result) => result !== ours);
  if (!ours || peers.length === 0) return;
  const ratio = (peer, figure) => `${(peer[figure] / ours[figure]).toFixed(2)}x`;
  printTable(
    peers.map((peer) => ({
      "over nuthatch": peer.name,
      wall: ratio(peer, "wall"),
      CPU: ratio(peer, "cpu"),
      memory: ratio(peer, "megabytes"),
    })),
  );
}
