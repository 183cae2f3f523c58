import { basename } from "node:path";
import type { Attempt } from "../core/attempt.js";
import type { Reach } from "../core/exchange.js";
import { type CrawlRecord, newRecord } from "../core/record.js";
import { defaultSchedule } from "../core/schedule.js";
import type { Policy } from "../core/transition.js";
import { SHORT_TEXT } from "../core/traps.js";
import type { Context } from "../engines/context.js";
import type { Job } from "../engines/job.js";
import { firstAnswer } from "../plugins/hooks.js";
import { CrawlDb, type CrawlDbState, RECORD_COLUMNS, stamped } from "../storage/crawldb.js";
import { Segment } from "../storage/segment.js";
import { FINAL_VERDICT, SEGMENT_TABLES } from "../storage/segment-rows.js";
import { type Sql, sql, unionOf } from "../storage/sql.js";
import type { Receipt } from "../storage/stores/store.js";
import { type Columns, hostIn, noRows, parquetRows } from "../storage/table.js";
import { adoptCopies, appliedBefore } from "./merge/merged-copies.js";
import { parseSegment } from "./parse.js";
import { afterGuardedAttempt, reportFailedLinks } from "./plugin-failures.js";
import { gatherLinks, LINKED_COLUMNS, regathered, withLinks } from "./updatedb-links.js";

export interface UpdateArgs {
  readonly crawlDb: string;
  readonly segment: string;
  /** Changes of state to commit together with the segment. */
  readonly state?: Partial<CrawlDbState>;
}

interface AttemptRow extends Attempt {
  readonly url: string;
  /** For a URL that has no record, as from a list that was not generated from this CrawlDb. */
  readonly score: number;
  readonly depth: number;
  readonly reach: Reach;
  /** The hash of its text, if that is short. */
  readonly shortText: string | null;
}

const { url, score, depth, reach, fetchedAt, reason, detail, redirectTo, httpStatus, contentType } = RECORD_COLUMNS;
const { responseMs, etag, lastModified, segment, signature, canonical, noindex } = RECORD_COLUMNS;
const ATTEMPT_COLUMNS: Columns<AttemptRow> = {
  ...{ url, score, depth, reach, fetchedAt, reason, detail, redirectTo, httpStatus, contentType },
  ...{ responseMs, etag, lastModified, segment, signature, canonical, noindex },
  outcome: "VARCHAR",
  shortText: "VARCHAR",
};

/** Different pages of a host that must turn into one short text before that counts as a block. */
const PAGES_THAT_SHOW_A_BLOCK = 5;

/** Each URL's last request in a segment, with the parser's verdict over the fetcher's. */
export async function attemptsIn(segment: Segment): Promise<Sql> {
  return sql`
    SELECT url, fetchedAt, f.score, f.depth, f.reach, f.httpStatus, f.contentType, f.responseMs, f.etag, f.lastModified,
      ${FINAL_VERDICT},
      p.signature, nullif(p.canonical, url) AS canonical, coalesce(p.noindex, false) AS noindex,
      if(p.textHash IS NULL, NULL, ${segment.name}) AS segment, if(p.textLength < ${SHORT_TEXT}, p.textHash, NULL) AS shortText
    FROM (${await segment.rows("crawl_fetch")}) f LEFT JOIN (${await segment.rows("parse_data")}) p USING (url, fetchedAt)
    WHERE NOT f.sitemap
    QUALIFY row_number() OVER (PARTITION BY url ORDER BY fetchedAt DESC) = 1`;
}

/** When many stored pages of a host all become the same short one, that is a wall such as "enable cookies". */
const blockingTexts = (attempts: Sql, records: Sql): Sql => sql`
  SELECT r.host, a.shortText FROM (${attempts}) a JOIN (${records}) r USING (url)
  WHERE a.shortText IS NOT NULL AND r.segment IS NOT NULL AND r.signature <> a.signature AND NOT a.noindex
  GROUP BY ALL HAVING count(DISTINCT r.signature) >= ${PAGES_THAT_SHOW_A_BLOCK}`;

/** A segment's attempts without those that met such a wall. Its list has the records as they were before. */
export async function attemptsPastWalls(segment: Segment): Promise<Sql> {
  const walls = blockingTexts(sql`FROM attempts`, await segment.rows("crawl_generate"));
  return sql`
    WITH attempts AS MATERIALIZED (${await attemptsIn(segment)})
    FROM attempts a ANTI JOIN (${walls}) w ON w.host = ${hostIn(sql`a.url`)} AND w.shortText = a.shortText`;
}

const BLOCKED = { outcome: "postponed", reason: "host-blocking", detail: "its pages all gave one short text" } as const;

function policyOf({ settings, hooks }: Context): Policy {
  const { schedule } = hooks();
  return {
    schedule(record, fetchedAt, change) {
      const { interval, fetchTime } =
        firstAnswer(schedule, record, fetchedAt, change) ?? defaultSchedule(record, fetchedAt, change);
      return { interval: Math.round(interval), fetchTime: Math.round(fetchTime ?? fetchedAt + interval * 1000) };
    },
    maxInterval: settings.maxInterval / 1000,
    maxRetries: settings.maxFailures,
  };
}

/** Runs the state machine. Only the records that were fetched pass through JavaScript. */
async function afterAttempts(context: Context, attempts: Sql, records: Sql): Promise<Sql> {
  const { workspace, settings } = context;
  const policy = policyOf(context);
  const changed = workspace.spool(RECORD_COLUMNS);
  const pairs = sql`
    SELECT to_json(a) AS attempt, if(r.url IS NULL, NULL, to_json(r)) AS record, b.host IS NOT NULL AS blocked
    FROM (${attempts}) a LEFT JOIN (${records}) r ON r.url = a.url
      LEFT JOIN (${blockingTexts(attempts, records)}) b ON b.host = r.host AND b.shortText = a.shortText`;
  type Pair = { attempt: AttemptRow; record: CrawlRecord | null; blocked: boolean };
  for await (const batch of (await workspace.database()).batches<Pair>(pairs)) {
    for (const { attempt, record, blocked } of batch) {
      if (!record && !settings.addLinks) continue;
      const { url, fetchedAt, score, depth, reach } = attempt;
      const old = record ?? { ...newRecord(url, fetchedAt, Math.round(settings.interval / 1000)), score, depth, reach };
      changed.add(afterGuardedAttempt(context, old, blocked ? { ...attempt, ...BLOCKED } : attempt, policy));
    }
  }
  return changed.relation();
}

/** The links in some of a segment's files. One split has its attempts too. */
type Split = { readonly links: readonly string[]; readonly attempts: boolean };

/** Files of links for each of a cluster's maps. One comes of up to 8 MB of rows. */
const FILES_PER_MAP = 32;

export const updateJob: Job<UpdateArgs, Split, "attempts" | "links" | "seeds", Receipt, void> = {
  module: import.meta.url,
  name: "updateJob",
  home: ({ crawlDb }) => crawlDb,
  streams: {
    attempts: { columns: ATTEMPT_COLUMNS, key: "domain" },
    links: { columns: LINKED_COLUMNS, key: "domain" },
    seeds: { columns: RECORD_COLUMNS, key: "domain" },
  },

  async plan({ workspace, engine }, args) {
    const files = (await Segment.read(workspace, args.segment)).filesIn("crawl_parse");
    const maps = Math.min(Math.ceil(files.length / FILES_PER_MAP) || 1, engine.width);
    const splits = Array.from({ length: maps }, (_, map) => ({
      links: files.filter((_, index) => index % maps === map),
      attempts: map === 0,
    }));
    return { splits, partitions: (await CrawlDb.claim(workspace, args.crawlDb)).partitions.length };
  },

  async map({ workspace, settings }, args, split) {
    const segment = await Segment.read(workspace, args.segment);
    const known = await appliedBefore(workspace, args.crawlDb, segment);
    const news = (rows: Sql, page: Sql) =>
      known ? sql`FROM (${rows}) n ANTI JOIN (${known}) k ON k.url = n.${page}` : rows;
    const found = parquetRows(await segment.folder.stage(split.links), SEGMENT_TABLES.crawl_parse);
    const links = await gatherLinks(await workspace.database(), news(found, sql`source`));
    if (!split.attempts) return { links, attempts: noRows(ATTEMPT_COLUMNS), seeds: noRows(RECORD_COLUMNS) };
    const attempts = news(await attemptsIn(segment), sql`url`);
    return {
      attempts: sql`SELECT * REPLACE (noindex AND ${settings.obeyNoindex} AS noindex) FROM (${attempts})`,
      links,
      // A list that was made straight from seeds holds records that the CrawlDb has never seen.
      seeds: sql`FROM (${await segment.rows("crawl_generate")}) WHERE seed AND ${settings.addLinks}`,
    };
  },

  async reduce(context, args, rows, partition) {
    const db = await context.workspace.database();
    const store = await (await CrawlDb.read(context.workspace, args.crawlDb)).store();
    const attempts = await db.materialize(rows.attempts);
    const links = await db.materialize(context.engine.width > 1 ? await regathered(db, rows.links) : rows.links);
    const keys = sql`SELECT url FROM (${attempts}) UNION ALL SELECT url FROM (${links})`;
    const old = await db.materialize(await store.get(partition, keys));

    const seeds = sql`FROM (${rows.seeds}) SEMI JOIN (${attempts}) USING (url) ANTI JOIN (${old}) USING (url)`;
    const linked = await db.materialize(withLinks(context, unionOf([old, seeds]), links));
    const fetched = await afterAttempts(context, attempts, sql`SELECT * EXCLUDE (changed) FROM (${linked})`);
    const unfetched = sql`SELECT * EXCLUDE (changed) FROM (${linked}) ANTI JOIN (${attempts}) USING (url) WHERE changed`;
    const records = await db.materialize(unionOf([stamped(fetched, old), unfetched]));
    return store.put(partition, records, await db.count(sql`FROM (${records}) ANTI JOIN (${old}) USING (url)`));
  },

  async commit({ workspace }, args, receipts) {
    const crawlDb = await CrawlDb.claim(workspace, args.crawlDb);
    await crawlDb.commit(receipts, { ...args.state, applied: [...crawlDb.state.applied, basename(args.segment)] });
  },
};

/**
 * Applies a segment's outcomes and links to the CrawlDb, once: a repeat does nothing and returns false. Its cost
 * follows the segment, since it reads the records that the segment names and writes those that changed.
 */
export async function updateDb(context: Context, args: UpdateArgs): Promise<boolean> {
  const { workspace } = context;
  const crawlDb = await CrawlDb.claim(workspace, args.crawlDb);
  const { name, state } = await Segment.read(workspace, args.segment);
  if (crawlDb.state.applied.includes(name)) return false;
  if (state.stage === "new" || state.stage === "generated") {
    context.warn(`The segment ${args.segment} is not fetched, and is skipped.`);
    return false;
  }
  if (state.mergedFrom.length > 0 && (await adoptCopies(context, args.crawlDb, args.segment))) {
    await crawlDb.commit([], { ...args.state, applied: [...crawlDb.state.applied, name] });
    return true;
  }
  // An applied segment is closed, so pages that were not parsed by now would never be.
  if (state.stage === "fetched") await parseSegment(context, args.segment);
  // Rules that are not on record are checked again by the next run, and with them the links on which they failed.
  const retry = await reportFailedLinks(context, await Segment.read(workspace, args.segment));
  await context.engine.run(context, updateJob, retry ? { ...args, state: { ...args.state, rules: null } } : args);
  return true;
}
