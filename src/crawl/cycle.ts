import { isDeepStrictEqual } from "node:util";
import { UserError } from "../core/errors.js";
import type { Context } from "../engines/context.js";
import { INDEX } from "../search/stored-index.js";
import { dedup } from "../steps/dedup.js";
import { openDigestPool } from "../steps/digest/pool.js";
import { inFlight } from "../steps/in-flight.js";
import { index } from "../steps/index.js";
import { claimIndex } from "../steps/index-folder.js";
import { inject } from "../steps/inject.js";
import { invertLinks } from "../steps/invertlinks.js";
import { openLiveIndex } from "../steps/live-index.js";
import { parsersDigest } from "../steps/plugin-digests.js";
import { publish } from "../steps/publish/publish.js";
import { refilter } from "../steps/refilter.js";
import type { SeedSource } from "../steps/seeds/sources.js";
import { forgetTraps } from "../steps/trap-memory.js";
import { type Fed, feedWriters } from "../steps/writers/feed-writers.js";
import { CrawlDb, type CrawlDbState, storeOf } from "../storage/crawldb.js";
import { layoutOf } from "../storage/layout.js";
import { LINKDB } from "../storage/linkdb.js";
import { appliedSegments, listSegments } from "../storage/segment.js";
import { Rounds, type RoundsDone } from "./rounds.js";
import { rulesDigest, scopeOf } from "./scope.js";

/** The tables' share of `memory` while the parsers and the host queues need theirs. */
const MEMORY_WHILE_FETCHING = 2 / 3;
/** Their share while the index's process is busy beside them. */
const MEMORY_WHILE_SETTLING = 5 / 6;

export interface CycleDone extends RoundsDone {
  /** Some of this call's seeds. */
  readonly seeds: readonly string[];
  readonly fed: readonly Fed[];
}

/** inject, then rounds of generate, fetch, parse and updatedb, then invertlinks, dedup and index. */
export async function runCycle(
  context: Context,
  sources: readonly SeedSource[],
  remembered: CrawlDbState["remembered"],
): Promise<CycleDone> {
  const { workspace, settings, engine } = context;
  const layout = layoutOf(settings.dir);
  // A folder that is someone else's is refused before anything is made beside it.
  await workspace.vet(LINKDB, layout.linkDb);
  await storeOf(layout.crawlDb, settings.store);
  if (settings.index) await workspace.vet(INDEX, layout.index);
  // Its thread and the index's process start up while the seeds go in.
  if (engine.isLocal) context.keep(openDigestPool);
  const crawlDb = await (sources.length > 0
    ? CrawlDb.provide(context, layout.crawlDb)
    : CrawlDb.claim(workspace, layout.crawlDb));
  await workspace.claim(LINKDB, layout.linkDb);
  const writer = settings.index && (await claimIndex(context, layout.index));
  if (writer && engine.isLocal) context.keep(openLiveIndex).writeTo(writer);

  const wasEmpty = crawlDb.size === 0;
  const injected = sources.length > 0 ? await inject(context, { crawlDb: layout.crawlDb, sources }) : undefined;
  if (injected?.accepted === 0) {
    const remedy = injected.rejected > 0 ? "Mend the lines above, or the rules." : "Give a URL on each line.";
    throw new UserError("There is no usable seed.", remedy);
  }

  const scope = await scopeOf(context, layout.crawlDb);
  const state = { remembered, rules: rulesDigest(context, scope) };
  if (!wasEmpty && state.rules !== crawlDb.state.rules) {
    await refilter(context, { crawlDb: layout.crawlDb, scope, segments: await listSegments(layout.segments), state });
  } else if (wasEmpty || !isDeepStrictEqual(remembered, crawlDb.state.remembered)) await crawlDb.commit([], state);

  const digest = parsersDigest(context);
  if (digest !== (crawlDb.state.parsers?.digest ?? null))
    await crawlDb.commit([], { parsers: { digest, since: Date.now() } });

  await (await workspace.database()).freeEagerly();
  const done = await workspace.withShare("memory_limit", MEMORY_WHILE_FETCHING, () =>
    new Rounds(context, crawlDb, layout, scope).run(),
  );

  context.counters.settling = 1;
  const segments = await appliedSegments(layout.segments, crawlDb.state.applied);
  // The joins that follow are the crawl's largest, and can use the threads' memory.
  if (engine.isLocal) await context.keep(openDigestPool).close();
  await workspace.withShare("memory_limit", MEMORY_WHILE_SETTLING, async () => {
    const settling = inFlight();
    void settling.add(dedup(context, layout.crawlDb));
    void settling.add(invertLinks(context, { linkDb: layout.linkDb, segments }));
    await settling.finish();
    if (settings.index) await index(context, { ...layout, segments });
  });
  const fed = await feedWriters(context, { ...layout, segments });
  await publish(context, layout, { indexed: settings.index });
  return { ...done, fed, seeds: injected?.sample ?? [] };
}

/** From this commit on, the same command begins a new run. So it comes last, when nothing is left to be cut off. */
export async function endRun({ workspace, settings, engine }: Context): Promise<void> {
  const { crawlDb } = layoutOf(settings.dir);
  if (!engine.isLocal) await forgetTraps(crawlDb);
  await (await CrawlDb.claim(workspace, crawlDb)).commit([], { run: null });
}
