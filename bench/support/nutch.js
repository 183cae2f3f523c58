import { cpSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

/** The `runtime/local` folder of a Nutch that was built elsewhere. Nutch itself needs JAVA_HOME. */
export const { NUTCH_HOME } = process.env;

const TUNED = {
  // By default a local job runs one task at a time, and its client looks once in five seconds whether it has ended.
  "mapreduce.local.map.tasks.maximum": availableParallelism(),
  "mapreduce.local.reduce.tasks.maximum": availableParallelism(),
  "mapreduce.client.completion.pollinterval": 20,
  "mapreduce.client.progressmonitor.pollinterval": 20,
  "plugin.includes":
    "protocol-okhttp|urlfilter-regex|parse-html|index-(basic|anchor)|indexer-csv|scoring-opic|urlnormalizer-(pass|regex|basic)",
};

/** Makes `conf` a copy of Nutch's own with these properties and files. Gives the command line for a command and its arguments. */
export function nutch(conf, properties, files = {}) {
  cpSync(join(NUTCH_HOME, "conf"), conf, { recursive: true });
  const entries = Object.entries({ ...TUNED, "hadoop.tmp.dir": join(conf, "tmp"), ...properties }).map(
    ([name, value]) => `<property><name>${name}</name><value>${value}</value></property>`,
  );
  const site = `<configuration>${entries.join("\n")}</configuration>`;
  for (const [name, text] of Object.entries({ "nutch-site.xml": site, ...files }))
    writeFileSync(join(conf, name), text);
  const environment = [
    `NUTCH_CONF_DIR=${conf}`,
    `NUTCH_LOG_DIR=${join(conf, "logs")}`,
    "NUTCH_OPTS=-XX:+UseParallelGC",
  ];
  return (...args) => ["env", ...environment, join(NUTCH_HOME, "bin/nutch"), ...args];
}
