import { copyFile, mkdir } from "node:fs/promises";
import { basename } from "node:path";
import type { IndexWriter, Standing } from "../core/document.js";
import { thenClose } from "../core/errors.js";
import { type Context, count } from "../engines/context.js";
import { handOver, takeOver } from "../engines/hand-over.js";
import type { Job, Rows } from "../engines/job.js";
import { indexFile } from "../search/database.js";
import { INDEX } from "../search/stored-index.js";
import { openIndexWriter } from "../search/writer.js";
import { partName } from "../storage/folder.js";
import { type Sql, sql } from "../storage/sql.js";
import { noRows } from "../storage/table.js";
import { filteredDocuments, rescored } from "./documents.js";
import { inFlight } from "./in-flight.js";
import { claimIndex } from "./index-folder.js";
import { filtersDigest } from "./plugin-digests.js";
import {
  filtering,
  NO_STANDINGS,
  STANDING_STREAMS,
  type StandingArgs,
  type StandingSplit,
  standingRows,
  standingSplits,
  standingsDigest,
  standingsOf,
} from "./standings.js";

interface IndexArgs extends StandingArgs {
  readonly index: string;
  /** Where pages' texts may be taken from. */
  readonly segments: readonly string[];
}

interface JobArgs extends IndexArgs {
  readonly basis?: string;
}

interface Report {
  /** Every page has been through the present filters, if those are new. */
  readonly isRenewed: boolean;
  /** The index has every page, so there is none to try again. */
  readonly isWhole: boolean;
  /** From a cluster's task: the index of its partition, which has the standings of all its pages and the new texts. */
  readonly part?: string;
}

type Name = "pages" | "links" | "held";

const HELD_COLUMNS = { url: "VARCHAR", segment: "VARCHAR" };

const namesOf = ({ segments }: IndexArgs): string[] => segments.map((dir) => basename(dir));

/** Counts the pages that went in, and those on which the filters came to a verdict. */
async function putPages(context: Context, writer: IndexWriter, pages: Sql, args: IndexArgs) {
  let [put, judged] = [0, 0];
  for await (const { kept, rejected } of filteredDocuments(context, pages, args.segments)) {
    await writer.put(kept);
    if (rejected.length > 0) await writer.unrank(rejected.map(({ url }) => url));
    count(context, "indexed", kept.length);
    put += kept.length;
    judged += kept.length + rejected.length;
  }
  return { put, judged };
}

async function settle(context: Context, args: IndexArgs, writer: IndexWriter, rows: Rows<Name>): Promise<Report> {
  const { workspace } = context;
  const db = await workspace.database();
  const pages = await db.materialize(rows.pages);
  const missing = workspace.spool<{ url: string }>({ url: "VARCHAR" });
  const rank = async (standings: Standing[]) => {
    for (const url of await writer.rank(rescored(context, standings))) missing.add({ url });
  };
  // The next batch is read while the index takes this one.
  const ranking = inFlight(2);
  for await (const standings of db.batches<Standing>(await standingsOf(db, { ...rows, pages }))) {
    await ranking.add(rank(standings));
  }
  await ranking.finish();
  const isStale = filtersDigest(context) !== (await workspace.read(INDEX, args.index)).state.filters;
  const lacking = sql`FROM (${pages}) SEMI JOIN (${missing.relation()}) USING (url) ANTI JOIN (${rows.held}) USING (url, segment)`;
  const wanted = isStale ? pages : await db.materialize(lacking);
  const { put, judged } = await putPages(context, writer, wanted, args);
  const all = await db.count(wanted);
  return { isRenewed: isStale && judged === all, isWhole: put === all };
}

async function indexPart(context: Context, args: IndexArgs, rows: Rows<Name>, partition: number): Promise<Report> {
  const dir = context.workspace.scratchFile("index");
  await mkdir(dir);
  const writer = openIndexWriter(dir);
  const build = async () => {
    const report = await settle(context, args, writer, rows);
    await writer.sweep();
    await writer.commit([]);
    return report;
  };
  const report = await thenClose(build(), () => writer.close());
  const part = partName(partition, "sqlite");
  await handOver(context, part, (path) => copyFile(indexFile(dir), path));
  return { ...report, part };
}

/** Which copy of each page the index holds, so that tasks need not read those again. */
async function heldIn(context: Context, dir: string): Promise<Sql> {
  const writer = await claimIndex(context, dir);
  const held = context.workspace.spool(HELD_COLUMNS);
  for (
    let copies = await writer.copies("");
    copies.length > 0;
    copies = await writer.copies(copies.at(-1)?.url ?? "")
  ) {
    for (const copy of copies) held.add(copy);
  }
  return held.relation();
}

/** Returns the number of pages in a settled index. A split of null is the index itself. */
export const indexJob: Job<JobArgs, StandingSplit | null, Name, Report, number> = {
  module: import.meta.url,
  name: "indexJob",
  home: ({ index }) => index,
  mapsOnDriver: (_args, split) => split === null,
  streams: { ...STANDING_STREAMS, held: { columns: HELD_COLUMNS, key: "domain" } },

  async plan(context, args) {
    const { isLocal, width } = context.engine;
    const splits = await standingSplits(context, args);
    await claimIndex(filtering(context, args), args.index);
    return { splits: isLocal ? splits : [null, ...splits], partitions: width };
  },

  async map(context, args, split) {
    if (split === null) return { ...NO_STANDINGS, held: await heldIn(context, args.index) };
    return { ...(await standingRows(context, args, split)), held: noRows(HELD_COLUMNS) };
  },

  async reduce(plain, args, rows, partition) {
    const context = filtering(plain, args);
    if (!context.engine.isLocal) return indexPart(context, args, rows, partition);
    return settle(context, args, await claimIndex(context, args.index), rows);
  },

  async commit(context, args, reports) {
    const writer = await claimIndex(context, args.index);
    for (const { part } of reports) if (part) await takeOver(context, part, (path) => writer.absorb(path));
    const pages = await writer.sweep();
    await writer.commit(namesOf(args), { basis: reports.every(({ isWhole }) => isWhole) ? args.basis : undefined });
    if (reports.every(({ isRenewed }) => isRenewed)) {
      const filters = filtersDigest(filtering(context, args));
      await (await context.workspace.claim(INDEX, args.index)).commit({ filters });
    }
    return pages;
  },
};

/** All that a settled index depends on. Nothing where a plugin's scores may change unseen, or the tables are for tasks to read. */
async function basisOf(context: Context, args: IndexArgs): Promise<string | undefined> {
  if (!context.engine.isLocal || context.hooks().scorePage.length > 0) return undefined;
  const standings = await context.workspace.within((inner) => standingsDigest(inner, args));
  return `${filtersDigest(filtering(context, args))} ${standings}`;
}

/** Brings the search index in step with the CrawlDb. Each text is indexed once, and a settled index equals a rebuild. */
export async function index(context: Context, args: IndexArgs): Promise<number> {
  const basis = await basisOf(context, args);
  if (basis !== undefined) {
    const writer = await claimIndex(filtering(context, args), args.index);
    const pages = await writer.sizeIfSettled(basis);
    if (pages !== null) return writer.commit(namesOf(args), { basis }).then(() => pages);
  }
  return context.engine.run(context, indexJob, { ...args, basis });
}
