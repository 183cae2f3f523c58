import type { Settings } from "../../config/settings.js";
import type { ParsedPage } from "../../core/page.js";
import { MAX_DEPTH, type Metadata } from "../../core/record.js";
import { linkShare } from "../../core/scoring.js";
import { trailOf } from "../../core/traps.js";
import { seriesOf } from "../../core/url-shapes.js";
import type { Answered, Finds, Heritage, Visit } from "../../core/visit.js";
import { type Hooks, inTurn } from "../../plugins/hooks.js";
import type { Link } from "../../plugins/plugin.js";
import { ruleOnLink } from "../../plugins/url-rules.js";
import type { Outlink } from "../../storage/segment-rows.js";
import type { Leads } from "./leads.js";
import type { Target, Targets } from "./targets.js";

/** Anchor texts kept for one target on one page. Further links count under the last. */
const ANCHORS_PER_TARGET = 16;

type Draft = { -readonly [Name in keyof Outlink]: Outlink[Name] };
type LinkHooks = Pick<Hooks, "filterLink" | "scoreLink">;

/** A page's links: filtered, gathered by target and anchor, and each with its share of the page's score. */
export function outlinksOf(
  answered: Answered,
  page: ParsedPage,
  targets: Targets,
  settings: Settings,
  hooks: LinkHooks,
): Leads {
  const { url } = answered.visit;
  const outlinks = new Outlinks(answered, page, targets.siteOf(url), settings, hooks);
  outlinks.gather(targets.resolverFor(url, page.base));
  outlinks.followSeries();
  return outlinks.leads();
}

class Outlinks {
  readonly #visit: Visit;
  readonly #heritage: Heritage;
  readonly #byTarget = new Map<Target, Draft[]>();
  readonly #links: Draft[] = [];
  #kept = 0;

  constructor(
    { visit, response }: Answered,
    private readonly page: ParsedPage,
    private readonly site: string,
    private readonly settings: Settings,
    private readonly hooks: LinkHooks,
  ) {
    this.#visit = visit;
    this.#heritage = { depth: visit.depth + 1, reach: response.reach, metadata: inherited(visit.metadata, settings) };
  }

  gather(resolve: (href: string) => Target | null): void {
    const { url } = this.#visit;
    for (const { href, anchor } of this.page.links) {
      const target = resolve(href);
      // As in Nutch, a link to the page itself counts only if it has a fragment.
      if (target && (target.url !== url || href.includes("#"))) this.#add(target, anchor, 1);
    }
    const canonical = this.page.canonical === null ? null : resolve(this.page.canonical);
    if (canonical && canonical.url !== url && !this.#byTarget.has(canonical)) this.#add(canonical, "", 0);
  }

  /** Hands the trap check's trail to the pages of this one's series, or ends a series that has run too long. */
  followSeries(): void {
    const { url, trail } = this.#visit;
    const series = seriesOf(url);
    const targets = [...this.#byTarget.keys()];
    const siblings = targets.filter((target) => target.series === series && target.url !== url);
    const leaving = () => targets.flatMap((target) => (target.series === series ? [] : target.url));
    const chain = siblings.length > 0 && trailOf(url, this.page, leaving, trail);
    if (!chain) return;
    for (const draft of siblings.flatMap((target) => this.#byTarget.get(target) ?? [])) {
      if (chain.steps >= this.settings.trapDepth) draft.rejected ??= "trap: an endless series of like pages";
      if (draft.rejected === undefined) draft.trail = chain.trail;
    }
  }

  leads(): Leads {
    const { url, repeat } = this.#visit;
    const shares = this.settings.countRejectedLinks
      ? this.#links.reduce((sum, { count }) => sum + count, 0)
      : this.#kept;
    const finds: Finds = { heritage: this.#heritage, urls: [], scores: [], trails: [] };
    this.#byTarget.forEach((drafts, target) => {
      const score = this.#share(target, drafts, shares);
      if (score === undefined || target.announced) return;
      target.announced = true;
      finds.urls.push(target.url);
      finds.scores.push(score);
      finds.trails.push(drafts.find(({ trail }) => trail !== undefined)?.trail ?? null);
    });
    return { row: { source: url, kind: "link", repeat, ...this.#heritage, links: this.#links }, visits: [], finds };
  }

  #add(target: Target, text: string, count: number): void {
    const { settings, hooks } = this;
    const rejected =
      target.rejected ??
      boundaryObjection(target, this.site, settings) ??
      (hooks.filterLink.length > 0 ? ruleOnLink(this.#linkTo(target.url, text), hooks) : undefined) ??
      limitObjection(this.#kept, settings);
    if (rejected === undefined) this.#kept += count;
    const anchor = target.url === this.#visit.url ? "" : text.slice(0, settings.maxAnchorLength);
    const drafts = this.#byTarget.get(target);
    const twin = drafts && twinAmong(drafts, anchor, rejected);
    if (twin) {
      twin.count += count;
      return;
    }
    const draft = { url: target.url, anchor, count, share: 0, rejected, trail: undefined };
    if (drafts) drafts.push(draft);
    else this.#byTarget.set(target, [draft]);
    this.#links.push(draft);
  }

  /** Gives each link to a target its share. Returns their sum, or nothing if all are rejected. */
  #share(target: Target, drafts: readonly Draft[], shares: number): number | undefined {
    const { settings, hooks, page } = this;
    const factor = target.site === this.site ? settings.internalLinkFactor : settings.externalLinkFactor;
    const share = linkShare(this.#visit.score, Math.max(shares, 1), factor);
    let score: number | undefined;
    for (const draft of drafts) {
      if (draft.rejected !== undefined) continue;
      draft.share =
        hooks.scoreLink.length > 0
          ? inTurn(hooks.scoreLink, share, this.#linkTo(draft.url, draft.anchor), page)
          : share;
      score = (score ?? 0) + draft.share * draft.count;
    }
    return score;
  }

  #linkTo(url: string, anchor: string): Link {
    const { depth, metadata } = this.#heritage;
    return { url, anchor, source: this.#visit.url, depth, metadata };
  }
}

function twinAmong(drafts: readonly Draft[], anchor: string, rejected: string | undefined): Draft | undefined {
  const isFull = drafts.length >= ANCHORS_PER_TARGET;
  return drafts.findLast((draft) => draft.rejected === rejected && (isFull || draft.anchor === anchor));
}

export function boundaryObjection(target: Target, site: string, settings: Settings): string | undefined {
  if (target.site === site) return settings.ignoreInternalLinks ? "settings: an internal link" : undefined;
  return settings.ignoreExternalLinks ? "settings: an external link" : undefined;
}

const limitObjection = (kept: number, { maxOutlinks }: Settings): string | undefined =>
  maxOutlinks !== null && kept >= maxOutlinks
    ? `settings: beyond the first ${maxOutlinks} links of its page`
    : undefined;

function inherited(metadata: Metadata | null, { inheritMetadata }: Settings): Metadata | null {
  const entries = metadata
    ? Object.entries(metadata).filter(([key]) => key === MAX_DEPTH || inheritMetadata.includes(key))
    : [];
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}
