import { appendFileSync, rmSync } from "node:fs";
import { copyInto } from "../core/bytes.js";
import { identifier, joined, type Sql, sql, unglobbed } from "./sql.js";
import { type Columns, noRows } from "./table.js";

const BUFFER_BYTES = 1 << 18;
/** JSON never holds these two unescaped, so they can delimit it from the bulk. */
const [QUOTE, DELIMITER] = ["\x01", "\x02"];

/** A row as JSON. Any thread can make one. */
export function encodeRow(row: unknown): string {
  const json = JSON.stringify(row);
  // JSON.stringify escapes lone surrogates, and DuckDB refuses them.
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f]../g, (escaped) => (escaped === "\\\\" ? escaped : "\ufffd"));
}

/**
 * How a spool's rows are spelled. With a `bulk` column, each row has a long text there, which travels as UTF-8 and is
 * spared JSON's escaping. `tsv` is the cheapest, for cells that never hold a tab or a line break; an empty one is null.
 */
export type Spelling = "json" | "tsv" | { readonly bulk: string };

/** Carries rows from JavaScript to DuckDB through a scratch file, so that they take no memory on the way. */
export class Spool<Row> {
  rows = 0;
  bytes = 0;
  #longest = 0;
  #buffer?: Buffer;
  #held = 0;

  constructor(
    private readonly path: string,
    private readonly columns: Columns<Row>,
    private readonly spelling: Spelling = "json",
  ) {}

  add(row: Row, bulk?: Uint8Array): void {
    this.addEncoded(encodeRow(row), bulk);
  }

  /** Takes a row from `encodeRow`, or any number of lines of `tsv`. */
  addEncoded(row: string, bulk?: Uint8Array): void {
    const start = this.bytes;
    if (bulk) {
      this.#append(row + DELIMITER + QUOTE);
      this.#append(withQuotesDoubled(bulk));
      this.#append(`${QUOTE}\n`);
    } else this.#append(`${row}\n`);
    this.rows++;
    this.#longest = Math.max(this.#longest, this.bytes - start);
  }

  /** The rows added so far. */
  relation(): Sql {
    const { columns, spelling } = this;
    const hasBulk = typeof spelling === "object";
    if (this.rows === 0) return noRows(hasBulk ? { ...columns, [spelling.bulk]: "VARCHAR" } : columns);
    this.#write();
    const [path, size] = [unglobbed(this.path), this.#longest + BUFFER_BYTES];
    const delimited = sql`new_line = '\\n', header = false, auto_detect = false, hive_partitioning = false, max_line_size = ${size}`;
    if (hasBulk) {
      return sql`SELECT unnest(json_transform_strict(head, ${JSON.stringify(columns)})), bulk AS ${identifier(spelling.bulk)}
        FROM read_csv(${path}, columns = {head: 'VARCHAR', bulk: 'VARCHAR'}, delim = ${DELIMITER}, quote = ${QUOTE},
          escape = ${QUOTE}, allow_quoted_nulls = false, parallel = false, buffer_size = ${2 * size}, ${delimited})`;
    }
    const types = joined(Object.entries<string>(columns).map(([name, type]) => sql`${identifier(name)}: ${type}`));
    if (spelling === "tsv") {
      return sql`FROM read_csv(${path}, columns = {${types}}, delim = ${"\t"}, quote = '', escape = '', ${delimited})`;
    }
    return sql`FROM read_json(${path}, format = 'newline_delimited', columns = {${types}},
      hive_partitioning = false, maximum_object_size = ${size})`;
  }

  discard(): void {
    this.#buffer = undefined;
    rmSync(this.path, { force: true });
  }

  #append(part: string | Uint8Array): void {
    const most = typeof part === "string" ? 3 * part.length : part.length;
    if (this.#held + most > BUFFER_BYTES) this.#write();
    if (most > BUFFER_BYTES) {
      appendFileSync(this.path, part);
      this.bytes += Buffer.byteLength(part);
      return;
    }
    this.#buffer ??= Buffer.allocUnsafe(BUFFER_BYTES);
    const length =
      typeof part === "string" ? this.#buffer.write(part, this.#held) : copyInto(this.#buffer, this.#held, part).length;
    this.#held += length;
    this.bytes += length;
  }

  #write(): void {
    if (this.#buffer && this.#held > 0) appendFileSync(this.path, this.#buffer.subarray(0, this.#held));
    this.#held = 0;
  }
}

function withQuotesDoubled({ buffer, byteOffset, length }: Uint8Array): Uint8Array | string {
  const bytes = Buffer.from(buffer, byteOffset, length);
  return bytes.includes(QUOTE.charCodeAt(0)) ? bytes.toString().replaceAll(QUOTE, QUOTE + QUOTE) : bytes;
}
