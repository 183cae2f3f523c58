import type { Settings } from "../../config/settings.js";
import { type Verdict, verdict, verdictOfFailure, verdictOfRefresh, verdictOfStatus } from "../../core/attempt.js";
import { messageOf } from "../../core/errors.js";
import type { ParsedPage } from "../../core/page.js";
import { PageError } from "../../core/reasons.js";
import { soft404Of } from "../../core/soft-404.js";
import { type Likeness, likenessesOf, looseHashOf, textHashOf } from "../../core/traps.js";
import { type Answered, type Onward, requestUrlOf } from "../../core/visit.js";
import { locationOf } from "../../fetch/protocol/headers.js";
import { LazySource } from "../../parse/source.js";
import { firstAnswer, type Hooks } from "../../plugins/hooks.js";
import { isFailure } from "../../plugins/url-rules.js";
import { packLinks } from "../../storage/packed-links.js";
import type { ParseRow } from "../../storage/segment-rows.js";
import { encodeRow } from "../../storage/spool.js";
import { type EncodedExchange, encodeExchange } from "../../storage/warc/encode.js";
import type { Arena } from "./arena.js";
import type { Leads } from "./leads.js";
import { outlinksOf } from "./outlinks.js";
import { parsePage } from "./parse-page.js";
import { redirectOf } from "./redirects.js";
import { readSeedAsSitemap, sitemapLeads } from "./sitemap-leads.js";
import { Targets } from "./targets.js";

export interface DigestTask {
  readonly answered: Answered;
  /** Make its WARC records. */
  readonly archive: boolean;
  /** Parse it, if it is a page. Redirects and sitemaps are read in any case. */
  readonly parse: boolean;
  /** An earlier try took its thread down, in this way. It is stored, and not read again. */
  readonly crashed?: string;
}

/** All that is made of one answer, in a form that is cheap to hand to the main thread. */
export interface Digest extends Onward {
  readonly exchange?: EncodedExchange;
  /** Before any parsing of a page. */
  readonly fetched: Verdict;
  readonly parsed?: {
    readonly verdict: Verdict;
    readonly textHash?: string;
    readonly likenesses?: readonly Likeness[];
    /** The encoded row of `parse_data`. */
    readonly data: string;
    readonly text?: Uint8Array;
  };
  readonly links?: { readonly source: string; readonly packed: Uint8Array };
}

interface Reading {
  readonly verdict: Verdict;
  readonly leads?: Leads;
  readonly page?: ParsedPage;
  readonly signature?: string;
}

/** The work on an answer that needs no network and no disk. It runs on the pool's threads. */
export class Digester {
  readonly #targets: Targets;

  constructor(
    private readonly settings: Settings,
    private readonly hooks: Hooks,
  ) {
    this.#targets = new Targets(settings, hooks);
  }

  /** The digest's bytes go in `arena`. */
  async digest({ answered, archive, parse, crashed }: DigestTask, arena: Arena): Promise<Digest> {
    const exchange = archive ? encodeExchange(answered, (parts) => arena.join(parts)) : undefined;
    const status = verdictOfStatus(answered.response.status);
    const isPage = status.outcome === "success" && answered.visit.sitemapLevel === undefined;
    if (isPage && !parse) return { exchange, fetched: status, visits: [] };

    const reading = await this.#read(answered, status, crashed).catch(async (error): Promise<Reading> => {
      const reason = error instanceof PageError ? error.reason : "parse-failed";
      const sitemap =
        reason === "unsupported-type" && (await readSeedAsSitemap(answered, this.#targets, this.settings));
      return sitemap || { verdict: verdictOfFailure(reason, messageOf(error).slice(0, 500)) };
    });
    const { leads } = reading;
    return {
      exchange,
      fetched: isPage ? status : reading.verdict,
      parsed: isPage ? rowsOf(answered, reading, arena) : undefined,
      links: leads?.row.links.length ? linkRowsOf(leads, arena) : undefined,
      visits: leads?.visits ?? [],
      finds: leads?.finds,
    };
  }

  async #read(answered: Answered, status: Verdict, crashed: string | undefined): Promise<Reading> {
    if (crashed !== undefined) throw new PageError(isFailure(crashed) ? "plugin-failed" : "parse-failed", crashed);
    const { visit, response } = answered;
    if (status.reason === "redirect") {
      return redirectOf(answered, locationOf(response, requestUrlOf(visit)), status, this.#targets, this.settings);
    }
    if (status.outcome !== "success") return { verdict: status };
    if (visit.sitemapLevel !== undefined) {
      return { verdict: status, leads: await sitemapLeads(answered, this.#targets, this.settings) };
    }

    const { headers, body, truncated } = response;
    const source = new LazySource({ url: visit.url, headers, body, truncated }, visit);
    const page = await parsePage(source, this.hooks, this.settings);
    if (page.refresh && isOnlyAWaypoint(page)) {
      return redirectOf(
        answered,
        page.refresh.url,
        verdictOfRefresh(page.refresh.seconds),
        this.#targets,
        this.settings,
      );
    }
    if (page.refresh) page.links.push({ href: page.refresh.url, anchor: "" });
    const notFound = visit.depth > 0 && soft404Of(page);
    if (notFound) return { verdict: verdict("gone", "soft-404", notFound) };

    const leads = outlinksOf(answered, page, this.#targets, this.settings, this.hooks);
    page.canonical &&= this.#targets.resolverFor(visit.url, page.base)(page.canonical)?.url ?? null;
    return { verdict: status, leads, page, signature: firstAnswer(this.hooks.signature, source, page) };
  }
}

/** A page that moves on only after its reader has had time for a real text, as on a timeout, is a page in its own right. */
const isOnlyAWaypoint = ({ refresh, text }: ParsedPage): boolean => (refresh?.seconds ?? 0) <= 10 || text.length < 500;

function rowsOf(
  { visit, fetchedAt }: Answered,
  { verdict, leads, page, signature }: Reading,
  arena: Arena,
): Digest["parsed"] {
  const row: ParseRow = { url: visit.url, fetchedAt, ...verdict };
  if (!page) return { verdict, data: encodeRow(row) };
  const text = arena.encode(page.text);
  const textHash = textHashOf(page, text);
  const elsewhere = { text: undefined, links: undefined, base: undefined, refresh: undefined };
  const summary = { signature, textHash: looseHashOf(page, textHash), textLength: page.text.length };
  const data = encodeRow(Object.assign(row, page, elsewhere, summary));
  const likenesses = likenessesOf(visit.url, page, leads?.row.links ?? [], signature);
  return { verdict, textHash, likenesses, data, text };
}

function linkRowsOf({ row }: Leads, arena: Arena): Digest["links"] {
  return { source: encodeRow({ ...row, links: undefined }), packed: arena.encode(packLinks(row.links)) };
}
