// node nutch-crawl.js SEED_FILE OUT_FOLDER: runs Nutch's whole cycle on the seeds' hosts.
// Its indexing job writes a line of CSV for each page, which is less work than building an index.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { nutch } from "../../support/nutch.js";

const { connections, perHost, skippedSuffixes } = JSON.parse(readFileSync(new URL("rules.json", import.meta.url)));
const [seeds, out] = process.argv.slice(2);
const [crawlDb, linkDb, segments] = ["crawldb", "linkdb", "segments"].map((name) => join(out, name));
const NOTHING_DUE = 1;

const PROPERTIES = {
  "http.agent.name": "bench",
  "http.content.limit": -1,
  "http.redirect.max": 5,
  "db.ignore.external.links": true,
  "db.max.outlinks.per.page": -1,
  "linkdb.ignore.internal.links": false,
  "fetcher.parse": true,
  "fetcher.server.delay": 0,
  "fetcher.threads.fetch": connections,
  "fetcher.threads.per.queue": perHost,
  // The queues then hold a whole list, so that no host waits behind another.
  "fetcher.queue.depth.multiplier": 500,
  "parser.html.outlinks.ignore_tags": "img,script,link,form",
};

const WRITERS = `<writers><writer id="csv" class="org.apache.nutch.indexwriter.csv.CSVIndexWriter"><parameters>
  <param name="fields" value="id,title"/><param name="header" value="false"/>
  <param name="outpath" value="${join(out, "indexed")}"/></parameters>
  <mapping><copy/><rename/><remove/></mapping></writer></writers>`;

const commandOf = nutch(join(out, "conf"), PROPERTIES, {
  "regex-urlfilter.txt": `-(?i)${skippedSuffixes}\n+^https?:\n`,
  "index-writers.xml": WRITERS,
});

/** Says whether there was anything to do. */
function run(name, ...rest) {
  const [program, ...args] = commandOf(name, ...rest);
  const { status } = spawnSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
  if (status !== 0 && !(name === "generate" && status === NOTHING_DUE)) throw new Error(`nutch ${name} failed.`);
  return status === 0;
}

run("inject", crawlDb, seeds);
// Links were filtered and normalised when their pages were parsed.
while (run("generate", crawlDb, segments, "-noFilter", "-noNorm")) {
  const segment = join(segments, readdirSync(segments).sort().at(-1));
  run("fetch", segment);
  run("updatedb", crawlDb, segment);
}
run("invertlinks", linkDb, "-dir", segments, "-noFilter", "-noNormalize");
run("dedup", crawlDb);
run("index", crawlDb, "-linkdb", linkDb, "-dir", segments);
