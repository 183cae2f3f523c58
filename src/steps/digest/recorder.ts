import { type Verdict, verdict } from "../../core/attempt.js";
import { headerOf } from "../../core/exchange.js";
import type { Answered, Fetched, Onward } from "../../core/visit.js";
import { type Context, count } from "../../engines/context.js";
import type { Segment } from "../../storage/segment.js";
import type { FetchRow, WarcPlace } from "../../storage/segment-rows.js";
import { SegmentWriter } from "../../storage/segment-writer.js";
import { encodeRow } from "../../storage/spool.js";
import { openTrapWatch } from "../frontier.js";
import type { Digest } from "./digester.js";

export interface Recorded extends Onward {
  /** After parsing, if there was any. */
  readonly verdict: Verdict;
}

/** Files what came of each request in its segment's tables. */
export class Recorder {
  readonly writer: SegmentWriter;

  constructor(
    private readonly context: Context,
    segment: Segment,
    partition: number,
  ) {
    this.writer = new SegmentWriter(context.workspace, segment, partition);
  }

  recordFetch(fetched: Fetched, verdict: Verdict, place?: WarcPlace): void {
    const { visit, fetchedAt } = fetched;
    const { url, score, depth, reach } = visit;
    const row: FetchRow = {
      url,
      fetchedAt,
      score,
      depth,
      reach,
      sitemap: visit.sitemapLevel !== undefined,
      ...verdict,
    };
    this.writer.add("crawl_fetch", encodeRow(Object.assign(row, place, fetched.response && responseCells(fetched))));
    count(this.context, "bytes", fetched.response?.body.length ?? 0);
  }

  recordReading({ visit, fetchedAt }: Fetched, { fetched, parsed, links, visits, finds }: Digest): Recorded {
    const trap =
      parsed?.textHash && this.context.keep(openTrapWatch).trapOf(visit, parsed.textHash, parsed.likenesses ?? []);
    if (trap) {
      const trapped = verdict("success", "trap", trap);
      this.writer.add("parse_data", encodeRow({ url: visit.url, fetchedAt, ...trapped }));
      return { verdict: trapped, visits: [] };
    }
    if (parsed) this.writer.add("parse_data", parsed.data);
    if (parsed?.text) this.writer.add("parse_text", encodeRow({ url: visit.url, fetchedAt }), parsed.text);
    if (links) this.writer.add("crawl_parse", links.source, links.packed);
    return { verdict: parsed?.verdict ?? fetched, visits, finds };
  }
}

function responseCells({ response, responseMs }: Answered): Partial<FetchRow> {
  return {
    httpStatus: response.status,
    contentType: headerOf(response.headers, "content-type"),
    responseMs,
    bytes: response.body.length,
    truncated: response.truncated,
    etag: headerOf(response.headers, "etag"),
    lastModified: headerOf(response.headers, "last-modified"),
  };
}
