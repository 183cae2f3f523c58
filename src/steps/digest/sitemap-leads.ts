import type { Settings } from "../../config/settings.js";
import { type Verdict, verdict } from "../../core/attempt.js";
import { isWeb } from "../../core/url.js";
import { type Answered, type Finds, newVisit, type Visit } from "../../core/visit.js";
import { AS_LINK } from "../../plugins/url-rules.js";
import type { Outlink } from "../../storage/segment-rows.js";
import type { Leads } from "./leads.js";
import type { Targets } from "./targets.js";

/** The protocol allows one index above a sitemap; sites nest a little deeper. */
const INDEX_LEVELS = 3;

const HOUR = 3600;
const SECONDS_BETWEEN_CHANGES: Readonly<Record<string, number>> = {
  always: 60,
  hourly: HOUR,
  daily: 24 * HOUR,
  weekly: 7 * 24 * HOUR,
  monthly: 30 * 24 * HOUR,
  yearly: 365 * 24 * HOUR,
  never: Number.POSITIVE_INFINITY,
};

/** A sitemap leads to pages as a page with that many links would, and to further sitemaps. */
export async function sitemapLeads(
  { visit, response }: Answered,
  targets: Targets,
  settings: Settings,
): Promise<Leads> {
  const { parseSitemap } = await import("../../fetch/sitemap.js");
  const { pages, sitemaps } = parseSitemap(response.body, visit.url);
  const source = { depth: visit.depth + 1, reach: response.reach, metadata: null };
  const links: Outlink[] = [];
  const visits: Visit[] = [];
  const finds: Finds = { heritage: source, urls: [], scores: [], trails: [] };

  for (const { url, lastModified, priority, changeFrequency } of pages) {
    const target = targets.resolve(url, visit.url, "https:", AS_LINK);
    if (!target) continue;
    const hinted = settings.sitemapHints ? SECONDS_BETWEEN_CHANGES[changeFrequency ?? ""] : undefined;
    const interval = hinted && Math.min(hinted, Math.round(settings.maxInterval / 1000));
    const share = settings.sitemapHints ? priority : Math.fround(visit.score / pages.length);
    const rejected = target.rejected ?? undefined;
    links.push({ url: target.url, anchor: "", count: 1, share, rejected, date: lastModified ?? 0, interval });
    if (rejected !== undefined) continue;
    finds.urls.push(target.url);
    finds.scores.push(share);
  }

  const sitemapLevel = (visit.sitemapLevel ?? 0) + 1;
  for (const { url } of sitemapLevel <= INDEX_LEVELS ? sitemaps : []) {
    if (!isWeb(url)) continue;
    visits.push({
      ...newVisit(url, { ...visit, reach: response.reach, score: visit.score / sitemaps.length }),
      sitemapLevel,
    });
  }
  return { row: { source: visit.url, kind: "sitemap", repeat: true, ...source, links }, visits, finds };
}

/** A seed that is no document may be a sitemap, given as the way in to its site. */
export async function readSeedAsSitemap(
  answered: Answered,
  targets: Targets,
  settings: Settings,
): Promise<{ verdict: Verdict; leads: Leads } | undefined> {
  if (answered.visit.depth > 0) return undefined;
  const leads = await sitemapLeads(answered, targets, settings).catch(() => undefined);
  return leads && { verdict: verdict("parse_failed", "sitemap"), leads };
}
