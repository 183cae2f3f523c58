import { AS_SEED, ruleOn } from "../../plugins/url-rules.js";
import { encodeRow } from "../../storage/spool.js";
import type { UrlRules } from "../rulings.js";
import { type Seed, type SeedLine, seedReader } from "./seed-lines.js";
import { linesOf, type SeedSource } from "./sources.js";

export const SEED_COLUMNS = { url: "VARCHAR", score: "FLOAT", interval: "INTEGER", metadata: "JSON" };

export interface SkippedLine {
  readonly line: number;
  readonly text: string;
  readonly why: string;
}

/** What some lines came to, in a form that is cheap to hand to the main thread. */
export interface SeedBatch {
  /** A line of tab-separated SEED_COLUMNS for each seed. */
  readonly rows: string;
  readonly skipped: readonly SkippedLine[];
}

/** Each of several threads reads the whole source, and works on its own runs of lines. */
export interface Share {
  readonly index: number;
  readonly of: number;
}

const LINES_PER_RUN = 256;

export async function* seedBatches(source: SeedSource, rules: UrlRules, share: Share): AsyncGenerator<SeedBatch> {
  const read = seedReader("file" in source ? source.file : undefined);
  let line = 0;
  let hasSeeds = false;
  for await (const lines of linesOf(source)) {
    const [rows, skipped] = [[] as string[], [] as SkippedLine[]];
    for (const text of lines) {
      const isOwn = Math.floor(line++ / LINES_PER_RUN) % share.of === share.index;
      // What stands before the first seed may be a heading, which tells every thread how to read the rest.
      const seed: SeedLine = isOwn || !hasSeeds ? read(text) : undefined;
      hasSeeds ||= typeof seed === "object";
      if (!isOwn || seed === undefined) continue;
      if (typeof seed === "string") {
        skipped.push({ line, text, why: seed });
        continue;
      }
      const { url, rejected } = ruleOn(seed.url, rules, AS_SEED);
      if (rejected !== null) skipped.push({ line, text: url, why: `is rejected (${rejected})` });
      else rows.push(url + cellsAfterUrl(seed));
    }
    yield { rows: rows.join("\n"), skipped };
  }
}

const cellsAfterUrl = ({ score, interval, metadata }: Seed): string =>
  `\t${score ?? ""}\t${interval ?? ""}\t${metadata ? encodeRow(metadata) : ""}`;
