import { Reach } from "../core/exchange.js";
import { newRecord } from "../core/record.js";
import type { Context } from "../engines/context.js";
import type { Job } from "../engines/job.js";
import { CrawlDb, RECORD_COLUMNS, stamped } from "../storage/crawldb.js";
import type { Database } from "../storage/database.js";
import { groupedInLots } from "../storage/lots.js";
import { type Sql, sql, unionOf } from "../storage/sql.js";
import type { Receipt } from "../storage/stores/store.js";
import { constantRow, hostIn } from "../storage/table.js";
import type { RuleChoice } from "./rulings.js";
import { SEED_COLUMNS } from "./seeds/batches.js";
import { seedRows } from "./seeds/rows.js";
import type { SeedSource } from "./seeds/sources.js";

/** Both kinds of rule apply unless they are switched off. */
export interface InjectArgs extends RuleChoice {
  readonly crawlDb: string;
  readonly sources: readonly SeedSource[];
  /** What a seed does to the record that its URL already has. It becomes a seed in any case. */
  readonly known?: "keep" | "update" | "overwrite";
}

export interface Injected {
  /** Distinct URLs that passed the rules, and how many of them had no record. */
  readonly accepted: number;
  readonly added: number;
  /** Lines that are not URLs, or that the rules refused. */
  readonly rejected: number;
  /** Some of the accepted URLs; all, if they are few. */
  readonly sample: readonly string[];
}

const SAMPLE_SIZE = 100;
const METADATA_PER_LOT = 500_000;

/** The columns of a new record: those that are `given`, and the others as they are for any URL. */
export function blankRecord({ settings }: Context, now: number, given: Record<string, Sql> = {}): Sql {
  const { metadata: _, ...constants } = newRecord("", now, Math.round(settings.interval / 1000));
  return constantRow(RECORD_COLUMNS, { ...constants, ...given });
}

/** Of a URL that is listed twice, each value that is given counts. */
export async function distinctSeeds(db: Database, seeds: Sql): Promise<Sql> {
  const lines = await db.materialize(seeds);
  const lots = (await db.count(sql`${lines} WHERE metadata IS NOT NULL`)) / METADATA_PER_LOT;
  const merge = (lot: Sql) => sql`
    SELECT url, max(score) AS score, min("interval") AS "interval", CAST(max(metadata) AS JSON) AS metadata
    FROM (${lot}) GROUP BY url`;
  const distinct = await db.materialize(await groupedInLots(db, lines, lots, merge));
  await db.drop(lines);
  return distinct;
}

/** What the user typed is trusted to reach any address. */
const trustIn = (url: Sql): Sql =>
  sql`CAST(if(starts_with(${url}, 'file:'), ${Reach.file}, ${Reach.loopback}) AS TINYINT)`;

/** In the order of `seeds`. */
export function recordsOfSeeds(context: Context, seeds: Sql): Sql {
  const { seedScore, interval } = context.settings;
  const columns = blankRecord(context, Date.now(), {
    url: sql`s.url`,
    host: hostIn(sql`s.url`),
    seed: sql`true`,
    reach: trustIn(sql`s.url`),
    metadata: sql`s.metadata`,
    score: sql`coalesce(s.score, ${seedScore}::FLOAT)`,
    interval: sql`coalesce(s."interval", ${Math.round(interval / 1000)})`,
  });
  return sql`${columns} FROM (${seeds}) s`;
}

type Report = { readonly receipt: Receipt } & Omit<Injected, "rejected">;

export const injectJob: Job<InjectArgs, SeedSource, "seeds", Report, Omit<Injected, "rejected">> = {
  module: import.meta.url,
  name: "injectJob",
  home: ({ crawlDb }) => crawlDb,
  mapsOnDriver: () => true,
  streams: { seeds: { columns: SEED_COLUMNS, key: "domain" } },

  async plan(context, args) {
    const crawlDb = await CrawlDb.provide(context, args.crawlDb);
    return { splits: args.sources, partitions: crawlDb.partitions.length };
  },

  map: async (context, args, source) => ({ seeds: await seedRows(context, args, source) }),

  async reduce(context, args, rows, partition) {
    const db = await context.workspace.database();
    const store = await (await CrawlDb.read(context.workspace, args.crawlDb)).store();
    const seeds = await distinctSeeds(db, rows.seeds);
    const known = await db.materialize(await store.get(partition, seeds));
    const accepted = await db.count(seeds);
    const added = accepted - (await db.count(known));

    const merged = sql`, coalesce(s.score, k.score) AS score, coalesce(s."interval", k."interval") AS "interval",
      coalesce(json_merge_patch(k.metadata, s.metadata), k.metadata) AS metadata`;
    // A seed that the user names again, and that has never given a page, is worth another try now.
    const isStuck = sql`k.segment IS NULL AND k.reason IN ('connection', 'dns', 'tls', 'timeout', 'http-error',
      'bad-response', 'rate-limited', 'address-blocked', 'access-denied', 'robots-denied')`;
    const promoted = sql`
      SELECT k.* REPLACE (true AS seed, 0 AS depth, ${trustIn(sql`k.url`)} AS reach, NULL AS excluded,
        if(${isStuck}, least(k.fetchTime, ${Date.now()}), k.fetchTime) AS fetchTime ${args.known === "update" ? merged : sql``})
      FROM (${known}) k JOIN (${seeds}) s USING (url)
      WHERE ${args.known === "update"} OR NOT k.seed OR k.excluded IS NOT NULL OR ${isStuck}`;
    // Seeds are far narrower than their records, and so cheaper to sort.
    const isAllNew = args.known === "overwrite" || added === accepted;
    const records = isAllNew
      ? recordsOfSeeds(context, sql`${seeds} ORDER BY url`)
      : unionOf([recordsOfSeeds(context, sql`FROM (${seeds}) ANTI JOIN (${known}) USING (url)`), promoted]);
    const changed = added === accepted ? records : sql`${stamped(records, known)} ORDER BY url`;
    const sample = await db.all<{ url: string }>(sql`SELECT url FROM (${seeds}) LIMIT ${SAMPLE_SIZE}`);
    return {
      receipt: await store.put(partition, changed, added, isAllNew ? { rows: accepted } : undefined),
      accepted,
      added,
      sample: sample.map(({ url }) => url),
    };
  },

  async commit({ workspace }, args, reports) {
    await (await CrawlDb.claim(workspace, args.crawlDb)).commit(reports.map(({ receipt }) => receipt));
    const total = (name: "accepted" | "added") => reports.reduce((sum, report) => sum + report[name], 0);
    return { accepted: total("accepted"), added: total("added"), sample: reports.flatMap(({ sample }) => sample) };
  },
};

/** Normalises and filters seeds, and merges them into the CrawlDb, which it makes if need be. */
export async function inject(context: Context, args: InjectArgs): Promise<Injected> {
  const before = context.counters.rejectedSeeds ?? 0;
  const injected = await context.engine.run(context, injectJob, args);
  return { ...injected, rejected: (context.counters.rejectedSeeds ?? 0) - before };
}
