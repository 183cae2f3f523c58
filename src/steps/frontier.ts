import { type Verdict, verdict } from "../core/attempt.js";
import { domainOf } from "../core/domain.js";
import { headerOf } from "../core/exchange.js";
import { TrapWatch } from "../core/trap-watch.js";
import { hostOf, originOf } from "../core/url.js";
import { UrlSieve } from "../core/url-sieve.js";
import { type Fetched, newVisit, type Onward, type Visit } from "../core/visit.js";
import type { Context } from "../engines/context.js";
import { Fetcher } from "../fetch/fetcher.js";
import { hostKeyOf } from "../fetch/host.js";
import { NOT_OWNED } from "../fetch/requester.js";
import type { SitemapLead } from "../fetch/robots.js";

/** Visits held in memory. The rest of a fetch list is read as they drain. */
export const FRONTIER_SIZE = 50_000;
const LONGEST_LOOP = 10;
const SITEMAPS_PER_HOST = 1000;
/** Bounds the sets below. Forgetting costs a repeated request at most. */
const REMEMBERED = 200_000;

/** How far a fetch may go beyond its list. Redirects are always followed. */
export interface Reaching {
  /** Links to new URLs are followed at once, if they are fewer than this many links from a seed. */
  readonly depth: number;
  /** Each origin's sitemaps are looked for on first contact. */
  readonly sitemaps: boolean;
}

type Place = Pick<Visit, "url" | "depth" | "reach">;

export const openFrontier = (context: Context): Frontier => new Frontier(context);

export const openTrapWatch = ({ settings }: Context) =>
  Object.assign(new TrapWatch(settings.trapDepth), { close() {} });

/**
 * Decides which of the URLs that answers lead to are fetched at once, so that no host idles until the next round.
 * It is only ever a short cut: every link also reaches the CrawlDb, and what is not taken up here is generated later.
 */
export class Frontier {
  readonly fetcher: Fetcher;
  /** Searches for sitemaps that have not yet offered what they found. */
  searches = 0;
  /** What it could not do without a request to a host that it does not own. */
  readonly left = { pagesLeft: 0, sitemaps: [] as Visit[], sitemapsOf: [] as Place[] };

  readonly #sieve = new UrlSieve();
  readonly #searched = new Set<string>();
  readonly #sitemaps = new Set<string>();
  readonly #sitemapsByHost = new Map<string, number>();
  /** Pages that redirected for the time being, perhaps to have a cookie set. */
  readonly #bounced = new Set<string>();
  /** Where redirects led that were not followed, since their targets were known. */
  readonly #leftOff = new Map<string, string>();
  #primed?: Promise<void>;

  constructor(context: Context, owns?: (url: string) => boolean) {
    const traps = context.keep(openTrapWatch);
    const objection = (visit: Visit) => {
      const trap = visit.sitemapLevel === undefined && traps.foresee(visit);
      return trap ? verdict("gone", "trap", trap) : undefined;
    };
    this.fetcher = new Fetcher(context.settings, context.hooks(), { resolver: context.resolver, objection, owns });
    if (context.signal.aborted) void this.close();
    context.signal.addEventListener("abort", () => void this.close(), { once: true });
  }

  get isEmpty(): boolean {
    return this.fetcher.size === 0 && this.searches === 0;
  }

  /** Learns, once, which URLs are not new. It must be done before anything is followed. */
  prime(knownUrls: (learn: (url: string) => void) => Promise<void>): Promise<void> {
    this.#primed ??= knownUrls((url) => this.#sieve.add(url));
    return this.#primed;
  }

  /** Notes a URL that needs no visit. */
  skip(url: string): void {
    this.#sieve.add(url);
  }

  /** Queues a visit from the fetch list. Where rounds flow, one host's long list leaves room for the others. */
  offer(visit: Visit, reaching: Reaching): void {
    this.#sieve.add(visit.url);
    if (reaching.depth === 0 || this.#hasRoomFor(visit.url)) this.#queue(visit, reaching);
  }

  follow(from: Fetched, verdict: Verdict, { visits, finds }: Onward, reaching: Reaching): void {
    if (verdict.outcome === "redir_temp") remember(this.#bounced, from.visit.url);
    finds?.urls.forEach((url, index) => {
      if (!this.#hasRoomFor(url) || !this.#sieve.add(url)) return;
      const visit = newVisit(url, { ...finds.heritage, score: finds.scores[index] ?? 0 });
      this.#queue({ ...visit, trail: finds.trails[index] ?? null }, reaching);
    });
    for (const visit of visits) {
      if (visit.sitemapLevel === undefined) this.#followRedirect(from, visit, reaching);
      else this.offerSitemap(visit, allowanceFor(visit, from));
    }
  }

  /** Whether the visit needs a host that it does not own. If so, it is released and noted in `left`. */
  leaves(fetched: Fetched): boolean {
    if (fetched.response || fetched.failure !== NOT_OWNED) return false;
    if (fetched.visit.sitemapLevel !== undefined) this.left.sitemaps.push(fetched.visit);
    else if (!fetched.visit.redirect) this.left.pagesLeft++;
    this.fetcher.release(fetched, false);
    return true;
  }

  skipSitemapsOf(origin: string): void {
    remember(this.#searched, origin);
  }

  searchSitemaps({ url, depth, reach }: Place): void {
    if (!remember(this.#searched, originOf(url))) return;
    this.searches++;
    const offerAll = (sitemaps?: readonly SitemapLead[]) => {
      if (!sitemaps) this.left.sitemapsOf.push({ url, depth, reach });
      for (const sitemap of sitemaps ?? []) this.offerSitemap(sitemapVisit(sitemap, depth));
    };
    // Whatever makes this fail also fails the origin's pages, and is reported there.
    void this.fetcher
      .sitemapsOf(url, reach)
      .then(offerAll, () => {})
      .finally(() => {
        this.searches--;
        this.fetcher.wake();
      });
  }

  /** `host` is whose allowance it counts against. */
  offerSitemap(visit: Visit, host = hostKeyOf(visit.url)): void {
    const taken = this.#sitemapsByHost.get(host) ?? 0;
    if (taken >= SITEMAPS_PER_HOST || !remember(this.#sitemaps, visit.url)) return;
    if (this.#sitemapsByHost.size >= REMEMBERED) this.#sitemapsByHost.clear();
    this.#sitemapsByHost.set(host, taken + 1);
    this.fetcher.offer(visit);
  }

  close(): Promise<void> {
    return this.fetcher.close();
  }

  #queue(visit: Visit, reaching: Reaching): void {
    this.fetcher.offer(visit);
    if (reaching.sitemaps) this.searchSitemaps(visit);
  }

  /** A known target keeps its own schedule, unless the chain has come back to it or has just set its cookie. */
  #followRedirect({ visit: source, response }: Fetched, visit: Visit, reaching: Reaching): void {
    const setsCookie = response !== undefined && headerOf(response.headers, "set-cookie") !== undefined;
    const chain = visit.redirect?.from ?? [];
    const isReturn = (setsCookie && this.#bounced.delete(visit.url)) || chain.includes(visit.url);
    if (this.#sieve.add(visit.url) || isReturn || this.#leadsBack(visit.url, chain)) this.#queue(visit, reaching);
    else {
      if (this.#leftOff.size >= REMEMBERED) this.#leftOff.clear();
      this.#leftOff.set(source.url, visit.url);
    }
  }

  /** A loop among known URLs shows only if one chain goes all the way round. */
  #leadsBack(url: string, chain: readonly string[]): boolean {
    let next = this.#leftOff.get(url);
    for (let hop = 0; next !== undefined && hop < LONGEST_LOOP; hop++, next = this.#leftOff.get(next)) {
      if (chain.includes(next)) return true;
    }
    return false;
  }

  /** No queue may grow longer than the room that is left, so long ones end up equal and a short one always gets work. */
  #hasRoomFor(url: string): boolean {
    const room = FRONTIER_SIZE - this.fetcher.size;
    return room > FRONTIER_SIZE / 2 || this.fetcher.queuedFor(url) < room;
  }
}

export const sitemapVisit = ({ url, reach }: SitemapLead, depth: number): Visit => ({
  ...newVisit(url, { score: 1, depth, reach, metadata: null }),
  sitemapLevel: 0,
});

/** An index can name new subdomains without end, so those share the allowance of their domain. */
const allowanceFor = ({ url }: Visit, from: Fetched): string =>
  hostOf(url) === hostOf(from.visit.url) ? hostKeyOf(url) : `*.${domainOf(hostOf(url))}`;

/** Adds to a bounded set, and says whether the item was new. */
function remember(set: Set<string>, item: string): boolean {
  if (set.has(item)) return false;
  if (set.size >= REMEMBERED) set.clear();
  set.add(item);
  return true;
}
