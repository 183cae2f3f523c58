import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBInstance } from "@duckdb/node-api";
import { thenClose } from "../core/errors.js";
import { Database, limitsFor, startDuckDb } from "./database.js";
import { absolute, isRemote, type Lease, pathIn, type Release } from "./files/files.js";
import { filesFor } from "./files/files-for.js";
import { Folder, type FolderKind } from "./folder.js";
import { type Spelling, Spool } from "./spool.js";
import { identifier, sql } from "./sql.js";
import type { Columns } from "./table.js";
import { noSuchFolder, refuseForeign } from "./wrong-folders.js";

const SCRATCH = ".scratch";

/** What all the workspaces of one command share. */
interface Commons {
  readonly memoryBytes: number;
  readonly claims: Map<string, { readonly folder: Folder<unknown>; readonly lease: Lease }>;
  /** Locks that are on their way out. */
  readonly releasing: Set<Promise<unknown>>;
  readonly store: string | null;
  readonly kept: Map<string, { close(): Promise<void> }>;
  duckDb?: Promise<DuckDBInstance>;
  scratch?: string;
  spools: number;
}

/**
 * The means to read and write stored folders: a database connection, scratch files, pins and locks. Each job has an
 * inner workspace, whose temporary tables and pins end with it. Locks last until the outermost one closes.
 */
export class Workspace {
  readonly #pins: Release[] = [];
  readonly #spools: Spool<unknown>[] = [];
  readonly #claimed = new Set<Folder<unknown>>();
  readonly #found: Folder<unknown>[] = [];
  #database?: Promise<Database>;

  private constructor(
    private readonly commons: Commons,
    private readonly isOutermost: boolean,
  ) {}

  static open(memoryBytes: number, store: string | null = null): Workspace {
    return new Workspace(
      { memoryBytes, store, claims: new Map(), releasing: new Set(), kept: new Map(), spools: 0 },
      true,
    );
  }

  /** The `store` setting. It may have the password that a crawl does not remember. */
  get store(): string | null {
    return this.commons.store;
  }

  /** A connection that lasts until the outermost workspace closes. */
  keep<Kept extends { close(): Promise<void> }>(key: string, open: () => Kept): Kept {
    const kept = this.commons.kept.get(key) ?? open();
    this.commons.kept.set(key, kept);
    return kept as Kept;
  }

  inner(): Workspace {
    return new Workspace(this.commons, false);
  }

  /** Runs `work` in an inner workspace. */
  async within<Result>(work: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    const workspace = this.inner();
    return thenClose(work(workspace), () => workspace.close());
  }

  database(): Promise<Database> {
    this.commons.duckDb ??= startDuckDb(this.commons.memoryBytes).then(async (instance) => {
      const setup = new Database(await instance.connect());
      await setup.run(sql`SET temp_directory = ${join(this.#scratch(), "spill")}`).finally(() => setup.close());
      return instance;
    });
    this.#database ??= this.commons.duckDb.then(async (instance) => new Database(await instance.connect()));
    return this.#database;
  }

  /** A path that is free, and whose file goes when the outermost workspace closes. */
  scratchFile(extension: string): string {
    return join(this.#scratch(), `${this.commons.spools++}.${extension}`);
  }

  /** Runs `work` while every workspace's queries have only this share of their memory or their threads. */
  async withShare<Result>(of: "memory_limit" | "threads", share: number, work: () => Promise<Result>): Promise<Result> {
    const db = await this.database();
    const limit = (part: number) =>
      db.run(sql`SET ${identifier(of)} = ${limitsFor(this.commons.memoryBytes, part)[of]}`);
    await limit(share);
    return thenClose(work(), () => limit(1));
  }

  spool<Row>(columns: Columns<Row>, spelling?: Spelling): Spool<Row> {
    const spool = new Spool(this.scratchFile("spool"), columns, spelling);
    this.#spools.push(spool as Spool<unknown>);
    return spool;
  }

  /** A snapshot, whose files stay until this workspace closes. Nothing if there is no such folder. */
  async find<State>(kind: FolderKind<State>, dir: string): Promise<Folder<State> | undefined> {
    if (kind.replacesFiles) this.#pins.push(filesFor(dir).pin(dir));
    const folder = await Folder.read(kind, dir);
    if (folder && isRemote(dir)) this.#found.push(folder as Folder<unknown>);
    return folder;
  }

  async read<State>(kind: FolderKind<State>, dir: string): Promise<Folder<State>> {
    const folder = await this.find(kind, dir);
    if (folder) return folder;
    await refuseForeign(kind, dir);
    throw await noSuchFolder(kind, dir);
  }

  /** Refuses a folder that `claim` would refuse as not ours, and changes nothing. */
  async vet<State>(kind: FolderKind<State>, dir: string): Promise<void> {
    if (!(await Folder.read(kind, dir))) await refuseForeign(kind, dir);
  }

  /** Becomes the folder's one writer, and makes it in the state `initial` if it is not there. */
  async claim<State>(kind: FolderKind<State>, dir: string, initial: Partial<State> = {}): Promise<Folder<State>> {
    const claim = this.commons.claims.get(absolute(dir)) ?? (await this.#lock(kind, dir, initial));
    this.#claimed.add(claim.folder);
    return claim.folder as Folder<State>;
  }

  holds(dir: string): boolean {
    return this.commons.claims.has(absolute(dir));
  }

  /** Lets go of a folder that will not be written again, as a long crawl must of each segment. */
  release(dir: string): void {
    const claim = this.commons.claims.get(absolute(dir));
    if (!claim) return;
    const { releasing } = this.commons;
    const released = Promise.allSettled([claim.lease.release(), claim.folder.unstage()]);
    releasing.add(released);
    void released.then(() => releasing.delete(released));
    this.#claimed.delete(claim.folder);
    this.commons.claims.delete(absolute(dir));
  }

  async close(): Promise<void> {
    (await this.#database?.catch(() => undefined))?.close();
    for (const spool of this.#spools) spool.discard();
    for (const unpin of this.#pins) unpin();
    await Promise.allSettled(this.#found.map((folder) => folder.unstage()));
    const { claims, duckDb, scratch } = this.commons;
    if (!this.isOutermost) {
      for (const folder of this.#claimed) await folder.sweep();
      return;
    }
    try {
      for (const kept of this.commons.kept.values()) await kept.close();
      (await duckDb?.catch(() => undefined))?.closeSync();
      if (scratch) rmSync(scratch, { recursive: true, force: true });
      for (const { folder } of claims.values()) await folder.sweep();
    } finally {
      for (const dir of [...claims.keys()]) this.release(dir);
      await Promise.all(this.commons.releasing);
    }
  }

  async #lock<State>(kind: FolderKind<State>, dir: string, initial: Partial<State>) {
    await this.vet(kind, dir);
    const files = filesFor(dir);
    const lease = await files.lock(dir);
    try {
      const existing = await Folder.read(kind, dir);
      const folder = existing ?? new Folder(kind, dir, kind.initial);
      if (!existing) await folder.commit(initial);
      // A writer's scratch files go on the crawl's own disk, where the next writer clears them after a kill.
      const scratch = await files.draft(pathIn(dir, SCRATCH));
      rmSync(scratch, { recursive: true, force: true });
      if (!this.commons.scratch) {
        mkdirSync(scratch);
        this.commons.scratch = scratch;
      }
      const claim = { folder: folder as Folder<unknown>, lease };
      this.commons.claims.set(absolute(dir), claim);
      return claim;
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  #scratch(): string {
    this.commons.scratch ??= mkdtempSync(join(tmpdir(), "nuthatch-"));
    return this.commons.scratch;
  }
}
