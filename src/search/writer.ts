import { type ChildProcess, fork } from "node:child_process";
import { copyInto } from "../core/bytes.js";
import type { CommitOptions, EncodedDocument, IndexDocument, IndexWriter, Standing } from "../core/document.js";
import { UserError } from "../core/errors.js";
import type { IndexStore } from "./store.js";
import type { Failure, Method, Reply } from "./writer-process.js";

/** Documents travel in messages of about this many bytes, and `put` waits while too many are unanswered. */
const MESSAGE_SIZE = 250_000;
const MESSAGES_AHEAD = 16;
const DOCUMENT_OVERHEAD = 500;

const toError = ({ problem, remedy, code }: Failure): Error =>
  remedy ? new UserError(problem, remedy) : Object.assign(new Error(problem), { code });

/** Documents that wait to be sent. Their texts lie in one buffer, which each message uses anew. */
class Message {
  readonly #buffer = Buffer.allocUnsafe(8 * MESSAGE_SIZE);
  #documents: EncodedDocument[] = [];
  size = 0;

  add(document: IndexDocument | EncodedDocument): void {
    const text = this.#copy(document.text);
    this.#documents.push({ ...document, text });
    this.size += text.length + DOCUMENT_OVERHEAD;
  }

  /** Send them before adding more. */
  take(): EncodedDocument[] {
    this.size = 0;
    return this.#documents.splice(0);
  }

  #copy(text: string | Uint8Array): Uint8Array {
    const room = this.#buffer.subarray(this.size);
    if (3 * text.length > room.length) return Buffer.from(text);
    return typeof text === "string" ? room.subarray(0, room.write(text)) : copyInto(room, 0, text);
  }
}

class ProcessWriter implements IndexWriter {
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  readonly #waiting: Caller[] = [];
  readonly #puts: Promise<void>[] = [];
  readonly #message = new Message();
  #failure: Error | undefined;

  constructor(
    dir: string,
    private readonly publish?: () => Promise<void>,
  ) {
    // Its own process group keeps Ctrl-C from it: an interrupted crawl still indexes what it fetched.
    this.#child = fork(new URL("./writer-process.js", import.meta.url), [dir], {
      detached: true,
      serialization: "advanced",
      execArgv: ["--max-semi-space-size=4", "--single-threaded-gc"],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#child.on("message", (reply: Reply) => {
      if ("failure" in reply) this.#fail(toError(reply.failure));
      else this.#waiting.shift()?.resolve(reply.result);
    });
    this.#ended = new Promise<Error>((resolve) => {
      this.#child.on("error", resolve);
      this.#child.on("exit", (code, signal) =>
        resolve(new Error(`The process that writes the index in ${dir} has ended (${signal ?? `exit code ${code}`}).`)),
      );
    }).then((error) => this.#fail(error));
  }

  appliedSegments(): Promise<string[]> {
    return this.#call("appliedSegments");
  }

  async put(documents: readonly (IndexDocument | EncodedDocument)[]): Promise<void> {
    if (this.#failure) throw this.#failure;
    for (const document of documents) {
      this.#message.add(document);
      if (this.#message.size >= MESSAGE_SIZE) this.#flush();
    }
    await Promise.all(this.#puts.splice(0, this.#puts.length - MESSAGES_AHEAD));
  }

  rank(standings: readonly Standing[]): Promise<string[]> {
    return this.#call("rank", JSON.stringify(standings));
  }

  unrank(urls: readonly string[]): Promise<void> {
    return this.#call("unrank", JSON.stringify(urls));
  }

  copies(after: string): Promise<{ url: string; segment: string }[]> {
    return this.#call("copies", after);
  }

  absorb(file: string): Promise<void> {
    return this.#call("absorb", file);
  }

  sweep(): Promise<number> {
    return this.#call("sweep");
  }

  sizeIfSettled(basis: string): Promise<number | null> {
    return this.#call("sizeIfSettled", basis);
  }

  async commit(segments: readonly string[], { isInterim, basis }: CommitOptions = {}): Promise<void> {
    await this.#call("commit", { segments, basis });
    if (isInterim || !this.publish) return;
    await this.#call("checkpoint");
    await this.publish();
  }

  async close(): Promise<void> {
    // What was committed is safe, and the rest is being dropped, so a failure here loses nothing.
    await this.#call("close").catch(() => {});
    if (this.#child.connected) this.#child.disconnect();
    await this.#ended;
  }

  #flush(): void {
    const done = this.#call("put", this.#message.take());
    done.catch(() => {}); // If nobody waits for this one, the next call reports its failure.
    this.#puts.push(done);
  }

  #call<M extends Method>(method: M, argument?: Parameters<IndexStore[M]>[0]): Promise<ReturnType<IndexStore[M]>> {
    if (this.#message.size > 0) this.#flush();
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      // Sending fails only if the child has died, which its exit reports.
      this.#child.send({ method, argument }, () => {});
      this.#waiting.push({ resolve, reject });
    });
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }
}

interface Caller {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/**
 * Opens or creates the index in an existing folder, whose lock the caller holds. The work is done by a child process.
 * `put` may return before its documents are written; if that fails, so does every later call but `close`.
 * `publish` is called when the index's one file holds all of a commit.
 */
export const openIndexWriter = (dir: string, publish?: () => Promise<void>): IndexWriter =>
  new ProcessWriter(dir, publish);
