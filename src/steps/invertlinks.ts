import { basename } from "node:path";
import { META_REFRESH } from "../core/attempt.js";
import type { Context } from "../engines/context.js";
import type { Job } from "../engines/job.js";
import { Folder } from "../storage/folder.js";
import { INLINK_COLUMNS, inlinksOf, LINKDB } from "../storage/linkdb.js";
import { gathered } from "../storage/lots.js";
import { Segment, timeOfSegment } from "../storage/segment.js";
import { type Sql, sql } from "../storage/sql.js";
import { distinctRows, hostIn, noRows } from "../storage/table.js";
import { writeTablePart } from "../storage/table-part.js";
import type { Workspace } from "../storage/workspace.js";
import { type RuleChoice, ruledLinks } from "./rulings.js";
import { attemptsPastWalls } from "./updatedb.js";

interface InvertArgs extends RuleChoice {
  readonly linkDb: string;
  readonly segments: readonly string[];
}

/** `age` orders what is known of a source: the LinkDb is the oldest, then each segment by its time. */
export const READING_COLUMNS = { source: "VARCHAR", age: "BIGINT" };
const LINK_COLUMNS = { ...INLINK_COLUMNS, age: "BIGINT" };

/** Of an attempt: the page was read again or is known to be gone, so it no longer has its old text and links. */
export const SETTLES = sql`(outcome IN ('success', 'redir_perm') OR reason IN ('not-found', 'soft-404', 'robots-denied')
  OR detail = ${META_REFRESH})`;

/** A segment's links, and the sources whose earlier links they replace. */
export async function linksIn(workspace: Workspace, dir: string): Promise<{ links: Sql; readings: Sql }> {
  const segment = await Segment.read(workspace, dir);
  const age = timeOfSegment(segment.name) || 1;
  const readings = sql`SELECT url AS source, ${age} AS age FROM (${await attemptsPastWalls(segment)}) WHERE ${SETTLES}`;
  return {
    links: sql`
      SELECT url, source, anchor, ${age} AS age FROM (${await segment.rows("crawl_parse")})
      WHERE kind = 'link' AND rejected IS NULL AND count > 0 AND url <> source`,
    // Left in the query, every segment's joins would hold their memory at once.
    readings: await (await workspace.database()).materialize(readings),
  };
}

/** The links that no later reading of their source has replaced. */
export const currentLinks = (links: Sql, readings: Sql): Sql => sql`
  SELECT l.* FROM (${links}) l LEFT JOIN (SELECT source, max(age) AS age FROM (${readings}) GROUP BY source) latest USING (source)
  WHERE l.age >= coalesce(latest.age, 0)`;

/** Keyed by source, since a page's latest links replace all its earlier ones. A split of null is the LinkDb itself. */
export const invertJob: Job<InvertArgs, string | null, "links" | "readings", string, void> = {
  module: import.meta.url,
  name: "invertJob",
  home: ({ linkDb }) => linkDb,
  streams: { links: { columns: LINK_COLUMNS, key: "source" }, readings: { columns: READING_COLUMNS, key: "source" } },

  plan: async ({ engine }, args) => ({ splits: [null, ...args.segments], partitions: engine.width }),

  async map({ workspace, settings }, args, split) {
    if (split === null) {
      const links = sql`SELECT *, 0 AS age FROM (${await inlinksOf(await workspace.read(LINKDB, args.linkDb))})`;
      return { links, readings: noRows(READING_COLUMNS) };
    }
    const { links, readings } = await linksIn(workspace, split);
    const isInternal = sql`(${hostIn(sql`url`)} = ${hostIn(sql`source`)})`;
    const isWanted = sql`${settings.internalAnchors || sql`NOT ${isInternal}`} AND ${settings.externalAnchors || isInternal}`;
    return { links: sql`FROM (${links}) WHERE ${isWanted}`, readings };
  },

  async reduce(context, args, { links, readings }, partition) {
    const db = await context.workspace.database();
    const current = sql`SELECT url, source, anchor FROM (${currentLinks(links, readings)})`;
    const ruled = await ruledLinks(context, current, args);
    const kept = ruled === current ? current : distinctRows(sql`url, source, anchor`, ruled);
    return (await writeTablePart(new Folder(LINKDB, args.linkDb, LINKDB.initial), db, partition, kept)).file;
  },

  commit: ({ workspace }, args, files) => commitApplied(workspace, args, { files }),
};

async function commitApplied(workspace: Workspace, args: InvertArgs, change: { files?: readonly string[] } = {}) {
  const linkDb = await workspace.claim(LINKDB, args.linkDb);
  await linkDb.commit({ ...change, applied: [...linkDb.state.applied, ...args.segments.map((dir) => basename(dir))] });
}

/** Whether the segments bring any link or end any. Those of a recrawl that found nothing new do neither. */
async function changeLinks(workspace: Workspace, args: InvertArgs): Promise<boolean> {
  const db = await workspace.database();
  const hasAny = async (rows: Sql) => (await db.count(sql`FROM (${rows}) LIMIT 1`)) > 0;
  const sources: Sql[] = [];
  for (const dir of args.segments) {
    const { links, readings } = await linksIn(workspace, dir);
    if (await hasAny(links)) return true;
    sources.push(readings);
  }
  const known = await inlinksOf(await workspace.read(LINKDB, args.linkDb));
  return hasAny(sql`FROM (${known}) SEMI JOIN (${await gathered(workspace, READING_COLUMNS, sources)}) USING (source)`);
}

/** Brings the LinkDb up to date with the parsed segments among these that it has not seen. Returns their number. */
export async function invertLinks(context: Context, args: InvertArgs): Promise<number> {
  const applied = new Set((await context.workspace.claim(LINKDB, args.linkDb)).state.applied);
  const segments: string[] = [];
  for (const dir of args.segments.filter((dir) => !applied.has(basename(dir)))) {
    if ((await Segment.read(context.workspace, dir)).state.stage === "parsed") segments.push(dir);
    else context.warn(`The segment ${dir} is not parsed, and is skipped.`);
  }
  if (segments.length === 0) return 0;
  const fresh = { ...args, segments };
  const mayStand = context.engine.isLocal && applied.size > 0 && !args.normalize && !args.filter;
  if (mayStand && !(await context.workspace.within((inner) => changeLinks(inner, fresh)))) {
    await commitApplied(context.workspace, fresh);
  } else await context.engine.run(context, invertJob, fresh);
  return segments.length;
}
