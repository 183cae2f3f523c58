import { unpackLinks } from "./packed-links.js";
import type { Segment } from "./segment.js";
import { KEY_COLUMNS, LINK_SOURCE_COLUMNS, SEGMENT_TABLES, type SegmentTable } from "./segment-rows.js";
import type { Spelling, Spool } from "./spool.js";
import type { Columns } from "./table.js";
import type { Workspace } from "./workspace.js";

/** Bounds the memory that turning a spool into Parquet takes. */
const PART_BYTES = 8 << 20;

/** `crawl_parse` is spooled a page to a row, so that what its links share is spelled once. */
const WITH_BULK: Partial<Record<SegmentTable, [Columns, Spelling]>> = {
  parse_text: [KEY_COLUMNS, { bulk: "text" }],
  crawl_parse: [LINK_SOURCE_COLUMNS, { bulk: "links" }],
};

/** Turns encoded rows into parts of a segment's tables, in the background, as they come. */
export class SegmentWriter {
  readonly #spools = new Map<SegmentTable, Spool<unknown>>();
  readonly #files: string[] = [];
  #writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly segment: Segment,
    private readonly partition: number,
  ) {}

  /**
   * Takes a row from `encodeRow`. For `parse_text` that is its key, and `bulk` its text. For `crawl_parse` it is a
   * LinkSource, and `bulk` its links from `packLinks`.
   */
  add(table: SegmentTable, row: string, bulk?: Uint8Array): void {
    const [columns, spelling] = WITH_BULK[table] ?? [SEGMENT_TABLES[table]];
    const spool = this.#spools.get(table) ?? this.workspace.spool<unknown>(columns, spelling);
    this.#spools.set(table, spool);
    spool.addEncoded(row, bulk);
    if (spool.bytes >= PART_BYTES) this.#flush(table, spool);
  }

  /** Returns the parts' names. */
  async finish(): Promise<string[]> {
    for (const [table, spool] of this.#spools) this.#flush(table, spool);
    await this.#writing;
    return this.#files;
  }

  /** Waits until nothing is being written, whatever came of it. */
  settled(): Promise<void> {
    return this.#writing.catch(() => {});
  }

  #flush(table: SegmentTable, spool: Spool<unknown>): void {
    this.#spools.delete(table);
    const rows = table === "crawl_parse" ? unpackLinks(spool.relation()) : spool.relation();
    // On a connection of its own, since the task's may be in the middle of reading its list.
    const write = async (inner: Workspace) => {
      this.#files.push((await this.segment.writePart(table, this.partition, rows, await inner.database())).file);
      spool.discard();
    };
    this.#writing = this.#writing.then(() => this.workspace.within(write));
    // `finish` reports a failure.
    void this.settled();
  }
}
