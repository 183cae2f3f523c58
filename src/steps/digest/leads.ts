import type { Onward } from "../../core/visit.js";
import type { LinkSource, Outlink } from "../../storage/segment-rows.js";

/** Where an answer leads. */
export interface Leads extends Onward {
  /** For the CrawlDb and the LinkDb. */
  readonly row: LinkSource & { readonly links: readonly Outlink[] };
}
