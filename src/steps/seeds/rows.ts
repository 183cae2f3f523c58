import { on } from "node:events";
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { type Context, count } from "../../engines/context.js";
import type { Sql } from "../../storage/sql.js";
import { chosenRules, type RuleChoice } from "../rulings.js";
import { SEED_COLUMNS, type SeedBatch, type SkippedLine, seedBatches } from "./batches.js";
import { type SeedSource, withStaged } from "./sources.js";
import type { SeedWork } from "./worker.js";

const WARNINGS_PER_SOURCE = 10;
/** With less to do, a thread takes longer to start than it saves. */
const BYTES_PER_THREAD = 4 << 20;
const MOST_THREADS = 4;

/** A row for each usable line of a seed source. The others are reported and counted. */
export async function seedRows(context: Context, args: RuleChoice, source: SeedSource): Promise<Sql> {
  const rows = context.workspace.spool(SEED_COLUMNS, "tsv");
  let firstSkipped: SkippedLine[] = [];
  let skipped = 0;
  const choice = { normalize: args.normalize ?? true, filter: args.filter ?? true };
  const take = (batch: SeedBatch) => {
    if (batch.rows !== "") rows.addEncoded(batch.rows);
    skipped += batch.skipped.length;
    firstSkipped = [...firstSkipped, ...batch.skipped].sort((a, b) => a.line - b.line).slice(0, WARNINGS_PER_SOURCE);
  };
  await withStaged(source, (staged) => readSeeds(context, choice, staged, take));
  for (const line of firstSkipped) context.warn(warningOf(source, line));
  if (skipped > WARNINGS_PER_SOURCE) context.warn(`${skipped - WARNINGS_PER_SOURCE} more lines are skipped.`);
  count(context, "rejectedSeeds", skipped);
  return rows.relation();
}

function warningOf(source: SeedSource, { line, text, why }: SkippedLine): string {
  const place = "file" in source ? `${source.file}, line ${line}: ` : "";
  const withoutPassword = text.trim().replace(/\/\/[^/\s]*@/, "//");
  return `${place}"${withoutPassword.slice(0, 200)}" ${why}, and is skipped.`;
}

/** This thread takes the first share, and a worker each other one. */
async function readSeeds(context: Context, choice: RuleChoice, source: SeedSource, take: (batch: SeedBatch) => void) {
  const { settings, plugins } = context;
  const bytes =
    "file" in source && !plugins.some(({ isLocal }) => isLocal) ? statSync(source.staged ?? source.file).size : 0;
  const of = Math.max(Math.min(Math.floor(bytes / BYTES_PER_THREAD), availableParallelism(), MOST_THREADS), 1);
  const workers = Array.from({ length: of - 1 }, (_, others) => {
    const workerData: SeedWork = { settings, plugins, choice, source, share: { index: others + 1, of } };
    return new Worker(new URL("./worker.js", import.meta.url), { workerData, execArgv: [] });
  });
  const shares = [
    seedBatches(source, chosenRules(context.hooks(), choice), { index: 0, of }),
    ...workers.map(batchesOf),
  ];
  const outcomes = await Promise.allSettled(
    shares.map(async (batches) => {
      for await (const batch of batches) take(batch);
    }),
  );
  await Promise.all(workers.map((worker) => worker.terminate()));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

async function* batchesOf(worker: Worker): AsyncGenerator<SeedBatch> {
  for await (const [batch] of on(worker, "message", { close: ["exit"] })) {
    if (batch === null) return;
    yield batch;
  }
  throw new Error("A thread ended before it had read its share of the seeds.");
}
