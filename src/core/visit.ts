import type { Verdict } from "./attempt.js";
import type { FetchResponse } from "./exchange.js";
import type { CrawlRecord } from "./record.js";

/** A URL on its way through the fetcher, with what its record says that fetching and parsing need. */
export interface Visit
  extends Pick<CrawlRecord, "url" | "score" | "depth" | "reach" | "metadata" | "trail" | "etag" | "lastModified"> {
  /** The page was fetched before, and has handed out its score already. */
  readonly repeat: boolean;
  /** How many sitemap indexes lie above it, if the URL is a sitemap and not a page. */
  readonly sitemapLevel?: number;
  readonly redirect?: RedirectChain;
}

interface RedirectChain {
  /** The URLs that led here, first to last. */
  readonly from: readonly string[];
  /** When the last of them answered. */
  readonly at: number;
  /** What was requested since a cookie was last set. To come back to one of these is a loop. */
  readonly requested: readonly string[];
  /** The target as the server spelled it, where normalising would undo the redirect. */
  readonly spelling?: string;
}

/** What a URL that has no record takes from where it was found. */
export type Heritage = Pick<Visit, "depth" | "reach" | "metadata">;

/** The pages that an answer links to. As columns, they cross between threads at a fraction of the cost of visits. */
export interface Finds {
  readonly heritage: Heritage;
  readonly urls: string[];
  readonly scores: number[];
  readonly trails: (string | null)[];
}

/** What the fetcher may take up at once, after an answer. */
export interface Onward {
  /** A redirect's target, or an index's sitemaps. */
  readonly visits: readonly Visit[];
  readonly finds?: Finds;
}

/** A first visit to a URL that has no record yet. */
export const newVisit = (url: string, from: Heritage & Pick<Visit, "score">): Visit => ({
  url,
  score: from.score,
  depth: from.depth,
  reach: from.reach,
  metadata: from.metadata,
  trail: null,
  etag: null,
  lastModified: null,
  repeat: false,
});

export const requestUrlOf = (visit: Visit): string => visit.redirect?.spelling ?? visit.url;

export interface Answered {
  readonly visit: Visit;
  readonly fetchedAt: number;
  readonly responseMs: number;
  readonly response: FetchResponse;
}

export interface Unanswered {
  readonly visit: Visit;
  readonly fetchedAt: number;
  readonly failure: Verdict;
  readonly response?: undefined;
}

export type Fetched = Answered | Unanswered;
