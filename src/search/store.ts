import type { EncodedDocument } from "../core/document.js";
import { bodyColumns, type Content, LABEL_KEY, type Labelled, labelColumns, siteOf } from "./columns.js";
import { type Database, openForWriting } from "./database.js";
import { documentsIn, openPart, standingsIn } from "./parts.js";

const CONTENT = "url, type, language, title, description, fields, mainStart, mainEnd, headings, text";
const CONTENT_KEYS = CONTENT.split(", ") as (keyof Content)[];
const COPY = "date, fetchedAt, segment, signature, noarchive";
const BODY = "text, title, url, headings, tags";
const marks = (columns: string): string => columns.replace(/\w+/g, "?");

const ADD_PAGE = `INSERT OR IGNORE INTO pages (id, url, site, type, language, ${COPY}) VALUES (?, ?, ?, ?, ?, ${marks(COPY)})`;
const ADD_CONTENT = `INSERT INTO contents (id, ${CONTENT}) VALUES (?, ${marks(CONTENT)})`;
const ADD_BODY = `INSERT INTO body (rowid, ${BODY}) VALUES (?, ${marks(BODY)})`;
const REMOVE_BODY = `INSERT INTO body (body, rowid, ${BODY}) VALUES ('delete', ?, ${marks(BODY)})`;
const SAME_CONTENT = `SELECT id FROM contents WHERE id = (SELECT id FROM pages WHERE url = ?) AND (${CONTENT}) IS (${marks(CONTENT)})`;
const UPDATE_COPY = `UPDATE pages SET (${COPY}) = (${marks(COPY)}) WHERE id = ?`;

/**
 * FTS5 writes out its buffer whenever a rowid is lower than the one before, so only new pages go in at once.
 * Removals and labels wait in `retired` and `relabel`, and `commit` applies them in rowid order.
 */
const PENDING = `
  CREATE TEMP TABLE batch (url TEXT, segment TEXT, score REAL, inlinks INTEGER, anchors TEXT);
  CREATE TEMP TABLE ranked (url TEXT);
  CREATE TEMP TABLE unranked (url TEXT);
  CREATE TEMP TABLE retired (id INTEGER PRIMARY KEY, label INTEGER);
  CREATE TEMP TABLE relabel (id INTEGER PRIMARY KEY);`;

const LABEL_BATCH = 500;
const COPIES_BATCH = 5000;

/** The synchronous side of `IndexWriter`, which runs in the writer's own process. */
export class IndexStore {
  readonly #db: Database;
  #lastId: number;
  #lastCommittedId: number;
  /** Pages or standings were given since the last commit, so its basis no longer holds. */
  #isUnsettled = false;

  constructor(dir: string) {
    this.#db = openForWriting(dir);
    this.#db.exec(`${PENDING} BEGIN IMMEDIATE`);
    this.#lastId = this.#db.number("SELECT max(id) FROM contents");
    this.#lastCommittedId = this.#lastId;
  }

  appliedSegments(): string[] {
    return this.#db.list("name", "SELECT name FROM segments ORDER BY name");
  }

  put(documents: readonly EncodedDocument[]): void {
    for (const document of documents) this.#put(document);
  }

  /** Takes an array of `Standing` as JSON. */
  rank(standings: string): string[] {
    const db = this.#db;
    this.#isUnsettled = true;
    db.exec("DELETE FROM batch");
    db.run(
      `INSERT INTO batch SELECT value ->> 'url', value ->> 'segment', value ->> 'score', value ->> 'inlinks',
       value -> 'anchors' FROM json_each(?)`,
      standings,
    );
    db.exec(`
      INSERT INTO ranked SELECT url FROM batch;
      INSERT OR IGNORE INTO relabel SELECT id FROM batch CROSS JOIN pages USING (url) LEFT JOIN standings AS old USING (url)
        WHERE (batch.inlinks, batch.anchors) IS NOT (old.inlinks, old.anchors);
      INSERT INTO standings SELECT url, score, inlinks, anchors FROM batch WHERE true ON CONFLICT DO
        UPDATE SET (score, inlinks, anchors) = (excluded.score, excluded.inlinks, excluded.anchors)
        WHERE (score, inlinks, anchors) IS NOT (excluded.score, excluded.inlinks, excluded.anchors)`);
    return db.list("url", "SELECT url FROM batch LEFT JOIN pages USING (url) WHERE pages.segment IS NOT batch.segment");
  }

  /** Takes an array of URLs as JSON. */
  unrank(urls: string): void {
    this.#db.run("INSERT INTO unranked SELECT value FROM json_each(?)", urls);
  }

  copies(after: string): { url: string; segment: string }[] {
    const rows = `SELECT url, segment FROM pages WHERE url > ? ORDER BY url LIMIT ${COPIES_BATCH}`;
    return this.#db.list("json_object('url', url, 'segment', segment)", rows, after);
  }

  absorb(file: string): void {
    const part = openPart(file);
    try {
      for (const document of documentsIn(part)) this.#put(document);
      for (const standings of standingsIn(part)) this.rank(standings);
    } finally {
      part.close();
    }
  }

  sweep(): number {
    this.#isUnsettled = true;
    this.#db.exec(`
      DELETE FROM ranked WHERE url IN unranked;
      DELETE FROM unranked;
      INSERT INTO retired SELECT id, label FROM pages WHERE url NOT IN ranked;
      DELETE FROM pages WHERE id IN (SELECT id FROM retired);
      DELETE FROM standings WHERE url NOT IN ranked;
      DELETE FROM ranked`);
    return this.#size;
  }

  sizeIfSettled(basis: string): number | null {
    return !this.#isUnsettled && this.#db.get("SELECT 1 FROM basis WHERE digest = ?", basis) ? this.#size : null;
  }

  commit({ segments, basis }: { readonly segments: readonly string[]; readonly basis?: string }): void {
    const db = this.#db;
    const added = "SELECT id FROM pages CROSS JOIN standings USING (url) WHERE id > ?";
    db.run(`INSERT OR IGNORE INTO relabel ${added}`, this.#lastCommittedId);
    this.#removeRetired();
    this.#writeLabels();
    for (const name of segments) db.run("INSERT OR IGNORE INTO segments VALUES (?)", name);
    if (this.#isUnsettled) db.exec("DELETE FROM basis");
    if (basis !== undefined) db.run("INSERT OR IGNORE INTO basis VALUES (?)", basis);
    db.exec("COMMIT; BEGIN IMMEDIATE");
    this.#lastCommittedId = this.#lastId;
    this.#isUnsettled = false;
  }

  /** Moves all that is committed from the log into the file. */
  checkpoint(): void {
    this.#db.exec("COMMIT; PRAGMA wal_checkpoint(TRUNCATE); BEGIN IMMEDIATE");
  }

  close(): void {
    // A reader in mid-query may keep the log from being emptied. It is not worth a long wait.
    this.#db.exec("ROLLBACK; PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)");
    this.#db.close();
  }

  get #size(): number {
    return this.#db.number("SELECT count(*) FROM pages");
  }

  #put(document: EncodedDocument): void {
    const db = this.#db;
    this.#isUnsettled = true;
    const { url, type, language, date, fetchedAt, segment, signature, noarchive } = document;
    const content: Content = { ...document, fields: JSON.stringify(document.fields) };
    const values = CONTENT_KEYS.map((key) => content[key]);
    const copy = [date, fetchedAt, segment, signature, Number(noarchive)];
    const id = this.#lastId + 1;
    const addPage = () => db.run(ADD_PAGE, id, url, siteOf(url), type, language, ...copy).changes > 0;
    if (!addPage()) {
      const same = db.get<{ id: number }>(SAME_CONTENT, url, ...values);
      if (same) return void db.run(UPDATE_COPY, ...copy, same.id);
      this.#retire(url);
      addPage();
    }
    db.run(ADD_CONTENT, id, ...values);
    db.run(ADD_BODY, id, ...bodyColumns(content));
    this.#lastId = id;
  }

  /** One row to a statement: one that might write several would make FTS5 write out its buffer. */
  #retire(url: string): void {
    const old = this.#db.get<{ id: number; label: number | null }>("SELECT id, label FROM pages WHERE url = ?", url);
    if (!old) return;
    this.#db.run("INSERT INTO retired VALUES (?, ?)", old.id, old.label);
    this.#db.run("DELETE FROM pages WHERE id = ?", old.id);
  }

  #removeRetired(): void {
    const db = this.#db;
    for (const id of db.list<number>("id", "SELECT id FROM retired ORDER BY id")) {
      const content = db.get<Content>("SELECT * FROM contents WHERE id = ?", id);
      if (content) db.run(REMOVE_BODY, id, ...bodyColumns(content));
    }
    db.exec(`
      DELETE FROM labels WHERE rowid IN (
        SELECT label FROM retired UNION SELECT label FROM relabel CROSS JOIN pages USING (id));
      DELETE FROM contents WHERE id IN (SELECT id FROM retired);
      DELETE FROM retired`);
  }

  #writeLabels(): void {
    const db = this.#db;
    db.exec(`UPDATE pages SET label = (SELECT ${LABEL_KEY} FROM standings WHERE url = pages.url) WHERE id IN relabel`);
    const ids = db.list<number>("id", "SELECT id FROM relabel CROSS JOIN pages USING (id) ORDER BY label");
    for (let start = 0; start < ids.length; start += LABEL_BATCH) {
      const pages = db.list<Labelled & { label: number }>(
        `json_object('label', label, 'url', url, 'type', type, 'language', language, 'title', title, 'fields', fields,
           'anchors', json(anchors))`,
        `SELECT label, pages.url, pages.type, pages.language, title, fields, anchors FROM json_each(?)
         CROSS JOIN pages ON pages.id = value JOIN contents ON contents.id = value JOIN standings ON standings.url = pages.url`,
        JSON.stringify(ids.slice(start, start + LABEL_BATCH)),
      );
      db.run(
        `INSERT INTO labels (rowid, title, url, anchors, tags)
         SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 FROM json_each(?)`,
        JSON.stringify(pages.map((page) => [page.label, ...labelColumns(page)])),
      );
    }
    db.exec("DELETE FROM relabel");
  }
}
