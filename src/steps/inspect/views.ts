import { IS_INDEXABLE } from "../../storage/crawldb.js";
import { shortestDigits } from "../../storage/floats.js";
import { FINAL_VERDICT } from "../../storage/segment-rows.js";
import { identifier, type Sql, sql } from "../../storage/sql.js";
import { distinctRows, hostIn } from "../../storage/table.js";
import type { Snapshot } from "./snapshot.js";

export const VIEW_NAMES = ["urls", "pages", "links", "hosts", "fetches"] as const;

/** Relations for people to read. Times are TIMESTAMPs in UTC: `epoch_ms(fetchedAt)` gives a number. */
export type Views = Readonly<Record<(typeof VIEW_NAMES)[number], Sql>>;

export type LinkEnd = "source" | "target";

/** A float32 as the shortest decimal that stands for it: 0.1, and not 0.10000000149. */
const SCORE = sql`CAST(${shortestDigits(sql`score`)} AS DOUBLE)`;

/** The stored copy that each of `records` names, without its text. Times are epoch milliseconds. */
export const copiesOf = ({ tables }: Snapshot, records: Sql): Sql => sql`
  SELECT url, host, segment, p.fetchedAt, p.signature, title, description, headings, mainStart, mainEnd, textLength,
    type, language, noarchive, fields, meta, ${SCORE} AS score, depth, r.canonical, modifiedTime, changedAt,
    status, httpStatus, contentType,
    coalesce(date, epoch_ms(try_strptime(lastModified, '%a, %d %b %Y %H:%M:%S GMT')), p.fetchedAt) AS date
  FROM (${records}) r JOIN (${tables.parse_data}) p USING (url, segment)
    SEMI JOIN (
      SELECT url, segment, max(fetchedAt) AS fetchedAt FROM (${tables.parse_data}) WHERE textHash IS NOT NULL GROUP BY ALL
    ) latest ON latest.url = p.url AND latest.segment = p.segment AND latest.fetchedAt = p.fetchedAt`;

const urlsOf = ({ records }: Snapshot): Sql => sql`
  SELECT url, host, status, ${IS_INDEXABLE} AS indexable, reason, detail, httpStatus, contentType, responseMs,
    redirectTo, duplicateOf, canonical, noindex, excluded, seed, depth, foundOn, ${SCORE} AS score, retries,
    epoch_ms(fetchedAt) AS fetchedAt, epoch_ms(nullif(modifiedTime, 0)) AS modifiedAt, epoch_ms(fetchTime) AS dueAt,
    "interval" AS intervalSeconds, signature, metadata
  FROM (${records})`;

export const pagesOf = (snapshot: Snapshot): Sql => sql`
  SELECT url, host, title, description, text, headings, textLength, language, type, score, depth,
    epoch_ms(date) AS date, epoch_ms(fetchedAt) AS fetchedAt, epoch_ms(nullif(modifiedTime, 0)) AS modifiedAt,
    epoch_ms(changedAt) AS changedAt, status, httpStatus, contentType, signature, noarchive, fields, meta
  FROM (${copiesOf(snapshot, sql`FROM (${snapshot.records}) WHERE ${IS_INDEXABLE}`)})
    JOIN (${snapshot.tables.parse_text}) USING (url, segment, fetchedAt)`;

/** The links of each page's current copy, the redirects that still stand, and each sitemap as last read. Some may repeat. */
export function standingLinks({ records, tables }: Snapshot, isWanted = sql`true`): Sql {
  const standing = sql`
    SELECT url AS source, segment, 'link' AS kind FROM (${records})
    UNION ALL
    SELECT url, segment, if(sitemap, 'sitemap', 'redirect') FROM (${tables.crawl_fetch})
    WHERE if(sitemap, outcome = 'success', url IN (SELECT url FROM (${records}) WHERE redirectTo IS NOT NULL))
    QUALIFY row_number() OVER (PARTITION BY url, sitemap ORDER BY segment DESC) = 1`;
  const found = sql`FROM (SELECT *, url AS target FROM (${tables.crawl_parse})) WHERE ${isWanted}`;
  return sql`FROM (${found}) SEMI JOIN (${standing}) USING (source, segment, kind)`;
}

const linksOf = (snapshot: Snapshot, isWanted?: Sql): Sql =>
  distinctRows(sql`source, target, anchor, kind, count, rejected`, standingLinks(snapshot, isWanted));

/** The `links` that have one of `urls` at this end. A join with the whole view would sort out every link first. */
export const linksAt = (snapshot: Snapshot, end: LinkEnd, urls: Sql): Sql =>
  linksOf(snapshot, sql`${identifier(end)} IN (${urls})`);

const hostsOf = ({ records }: Snapshot): Sql => sql`
  SELECT host, count(*) AS urls, count(*) FILTER (${IS_INDEXABLE}) AS pages,
    count(*) FILTER (fetchedAt IS NULL) AS unfetched, count(*) FILTER (reason = 'redirect') AS redirects,
    count(*) FILTER (reason <> 'redirect') AS failed, count(duplicateOf) AS duplicates,
    CAST(avg(responseMs) AS INTEGER) AS meanResponseMs, max(responseMs) AS maxResponseMs,
    epoch_ms(max(fetchedAt)) AS fetchedAt
  FROM (${records}) GROUP BY host`;

function fetchesOf({ tables }: Snapshot): Sql {
  return sql`
    SELECT url, ${hostIn(sql`url`)} AS host, epoch_ms(fetchedAt) AS fetchedAt, ${FINAL_VERDICT}, httpStatus, contentType, responseMs,
      bytes, truncated, sitemap, segment
    FROM (${tables.crawl_fetch}) f LEFT JOIN (${tables.parse_data}) p USING (url, segment, fetchedAt)`;
}

export const viewsOf = (snapshot: Snapshot): Views => ({
  urls: urlsOf(snapshot),
  pages: pagesOf(snapshot),
  links: linksOf(snapshot),
  hosts: hostsOf(snapshot),
  fetches: fetchesOf(snapshot),
});

/** A TIMESTAMP as ISO 8601 text, under a column's name. */
export const asIso = (column: Sql, time = column): Sql => sql`strftime(${time}, '%Y-%m-%dT%H:%M:%S.%gZ') AS ${column}`;
