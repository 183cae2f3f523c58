import type { Context } from "../../engines/context.js";
import { openSnapshot } from "../../steps/inspect/snapshot.js";
import { standingLinks } from "../../steps/inspect/views.js";
import { PACE_KEYS } from "../../steps/paces.js";
import { chosenRules, type RuleChoice, rulingsOn } from "../../steps/rulings.js";
import type { SeedSource } from "../../steps/seeds/sources.js";
import { CrawlDb } from "../../storage/crawldb.js";
import type { Layout } from "../../storage/layout.js";
import { identifier, joined, type Sql, sql } from "../../storage/sql.js";
import { distinctRows, hostIn } from "../../storage/table.js";
import type { Properties } from "../conf/properties.js";
import { mergedMetadata, rewriteHosts } from "./hosts.js";
import { listedHosts, withListed } from "./inject.js";
import { afterNameChecks, type NameChecks } from "./name-checks.js";
import { COUNTED, countsOf, fieldStatisticsOf, hostLinksOf } from "./tallies.js";

export interface HostUpdate extends RuleChoice, NameChecks {
  readonly hostDb: string;
  /** Its URLs are counted anew. */
  readonly crawlDb?: string;
  /** The crawl whose links between hosts are counted. */
  readonly linksOf?: Layout;
  /** Lines of a host and its score. */
  readonly topHosts?: readonly SeedSource[];
  /** Hosts with fewer URLs are left out, unless they have a pace of their own. */
  readonly urlLimit?: number;
}

/** Returns the number of hosts. */
export async function updateHostDb(context: Context, args: HostUpdate, properties: Properties): Promise<number> {
  const { workspace } = context;
  const db = await workspace.database();
  const records = args.crawlDb === undefined ? undefined : await (await CrawlDb.read(workspace, args.crawlDb)).scan();
  const listed = await listedHosts(context, args.topHosts ?? []);
  return rewriteHosts(workspace, args.hostDb, async (old) => {
    let hosts = sql`SELECT DISTINCT ON (host) * FROM (${await underRules(context, withListed(old, listed), args)}) ORDER BY host, lastCheck DESC`;
    if (records) hosts = withCounts(hosts, await underRules(context, records, args), properties);
    if (args.linksOf) hosts = withLinks(hosts, standingLinks(await openSnapshot(workspace, args.linksOf)));
    if (args.urlLimit !== undefined) hosts = sql`FROM (${hosts}) WHERE ${URLS} >= ${args.urlLimit} OR ${HAS_PACE}`;
    return afterNameChecks(context, await db.materialize(hosts), args, properties);
  });
}

const URLS = sql`coalesce(unfetched + fetched + gone + redirTemp + redirPerm + notModified, 0)`;
const HAS_PACE = sql`list_has_any(json_keys(metadata), ${Object.values(PACE_KEYS)})`;

/** `rows` with each `host` as the URL rules leave its home page, and without those whose home page they reject. */
async function underRules({ workspace, hooks }: Context, rows: Sql, choice: RuleChoice): Promise<Sql> {
  if (!choice.normalize && !choice.filter) return rows;
  const homes = sql`SELECT DISTINCT 'http://' || host || '/' AS url, true AS seed FROM (${rows})`;
  const rulings = await rulingsOn(workspace, homes, chosenRules(hooks(), choice));
  return sql`
    SELECT r.* REPLACE (coalesce(${hostIn(sql`becomes`)}, r.host) AS host)
    FROM (${rows}) r LEFT JOIN (${rulings}) ruling ON ${hostIn(sql`ruling.url`)} = r.host
    WHERE ruling.url IS NULL OR becomes IS NOT NULL`;
}

function withCounts(hosts: Sql, records: Sql, properties: Properties): Sql {
  const counts = COUNTED.map(identifier).map((column) => sql`c.${column} AS ${column}`);
  return sql`
    SELECT h.* REPLACE (coalesce(h.host, c.host) AS host, ${joined(counts)}, coalesce(c.homepage, h.homepage) AS homepage,
      ${mergedMetadata(sql`h.metadata`, sql`s.metadata`)} AS metadata)
    FROM (${hosts}) h FULL JOIN (${countsOf(records)}) c ON c.host = h.host
      LEFT JOIN (${fieldStatisticsOf(records, properties)}) s ON s.host = c.host`;
}

function withLinks(hosts: Sql, links: Sql): Sql {
  const followed = distinctRows(sql`source, target`, sql`FROM (${links}) WHERE kind = 'link' AND rejected IS NULL`);
  return sql`SELECT h.* REPLACE (l.inlinks AS inlinks, l.outlinks AS outlinks)
    FROM (${hosts}) h LEFT JOIN (${hostLinksOf(followed)}) l USING (host)`;
}
