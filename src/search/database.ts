import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type Libsql from "libsql";
import { UserError } from "../core/errors.js";

/** Raise it when the tables, the analyser or the tags change. */
const FORMAT = 1;
const BUSY_TIMEOUT_MS = 30_000;
/** The writer of a crawl that was killed ends only after the commit that it is in, which may be that of a large index. */
const ORPHAN_TIMEOUT_MS = 1_800_000;
const STATEMENTS_KEPT = 100;

/**
 * `pages` is narrow, as queries read it for thousands of matches. `contents` and `body` share its ids, and never change
 * in place. `labels` holds what a ranked page is called, best-linked pages first (see `LABEL_KEY`).
 */
const SCHEMA = `
  CREATE TABLE pages (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, site TEXT, type TEXT, language TEXT, date INTEGER,
    fetchedAt INTEGER, segment TEXT, signature TEXT, noarchive INTEGER, label INTEGER);
  CREATE INDEX pages_by_date ON pages (date);
  CREATE TABLE contents (
    id INTEGER PRIMARY KEY, url TEXT, type TEXT, language TEXT, title TEXT, description TEXT, fields TEXT,
    mainStart INTEGER, mainEnd INTEGER, headings TEXT, text BLOB);
  CREATE TABLE standings (url TEXT NOT NULL UNIQUE, score REAL, inlinks INTEGER, anchors TEXT);
  CREATE TABLE segments (name TEXT PRIMARY KEY);
  CREATE VIRTUAL TABLE body USING fts5(text, title, url, headings, tags, tokenize = ascii, content = '');
  CREATE VIRTUAL TABLE labels USING fts5(title, url, anchors, tags, tokenize = ascii);
  CREATE VIRTUAL TABLE label_words USING fts5vocab(labels, row);
  INSERT INTO body (body, rank) VALUES ('hashsize', 8000000), ('automerge', 16), ('crisismerge', 32);
  PRAGMA user_version = ${FORMAT};`;

/** Only spares the writer work, so an index is whole without it. */
const WRITERS_NOTES = "CREATE TABLE IF NOT EXISTS basis (digest TEXT PRIMARY KEY);";

export type Value = string | number | Uint8Array | null;

/** A connection that prepares each statement once. */
export class Database {
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement<[Value[]]>>();

  constructor(location: string) {
    const Connection: typeof Libsql = createRequire(import.meta.url)("libsql");
    this.#connection = new Connection(location);
    this.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  run(sql: string, ...values: Value[]): Libsql.RunResult {
    return this.#prepare(sql).run(values);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(values) as Row[];
  }

  /** For a statement that gives one row at most. */
  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#prepare(sql).get(values) as Row | undefined;
  }

  /** The values of an expression over `rows`. They cross as one JSON text, which is far cheaper than row by row. */
  list<T>(expression: string, rows: string, ...values: Value[]): T[] {
    const row = this.get<{ list: string }>(`SELECT json_group_array(${expression}) AS list FROM (${rows})`, ...values);
    return JSON.parse(row?.list ?? "[]");
  }

  /** The first column of a statement that gives one row. */
  number(sql: string, ...values: Value[]): number {
    return Number(Object.values(this.get<object>(sql, ...values) ?? {})[0] ?? 0);
  }

  close(): void {
    this.#statements.clear();
    this.#connection.close();
  }

  #prepare(sql: string): Libsql.Statement<[Value[]]> {
    if (this.#statements.size > STATEMENTS_KEPT) this.#statements.clear();
    const statement = this.#statements.get(sql) ?? this.#connection.prepare<[Value[]]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

const [READ_ONLY, CORRUPT, CANNOT_OPEN, NOT_A_DATABASE] = [8, 11, 14, 26];

/** Goes by SQLite's primary result codes, as libsql has no names for some of the extended ones. */
const failedWith = (error: unknown, ...codes: number[]): boolean =>
  error instanceof Error && "rawCode" in error && codes.includes(Number(error.rawCode) & 0xff);

export const INDEX_FILE = "index.sqlite";

export const indexFile = (dir: string): string => join(dir, INDEX_FILE);

export const noIndexIn = (dir: string): UserError =>
  new UserError(`There is no index in ${dir}.`, "Crawl first, or name the crawl's folder with -dir.", {
    code: "no-crawl",
  });

/** Whether the file holds an index yet. Refuses what this version cannot read. */
function hasIndex(db: Database, dir: string): boolean {
  let format: number;
  try {
    format = db.number("PRAGMA user_version");
  } catch (cause) {
    if (!failedWith(cause, NOT_A_DATABASE, CORRUPT)) throw cause;
    throw new UserError(`The index in ${dir} is damaged.`, "Delete that folder and crawl again to rebuild it.", {
      cause,
      code: "damaged",
    });
  }
  if (format <= FORMAT) return format > 0;
  throw new UserError(
    `The index in ${dir} has format ${format}, but this version of Nuthatch reads only up to format ${FORMAT}.`,
    "Upgrade Nuthatch, or delete that folder and crawl again to rebuild it.",
  );
}

export function openForWriting(dir: string): Database {
  const db = new Database(pathToFileURL(indexFile(dir)).href);
  db.exec(`PRAGMA busy_timeout = ${ORPHAN_TIMEOUT_MS}`);
  const exists = hasIndex(db, dir);
  db.exec("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA cache_size = -8000; PRAGMA temp_store = FILE");
  db.exec(`BEGIN IMMEDIATE; ${exists ? "" : SCHEMA} ${WRITERS_NOTES} COMMIT`);
  return db;
}

export function openForReading(dir: string): Database {
  const open = (parameters: string): Database | undefined => {
    const db = new Database(`${pathToFileURL(indexFile(dir)).href}?${parameters}`);
    return hasIndex(db, dir) ? db : undefined;
  };
  let db: Database | undefined;
  try {
    if (existsSync(indexFile(dir))) db = open("mode=ro");
  } catch (error) {
    // In a read-only folder SQLite cannot create the files through which readers and the writer meet.
    if (!failedWith(error, READ_ONLY, CANNOT_OPEN)) throw error;
    db = open("immutable=1");
  }
  if (!db) throw noIndexIn(dir);
  db.exec("PRAGMA cache_size = -32000");
  return db;
}
