// Times the commands that read or write a whole CrawlDb. With NUTCH_HOME set, Nutch runs the same ones beside ours.
//
//   npm run bench:crawldb -- [--urls 100,2000000] [--runs 3] [--store url]
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { nuthatch, runNumbers, withScratchFolder } from "../support/commands.js";
import { measure, medians } from "../support/measure.js";
import { NUTCH_HOME, nutch as nutchIn } from "../support/nutch.js";
import { costColumns, printTable } from "../support/table.js";
import { urlOf, writeSeeds } from "./seeds.js";

const SEGMENT_PAGES = 1000;
const LINKS_PER_PAGE = 20;
const PROPERTIES = {
  "http.agent.name": "bench",
  "fetcher.server.delay": 0,
  "fetcher.threads.per.queue": 10,
};

const { values: options } = parseArgs({
  options: {
    urls: { type: "string", default: "100,2000000" },
    runs: { type: "string", default: "1" },
    store: { type: "string" },
  },
});
if (!/^[1-9]\d+(,[1-9]\d+)*$/.test(options.urls)) throw new Error("--urls takes numbers from 10, such as 100,2000000.");

/** Gives each core one of Nutch's maps and one of its reduces. */
const evenTasks = (seeds) => ({
  "mapreduce.input.fileinputformat.split.minsize": Math.ceil(statSync(seeds).size / availableParallelism()),
  "mapreduce.job.reduces": availableParallelism(),
});

/** Both apply Nutch's default URL rules, which a conf folder without rule files stands for here. */
function programsIn(folder, seeds) {
  const conf = join(folder, "conf");
  mkdirSync(conf);
  writeFileSync(join(conf, "nutch-site.xml"), "<configuration/>");
  const defined = Object.entries(PROPERTIES).map(([name, value]) => `-D${name}=${value}`);
  return {
    nuthatch: (name, ...args) => nuthatch(name, "--conf", conf, ...defined, ...args),
    ...(NUTCH_HOME &&
      !options.store && { nutch: nutchIn(join(folder, "nutch"), { ...PROPERTIES, ...evenTasks(seeds) }) }),
  };
}

/** The pages of the small segment. A tenth of their links lead to URLs that are new. */
async function servePages(size) {
  const server = createServer(({ url }, response) => {
    const page = Number(/\d+/.exec(url)?.[0] ?? Number.NaN);
    if (Number.isNaN(page)) return response.writeHead(404).end();
    const target = (link) => ((page * LINKS_PER_PAGE + link) * 7919) % Math.ceil(size * 1.1);
    const links = Array.from(
      { length: LINKS_PER_PAGE },
      (_, link) => `<a href="${urlOf(target(link), size)}">link</a>`,
    );
    response.writeHead(200, { "content-type": "text/html" }).end(`<title>Page ${page}</title>${links.join("\n")}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const length = Math.min(SEGMENT_PAGES, Math.floor(size / 10));
  return { server, pages: Array.from({ length }, (_, page) => `${origin}/${page}.html`) };
}

/** The cost of each command, and the CrawlDb's size. */
async function runAll(program, dir, seeds, size, pages) {
  const [crawlDb, segments] = [join(dir, "crawldb"), join(dir, "segments")];
  const run = (...args) => measure(program(...args.map(String)));
  const costs = { inject: await run("inject", crawlDb, seeds, ...(options.store ? ["--store", options.store] : [])) };
  const megabytes = Number.parseInt(execFileSync("du", ["-sb", crawlDb]), 10) / 1e6;
  costs["generate -topN 50000"] = await run("generate", crawlDb, join(dir, "unfetched"), "-topN", 50_000);

  await run("generate", crawlDb, segments, "-topN", pages);
  const segment = join(segments, readdirSync(segments).sort().at(-1));
  await run("fetch", segment);
  await run("parse", segment);
  costs[`updatedb, ${pages} pages`] = await run("updatedb", crawlDb, segment);
  costs["readdb -stats"] = await run("readdb", crawlDb, "-stats");
  // In another store, each of these costs one more scan.
  if (!options.store) {
    costs["readdb -topN 1000"] = await run("readdb", crawlDb, "-topN", 1000, join(dir, "top"));
    costs["readdb -dump"] = await run("readdb", crawlDb, "-dump", join(dir, "dump"));
    costs["readdb -url"] = await run("readdb", crawlDb, "-url", urlOf(size - 1, size));
  }
  rmSync(dir, { recursive: true });
  return { costs, megabytes };
}

function printFigures(size, { nuthatch: ours, nutch }) {
  const costOf = (runs, command) => medians(runs.map(({ costs }) => costs[command]));
  const rows = Object.keys(ours[0].costs).map((command) => {
    const [cost, theirs] = [costOf(ours, command), nutch && costOf(nutch, command)];
    const compared = theirs && {
      "Nutch, wall s": theirs.wall.toFixed(2),
      ratio: `${(theirs.wall / cost.wall).toFixed(1)}x`,
    };
    return { [`${size} URLs`]: command, ...costColumns(cost), ...compared };
  });
  printTable(rows);
  const theirSize = nutch ? `; Nutch's ${nutch[0].megabytes.toFixed(1)} MB` : "";
  if (!options.store) console.log(`The CrawlDb after inject: ${ours[0].megabytes.toFixed(1)} MB${theirSize}\n`);
}

for (const size of options.urls.split(",").map(Number)) {
  const { server, pages } = await servePages(size);
  await withScratchFolder(async (folder) => {
    const seeds = join(folder, "seeds.txt");
    await writeSeeds(seeds, size, pages);
    const programs = Object.entries(programsIn(folder, seeds));
    const results = Object.fromEntries(programs.map(([name]) => [name, []]));
    for (const _ of runNumbers(options.runs)) {
      for (const [name, program] of programs) {
        results[name].push(await runAll(program, join(folder, `${name}${Date.now()}`), seeds, size, pages.length));
      }
    }
    printFigures(size, results);
  }).finally(() => server.close());
}
