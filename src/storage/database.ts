import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import type { DuckDBConnection, DuckDBDataChunk, DuckDBInstance, DuckDBResult } from "@duckdb/node-api";
import { identifier, joined, Sql, sql } from "./sql.js";

// Through `require`, its hundreds of small modules load in a third of the time.
export const duckdb = () => createRequire(import.meta.url)("@duckdb/node-api") as typeof import("@duckdb/node-api");

/** With less than this for each of its threads, DuckDB may run out of memory where it could have spilled. */
const BYTES_PER_THREAD = 192 << 20;

/** The value of each of DuckDB's limits, for a share of what it may have. */
export const limitsFor = (memoryBytes: number, share = 1) => ({
  memory_limit: `${Math.floor(share * memoryBytes)}B`,
  threads: String(
    Math.ceil(share * Math.min(availableParallelism(), Math.max(2, Math.floor(memoryBytes / BYTES_PER_THREAD)))),
  ),
});

export const startDuckDb = (memoryBytes: number): Promise<DuckDBInstance> =>
  duckdb().DuckDBInstance.create(":memory:", {
    // What a large query has freed goes back to the system. By default that takes 512 MiB at once.
    allocator_bulk_deallocation_flush_threshold: "64MiB",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    enable_external_file_cache: "false",
    ...limitsFor(memoryBytes),
  });

/** A DuckDB connection, with temporary tables of its own. It runs one statement at a time. */
export class Database {
  readonly #connection: DuckDBConnection;
  #tables = 0;
  #interrupted = false;

  constructor(connection: DuckDBConnection) {
    this.#connection = connection;
  }

  async run(statement: Sql): Promise<void> {
    await this.#connection.run(statement.text);
  }

  /** Evaluates a relation once, for reading several times. */
  async materialize(relation: Sql): Promise<Sql> {
    const name = identifier(`t${this.#tables++}`);
    await this.run(sql`CREATE TEMP TABLE ${name} AS ${relation}`);
    return sql`FROM ${name}`;
  }

  /** Adds rows to what `materialize` returned. */
  append(materialized: Sql, relation: Sql): Promise<void> {
    return this.run(sql`${new Sql(materialized.text.replace("FROM", "INSERT INTO"))} ${relation}`);
  }

  /** Frees what `materialize` returned, ahead of the connection's end. */
  drop(materialized: Sql): Promise<void> {
    return this.run(new Sql(materialized.text.replace("FROM", "DROP TABLE")));
  }

  /** Streams rows. Until it ends, this connection must run nothing else. */
  async *batches<Row>(relation: Sql, read = rowsOf): AsyncGenerator<Row[]> {
    const result = await this.#connection.stream(relation.text);
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      yield read(chunk, result) as Row[];
    }
    if (result.returnType !== duckdb().ResultReturnType.INVALID) return;
    if (this.#interrupted) throw new Error("The query was interrupted.");
    // A stream that fails midway merely ends, and the driver withholds the cause. Running it whole brings that out.
    await this.run(sql`SELECT max(hash(COLUMNS(*))) FROM (${relation})`);
    throw new Error("A query failed midway, and did not fail again.");
  }

  async all<Row>(relation: Sql): Promise<Row[]> {
    const result = await this.#connection.run(relation.text);
    return (await result.fetchAllChunks()).flatMap((chunk) => rowsOf(chunk, result) as Row[]);
  }

  /** The row of an aggregate. */
  async one<Row>(relation: Sql): Promise<Row> {
    return (await this.all<Row>(relation))[0] as Row;
  }

  async count(relation: Sql): Promise<number> {
    return (await this.one<{ rows: number }>(sql`SELECT count(*) AS rows FROM (${relation})`)).rows;
  }

  /** Writes a local Parquet file, and returns its number of rows. `more` are further options of COPY. */
  async writeParquet(relation: Sql, path: string, ...more: Sql[]): Promise<number> {
    const options = joined([sql`FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, USE_TMP_FILE false`, ...more]);
    return (await this.#connection.run(sql`COPY (${relation}) TO ${path} (${options})`.text)).rowsChanged;
  }

  /** From now on even small queries, on any connection, give their memory back at once. That slows large ones a little. */
  freeEagerly(): Promise<void> {
    return this.run(sql`SET allocator_bulk_deallocation_flush_threshold = '4MiB'`);
  }

  /** Makes the running statement fail. */
  interrupt(): void {
    this.#interrupted = true;
    this.#connection.interrupt();
  }

  close(): void {
    this.interrupt();
    this.#connection.closeSync();
  }
}

/** Integers of any width become numbers, and JSON is parsed: ask for a list or a struct through `to_json`. */
function rowsOf(chunk: DuckDBDataChunk, result: DuckDBResult): Record<string, unknown>[] {
  const names = result.columnNames();
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  const rows = Array.from({ length: chunk.rowCount }, (): Record<string, unknown> => ({ ...blank }));
  names.forEach((name, column) => {
    const isJson = result.columnType(column).alias === "JSON";
    const vector = chunk.getColumnVector(column);
    rows.forEach((row, index) => {
      const value = vector.getItem(index);
      if (value === null) return;
      row[name] = typeof value === "bigint" ? Number(value) : isJson ? JSON.parse(value as string) : value;
    });
  });
  return rows;
}
