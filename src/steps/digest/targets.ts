import type { Settings } from "../../config/settings.js";
import { domainOf } from "../../core/domain.js";
import { hostOf, isWeb, withoutFragment } from "../../core/url.js";
import { seriesOf } from "../../core/url-shapes.js";
import type { Hooks } from "../../plugins/hooks.js";
import type { UrlContext } from "../../plugins/plugin.js";
import { AS_LINK, ruleOn } from "../../plugins/url-rules.js";
import { chosenRules, type UrlRules } from "../rulings.js";
import { detached, HrefCache } from "./href-cache.js";

/** Where links lead, after the URL rules. All links to one URL share one of these. */
export interface Target {
  readonly url: string;
  readonly rejected: string | null;
  /** Its host or domain, for telling internal links from external ones. */
  readonly site: string;
  readonly series: string;
  /** This thread has told the fetcher of it. */
  announced: boolean;
}

/** The caches are emptied at this many entries, of which a long URL takes several. */
const CAPACITY = 150_000;
const ENTRY_LENGTH = 256;

/** Resolves, normalises and filters links. Pages of one site share most of theirs, so each is worked out once. */
export class Targets {
  readonly #byHref = new HrefCache<Target | null>();
  readonly #byUrl = new Map<string, Target>();
  readonly #rules: UrlRules;
  #entries = 0;

  constructor(
    private readonly settings: Settings,
    hooks: Hooks,
  ) {
    this.#rules = chosenRules(hooks, { normalize: settings.normalizeLinks, filter: settings.filterLinks });
  }

  siteOf(url: string): string {
    return this.settings.linkBoundary === "domain" ? domainOf(hostOf(url)) : hostOf(url);
  }

  /** Gives the target of each link of one page, or null for such as `mailto:`. */
  resolverFor(pageUrl: string, base: string): (href: string) => Target | null {
    if (this.#entries > CAPACITY) {
      this.#byHref.clear();
      this.#byUrl.clear();
      this.#entries = 0;
    }
    const scheme = pageUrl.slice(0, pageUrl.indexOf(":") + 1);
    const resolve = (href: string) => {
      const target = this.resolve(href, base, scheme, AS_LINK);
      this.#entries += Math.ceil(Math.max(href.length, target?.url.length ?? 0, 1) / ENTRY_LENGTH);
      return target;
    };
    const resolveRelative = this.#byHref.forPage(base, scheme, resolve);
    return (written) => {
      const href = withoutFragment(written);
      return isWeb(href) ? (this.#byUrl.get(href) ?? resolve(href)) : resolveRelative(href);
    };
  }

  /** A page leads to the web and to its own scheme. So a web page can never lead to a `file:`. */
  resolve(href: string, base: string, scheme: string, context: UrlContext): Target | null {
    const url = URL.parse(href, base);
    if (url === null || (url.protocol !== scheme && !isWeb(url.href))) return null;
    // One long <base> would otherwise be copied into each of a page's links.
    if (url.href.length > 2 * this.settings.maxUrlLength) return this.#tooLong(url);
    if (context !== AS_LINK) return this.#judge(url, context);
    let target = this.#byUrl.get(url.href);
    if (!target) {
      const judged = this.#judge(url, context);
      target = this.#byUrl.get(judged.url) ?? judged;
      this.#byUrl.set(url.href, target).set(target.url, target);
    }
    return target;
  }

  #tooLong({ href }: URL): Target {
    const url = detached(`${href.slice(0, ENTRY_LENGTH)}…`);
    const rejected = `settings: far longer than ${this.settings.maxUrlLength} characters`;
    return { url, rejected, site: "", series: "", announced: false };
  }

  #judge(given: URL, context: UrlContext): Target {
    const { url, rejected } = ruleOn(given, this.#rules, context);
    return { url, rejected, site: this.siteOf(url), series: seriesOf(url), announced: false };
  }
}
