/** What a crawl says of each host. */

import { commaListOf, count, text } from "../../config/kinds.js";
import { identifier, joined, type Sql, sql, unionOf } from "../../storage/sql.js";
import { hostIn, noRows } from "../../storage/table.js";
import type { Properties } from "../conf/properties.js";
import { propertyIn } from "../conf/properties.js";
import { floatText } from "../java/in-sql.js";
import { metadataValue, withMetadata } from "../readers/metadata.js";

const STATUS_OF = {
  unfetched: "unfetched",
  fetched: "fetched",
  gone: "gone",
  redirTemp: "redir_temp",
  redirPerm: "redir_perm",
  notModified: "notmodified",
};

export const COUNTED = [...Object.keys(STATUS_OF), "connectionFailures"];

/** The COUNTED columns, and the `homepage`: the root, or where that redirects. */
export function countsOf(records: Sql): Sql {
  const counts = Object.entries(STATUS_OF).map(
    ([name, status]) => sql`count(*) FILTER (status = ${status}) AS ${identifier(name)}`,
  );
  return sql`
    SELECT host, ${joined(counts)},
      count(*) FILTER (retries > 0 OR reason IN ('connection', 'timeout', 'tls', 'host-down')) AS connectionFailures,
      arg_max(coalesce(redirectTo, url), url)
        FILTER (status NOT IN ('unfetched', 'gone') AND regexp_full_match(url, 'https?://[^/]*/')) AS homepage
    FROM (${records}) WHERE host <> '' GROUP BY host`;
}

/** The `metadata` that `hostdb.numeric.fields` and `hostdb.string.fields` ask for, over the fetched pages. */
export function fieldStatisticsOf(records: Sql, properties: Properties): Sql {
  const fields = (name: string) => propertyIn(properties, name, commaListOf(text())) ?? [];
  const percentiles = propertyIn(properties, "hostdb.percentiles", commaListOf(count())) ?? [50, 75, 95, 99];
  const pages = withMetadata(sql`FROM (${records}) WHERE status IN ('fetched', 'notmodified')`);
  const valuesOf = (value: Sql) => sql`FROM (SELECT host, ${value} AS x FROM (${pages})) WHERE x IS NOT NULL`;

  const figures = [
    ...["min", "avg", "max"].map((name) => ({ name, figure: sql`${identifier(name)}(x)` })),
    ...percentiles.map((rank) => ({ name: `pct${rank}`, figure: sql`quantile_cont(x, ${Math.min(rank / 100, 1)})` })),
  ];
  const numeric = fields("hostdb.numeric.fields").map(
    (field) => sql`
    SELECT host, unnest(${figures.map(({ name }) => `${name}.${field}`)}) AS key,
      unnest(${figures.map(({ figure }) => floatText(figure))}) AS value
    FROM (${valuesOf(sql`TRY_CAST(${metadataValue(field)} AS FLOAT)`)}) GROUP BY host`,
  );
  const named = fields("hostdb.string.fields").map(
    (field) => sql`
    SELECT host, ${`${field}.`} || x AS key, CAST(count(*) AS VARCHAR) AS value
    FROM (${valuesOf(metadataValue(field))}) GROUP BY host, x`,
  );
  const pairs = unionOf([noRows({ host: "VARCHAR", key: "VARCHAR", value: "VARCHAR" }), ...numeric, ...named]);
  return objectsOf(sql`SELECT DISTINCT ON (host, key) * FROM (${pairs})`, sql`metadata`);
}

/** For each host, the number of `inlinks` from every host and of `outlinks` to it. `links` has `source` and `target`. */
export function hostLinksOf(links: Sql): Sql {
  const by = (near: Sql, far: Sql) => sql`SELECT ${near} AS host, ${far} AS key, value FROM pairs`;
  return sql`
    WITH pairs AS MATERIALIZED (
      SELECT ${hostIn(sql`source`)} AS giver, ${hostIn(sql`target`)} AS taker, count(*) AS value FROM (${links}) GROUP BY ALL)
    FROM (${objectsOf(by(sql`taker`, sql`giver`), sql`inlinks`)})
      FULL JOIN (${objectsOf(by(sql`giver`, sql`taker`), sql`outlinks`)}) USING (host)`;
}

const objectsOf = (pairs: Sql, name: Sql): Sql =>
  sql`SELECT host, to_json(map_from_entries(list((key, value) ORDER BY key))) AS ${name} FROM (${pairs}) GROUP BY host`;
