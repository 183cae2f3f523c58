/** What the jobs that fill an index share: the pages that belong in it, and the links that count for each. */
import type { Context } from "../engines/context.js";
import type { Rows } from "../engines/job.js";
import { AS_SEED, ruleOn } from "../plugins/url-rules.js";
import { CrawlDb, IS_INDEXABLE } from "../storage/crawldb.js";
import type { Database } from "../storage/database.js";
import { INLINK_COLUMNS, LINKDB } from "../storage/linkdb.js";
import { groupedInLots } from "../storage/lots.js";
import { type Sql, sql } from "../storage/sql.js";
import { noRows, parquetRows } from "../storage/table.js";
import type { Workspace } from "../storage/workspace.js";
import { chosenRules, type RuleChoice } from "./rulings.js";

export interface StandingArgs extends RuleChoice {
  readonly crawlDb: string;
  /** Without it, pages have no anchors. */
  readonly linkDb?: string;
}

const PAGE_COLUMNS = { url: "VARCHAR", segment: "VARCHAR", lastModified: "VARCHAR", metadata: "JSON", score: "FLOAT" };
const ANCHORS_PER_PAGE = 32;
const PAGES_PER_LOT = 25_000;

export const STANDING_STREAMS = {
  pages: { columns: PAGE_COLUMNS, key: "domain" },
  links: { columns: INLINK_COLUMNS, key: "domain" },
};

export const NO_STANDINGS = { pages: noRows(PAGE_COLUMNS), links: noRows(INLINK_COLUMNS) };

/** A partition of the CrawlDb, or files of the LinkDb. */
export type StandingSplit = number | { readonly links: readonly string[] };

export async function standingSplits({ workspace, engine }: Context, args: StandingArgs): Promise<StandingSplit[]> {
  const { partitions } = await CrawlDb.read(workspace, args.crawlDb);
  const files = args.linkDb === undefined ? [] : (await workspace.read(LINKDB, args.linkDb)).state.files;
  const groups = engine.isLocal && files.length > 0 ? [files] : files.map((file) => [file]);
  return [...partitions, ...groups.map((links) => ({ links }))];
}

/** The page that stands for a record's URL, if that is another. */
const SHOWN_INSTEAD = sql`coalesce(duplicateOf, redirectTo)`;

/** Changes whenever the pages that belong in an index, their copies or their standings may have. */
export async function standingsDigest(workspace: Workspace, args: StandingArgs): Promise<string> {
  const records = await (await CrawlDb.read(workspace, args.crawlDb)).scan();
  const files = args.linkDb === undefined ? [] : (await workspace.read(LINKDB, args.linkDb)).state.files;
  const facts = sql`concat_ws(' ', url, ${IS_INDEXABLE}, segment, score, ${SHOWN_INSTEAD})`;
  const { digest } = await (await workspace.database()).one<{ digest: string | null }>(sql`
    SELECT CAST(bit_xor(md5_number(${facts})) AS VARCHAR) AS digest FROM (${records})
    WHERE ${IS_INDEXABLE} OR ${SHOWN_INSTEAD} IS NOT NULL`);
  return [digest, ...files].join(" ");
}

/** Links to a duplicate or through a redirect count for the page that is shown. */
export async function standingRows({ workspace }: Context, args: StandingArgs, split: StandingSplit) {
  const crawlDb = await CrawlDb.read(workspace, args.crawlDb);
  if (typeof split === "number") {
    const records = await (await crawlDb.store()).scan(split);
    const pages = sql`SELECT url, segment, lastModified, metadata, score FROM (${records}) WHERE ${IS_INDEXABLE}`;
    return { ...NO_STANDINGS, pages, records };
  }
  const linkDb = await workspace.read(LINKDB, args.linkDb ?? "");
  const inlinks = parquetRows(await linkDb.stage(split.links), INLINK_COLUMNS);
  const moved = sql`SELECT url, ${SHOWN_INSTEAD} AS shown FROM (${await crawlDb.scan()}) WHERE shown IS NOT NULL`;
  const links = sql`SELECT coalesce(shown, url) AS url, source, anchor FROM (${inlinks}) LEFT JOIN (${moved}) USING (url)`;
  return { ...NO_STANDINGS, links, records: undefined };
}

/** Links are grouped by numbers, since DuckDB runs out of memory on tens of millions of groups of URLs. */
export async function standingsOf(db: Database, { pages, links }: Rows<"pages" | "links">): Promise<Sql> {
  const targets = await db.materialize(sql`SELECT url, segment, score, row_number() OVER () AS page FROM (${pages})`);
  const sources = await db.materialize(
    sql`SELECT source, row_number() OVER () AS voter FROM (SELECT DISTINCT source FROM (${links}))`,
  );
  const votes = await db.materialize(
    sql`SELECT page, voter, anchor FROM (${links}) JOIN (${targets}) USING (url) JOIN (${sources}) USING (source)`,
  );
  const counted = await db.materialize(
    sql`SELECT page, count(*) AS inlinks FROM (SELECT DISTINCT page, voter FROM (${votes})) GROUP BY page`,
  );
  const anchors = await anchorsOf(db, targets, votes);
  for (const table of [sources, votes]) await db.drop(table);
  return sql`
    SELECT url, segment, score, coalesce(inlinks, 0) AS inlinks, CAST(coalesce(anchors, '[]') AS JSON) AS anchors
    FROM (${targets}) LEFT JOIN (${counted}) USING (page) LEFT JOIN (${anchors}) USING (url)`;
}

/** Each page's commonest anchor texts. */
async function anchorsOf(db: Database, targets: Sql, votes: Sql): Promise<Sql> {
  const counts = await db.materialize(
    sql`SELECT page, anchor, count(*) AS count FROM (${votes}) WHERE anchor <> '' GROUP BY ALL`,
  );
  const texts = sql`SELECT url, anchor, count FROM (${counts}) JOIN (${targets}) USING (page)`;
  const listed = (rows: Sql) => sql`
    SELECT url, to_json(min_by({text: anchor, count: count}, (-count, anchor), ${ANCHORS_PER_PAGE})) AS anchors
    FROM (${rows}) GROUP BY url`;
  return groupedInLots(db, texts, (await db.count(targets)) / PAGES_PER_LOT, listed);
}

/** With `filter`, the URL rules also judge each document. */
export function filtering(context: Context, choice: RuleChoice): Context {
  if (!choice.filter) return context;
  const rules = chosenRules(context.hooks(), choice);
  const run = ({ url }: { url: string }) => {
    const { rejected } = ruleOn(new URL(url), rules, AS_SEED);
    return rejected === null ? undefined : { reject: rejected };
  };
  return {
    ...context,
    hooks(scope) {
      const hooks = context.hooks(scope);
      return { ...hooks, filterDocument: [{ plugin: "url-rules", run }, ...hooks.filterDocument] };
    },
  };
}
