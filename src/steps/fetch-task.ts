import type { Verdict } from "../core/attempt.js";
import type { Answered, Fetched, Onward, Unanswered, Visit } from "../core/visit.js";
import { type Context, count } from "../engines/context.js";
import { CrawlDb } from "../storage/crawldb.js";
import type { Segment } from "../storage/segment.js";
import type { WarcPlace } from "../storage/segment-rows.js";
import { type Sql, sql, unionOf } from "../storage/sql.js";
import { Journal } from "../storage/warc/journal.js";
import type { Workspace } from "../storage/workspace.js";
import { openDigestPool } from "./digest/pool.js";
import { type Recorded, Recorder } from "./digest/recorder.js";
import { FRONTIER_SIZE, type Frontier, openFrontier, type Reaching } from "./frontier.js";
import { inFlight } from "./in-flight.js";
import { openLiveIndex } from "./live-index.js";
import { pacesFor } from "./paces.js";

export interface FetchOptions {
  /** A copy from before this time was parsed in another way, so its page is fetched in full. */
  readonly parsedSince?: number;
  /** Parse each page as it arrives. */
  readonly parse: boolean;
  /** Its URLs are not new, so a link or a redirect to one of them is left to that URL's own schedule. */
  readonly crawlDb?: string;
  readonly reaching?: Reaching;
  /** Sitemaps to read, and URLs whose origins' sitemaps are to be found. */
  readonly sitemaps?: readonly Visit[];
  readonly sitemapsOf?: readonly Pick<Visit, "url" | "depth" | "reach">[];
  /** Close the segment at either of these. What it has not reached stays due, and queued. */
  readonly closeAt?: { readonly requests: number; readonly ms: number };
  /** When an earlier process may last have sent a request, so that the delay holds across runs. */
  readonly lastContact?: number;
  /** Stop for good when the `pages` counter gets here. */
  readonly maxPages?: number;
  /** The sitemaps of an origin that was fetched from since this time have been looked for. */
  readonly runStartedAt?: number;
}

/** What sets apart a task that has only some of the hosts. */
export interface Share {
  readonly frontier: Frontier;
  /** Hosts that are not to be asked before a time. */
  readonly pauses: readonly (readonly [url: string, until: number])[];
  /** Whether a page's redirect is followed at once. */
  follows(from: string, to: string): boolean;
  /** At least those of a CrawlDb's records to which it may follow one. */
  records(workspace: Workspace, crawlDb: string): Promise<Sql>;
}

const ONLY_THE_LIST: Reaching = { depth: 0, sitemaps: false };

/** Fetches one partition of a segment's list into WARC, and goes on from the journal of any earlier attempt. */
export class FetchTask {
  readonly #frontier: Frontier;
  readonly #pool: ReturnType<typeof openDigestPool>;
  readonly #recorder: Recorder;
  readonly #reaching: Reaching;
  #requests = 0;

  constructor(
    private readonly context: Context,
    private readonly segment: Segment,
    private readonly partition: number,
    private readonly options: FetchOptions,
    private readonly share?: Share,
  ) {
    this.#frontier = share?.frontier ?? context.keep(openFrontier);
    this.#pool = context.keep(openDigestPool);
    this.#pool.setScope(segment.state.scope);
    this.#recorder = new Recorder(context, segment, partition);
    this.#reaching = options.reaching ?? ONLY_THE_LIST;
  }

  /** Returns the files that it wrote. */
  async run(list: Sql): Promise<string[]> {
    const journal = await Journal.open(this.segment, this.partition);
    try {
      const { lastContact, maxPages, sitemaps = [], sitemapsOf = [] } = this.options;
      if (lastContact !== undefined) this.#frontier.fetcher.rememberContact(lastContact);
      this.#frontier.fetcher.setPaces(await pacesFor(this.context, this.segment));
      for (const [url, until] of this.share?.pauses ?? []) this.#frontier.fetcher.rememberPause(url, until);
      const { done, leads } = await this.#recover(journal);
      if (maxPages !== undefined) this.#frontier.fetcher.limitPages(maxPages - (this.context.counters.pages ?? 0));
      for (const [from, { verdict, visits, finds }] of leads) {
        const open = visits.filter(({ url, redirect }) => (done.get(url) ?? -1) <= (redirect?.at ?? -1));
        this.#frontier.follow(from, verdict, await this.#wanted(from, { visits: open, finds }), this.#reaching);
      }
      for (const sitemap of sitemaps) this.#frontier.offerSitemap(sitemap);
      for (const page of sitemapsOf) this.#frontier.searchSitemaps(page);
      await this.#fetch(journal, list, done);
      return (await Promise.all([journal.finish(), this.#recorder.writer.finish()])).flat();
    } finally {
      journal.close();
      await this.#recorder.writer.settled();
    }
  }

  /** Files again what a cut-off attempt had stored. Returns when each of those URLs last answered, and where to. */
  async #recover(journal: Journal) {
    const done = new Map<string, number>();
    const leads: [Fetched, Recorded][] = [];
    const digests = inFlight();
    for await (const { answered, place } of journal.recover()) {
      done.set(answered.visit.url, answered.fetchedAt);
      this.#frontier.skip(answered.visit.url);
      const emptied = { ...answered, response: { ...answered.response, body: new Uint8Array() } };
      await digests.add(this.#record(answered, place).then((recorded) => void leads.push([emptied, recorded])));
    }
    await digests.finish();
    return { done, leads };
  }

  async #fetch(journal: Journal, list: Sql, done: Map<string, number>): Promise<void> {
    const { fetcher } = this.#frontier;
    const batches = (await this.context.workspace.database()).batches<Visit>(list);
    const closeAt = this.options.closeAt;
    const deadline = performance.now() + (closeAt?.ms ?? Number.POSITIVE_INFINITY);
    const tick = setInterval(() => fetcher.wake(), 1000);
    const storing = inFlight(Number.POSITIVE_INFINITY, () => fetcher.wake());
    try {
      for (let listed = false; !storing.hasFailed(); ) {
        for (const fetched of fetcher.takeArrivals()) {
          // What was still queued when the last segment closed is on this one's list too.
          if (closeAt && !listed) done.set(fetched.visit.url, fetched.fetchedAt);
          void storing.add(this.#store(journal, fetched));
        }
        this.context.counters.queued = fetcher.size;
        const isFull =
          this.#requests >= (closeAt?.requests ?? Number.POSITIVE_INFINITY) || performance.now() > deadline;
        if (isFull || this.#isStopped() || (listed && this.#frontier.isEmpty)) break;
        if (listed || fetcher.size >= FRONTIER_SIZE) {
          await fetcher.changed();
          continue;
        }
        const batch = await batches.next();
        listed = batch.done === true;
        for (const visit of batch.value ?? []) if (!done.has(visit.url)) this.#frontier.offer(visit, this.#reaching);
      }
    } finally {
      clearInterval(tick);
      await storing.finish();
    }
  }

  #isStopped(): boolean {
    const { signal, counters } = this.context;
    return signal.aborted || (counters.pages ?? 0) >= (this.options.maxPages ?? Number.POSITIVE_INFINITY);
  }

  async #store(journal: Journal, fetched: Fetched): Promise<void> {
    if (this.#frontier.leaves(fetched)) return;
    const { verdict, ...onward } = await this.#record(fetched, journal);
    // With no wait between these two: a redirect back to a URL that is still held would be dropped.
    this.#frontier.follow(fetched, verdict, await this.#wanted(fetched, onward), this.#reaching);
    this.#frontier.fetcher.release(fetched, isPage(fetched, verdict));
  }

  /** `archive` is the journal to put the answer in, or the place where it already is. */
  async #record(fetched: Fetched, archive: Journal | WarcPlace): Promise<Recorded> {
    const recorded = await (fetched.response ? this.#recordAnswer(fetched, archive) : this.#recordFailure(fetched));
    this.#requests++;
    const { verdict } = recorded;
    if (isPage(fetched, verdict)) count(this.context, "pages");
    else if (fetched.visit.sitemapLevel === undefined) count(this.context, verdict.redirectTo ? "redirects" : "failed");
    return recorded;
  }

  #recordFailure(fetched: Unanswered): Recorded {
    this.#recorder.recordFetch(fetched, fetched.failure);
    return { verdict: fetched.failure, visits: [] };
  }

  #recordAnswer(answered: Answered, archive: Journal | WarcPlace): Promise<Recorded> {
    const isNew = archive instanceof Journal;
    return this.#pool.digest({ answered, archive: isNew, parse: this.options.parse }, async (digest) => {
      const place = isNew ? digest.exchange && archive.append(digest.exchange) : archive;
      this.#recorder.recordFetch(answered, digest.fetched, place);
      const recorded = this.#recorder.recordReading(answered, digest);
      const { parsed } = digest;
      if (parsed?.text && recorded.verdict === parsed.verdict) {
        await this.context.keep(openLiveIndex).add(answered, this.segment.name, parsed.data, parsed.text);
      }
      return recorded;
    });
  }

  /** What is within reach, once the frontier is ready to be given it. */
  async #wanted(from: Fetched, onward: Onward): Promise<Onward> {
    const visits = onward.visits.filter(
      ({ url, sitemapLevel }) => sitemapLevel !== undefined || (this.share?.follows(from.visit.url, url) ?? true),
    );
    const finds = onward.finds && onward.finds.heritage.depth < this.#reaching.depth ? onward.finds : undefined;
    if (visits.length > 0 || finds?.urls.length) await this.#frontier.prime((learn) => this.#knownUrls(learn));
    return { visits, finds };
  }

  #knownUrls(learn: (url: string) => void): Promise<void> {
    return this.context.workspace.within(async (workspace) => {
      const tables = [await this.segment.rows("crawl_generate")];
      const { crawlDb } = this.options;
      if (crawlDb)
        tables.push(await (this.share?.records(workspace, crawlDb) ?? (await CrawlDb.read(workspace, crawlDb)).scan()));
      const urls = sql`SELECT url FROM (${unionOf(tables)})`;
      for await (const batch of (await workspace.database()).batches<{ url: string }>(urls)) {
        for (const { url } of batch) learn(url);
      }
    });
  }
}

const isPage = ({ visit }: Fetched, { outcome }: Verdict): boolean =>
  visit.sitemapLevel === undefined && (outcome === "success" || outcome === "notmodified");
