import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { nuthatch } from "../support/commands.js";
import { NUTCH_HOME } from "../support/nutch.js";

const PEERS = fileURLToPath(new URL("peers", import.meta.url));
const PYTHON = "/usr/bin/python3";
const { connections, perHost } = JSON.parse(readFileSync(join(PEERS, "rules.json"), "utf8"));
const TO_STDERR = ["ignore", 2, 2];

/** For each crawler: how to install it, its command from a seed folder to a path `out`, and the pages kept there. */
export const crawlers = {
  nuthatch: {
    command: (seeds, out) =>
      nuthatch("crawl", seeds, "-dir", out, "-threads", `${connections}`, "--per-host", `${perHost}`),
    async countKept(out) {
      const [program, ...args] = nuthatch("export", "-dir", out);
      const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
      const [lines, [code]] = await Promise.all([countLines(child.stdout), once(child, "close")]);
      if (code !== 0) throw new Error("nuthatch export failed.");
      return lines;
    },
  },
  scrapy: {
    ...peer(PYTHON, "scrapy_crawl.py"),
    install() {
      if (spawnSync(PYTHON, ["-c", "import scrapy"]).status === 0) return;
      execFileSync("apt-get", ["update", "-qq"], { stdio: TO_STDERR });
      execFileSync("apt-get", ["install", "-y", "-qq", "python3-scrapy"], { stdio: TO_STDERR });
    },
  },
  crawlee: {
    ...peer(process.execPath, "crawlee-crawl.js"),
    install() {
      if (existsSync(join(PEERS, "node_modules/@crawlee/cheerio"))) return;
      execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: PEERS, stdio: TO_STDERR });
    },
  },
  ...(NUTCH_HOME && {
    nutch: {
      ...peer(process.execPath, "nutch-crawl.js"),
      countKept: (out) => countLines(createReadStream(join(out, "indexed/nutch.csv"))),
    },
  }),
};

function peer(interpreter, script) {
  return {
    command: (seeds, out) => [interpreter, join(PEERS, script), join(seeds, "seed.txt"), out],
    countKept: (out) => countLines(createReadStream(out)),
  };
}

async function countLines(stream) {
  let lines = 0;
  for await (const chunk of stream) {
    for (let at = chunk.indexOf("\n"); at >= 0; at = chunk.indexOf("\n", at + 1)) lines++;
  }
  return lines;
}
