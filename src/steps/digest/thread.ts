import { Worker } from "node:worker_threads";
import { codeOf } from "../../core/errors.js";
import type { Scope } from "../../core/scope.js";
import type { Queue } from "../../fetch/queue.js";
import { Arena } from "./arena.js";
import { blamed, type Suspect } from "./blame.js";
import type { Digest, DigestTask } from "./digester.js";
import type { Ready, WorkerData, WorkerMessage, WorkerSetup } from "./worker.js";

/** With a batch sent ahead, a thread never waits for the main one. */
const BATCHES_AHEAD = 3;
const BATCH = { tasks: 24, bytes: 1 << 20 };
const HEAP_MB = 1024;
const WATCH_MS = 250;

export interface Pending {
  readonly task: DigestTask;
  settle(digest: Digest): void;
  reject(error: unknown): void;
}

export interface Breakdown {
  readonly error: Error;
  /** The task that it was working on. */
  readonly culprit: Pending | undefined;
  readonly bystanders: readonly Pending[];
  /** It never got ready, so another would fail too. */
  readonly atStart: boolean;
}

/** The memory of one batch under way. */
const newSlot = () => ({
  input: new Arena(new SharedArrayBuffer(BATCH.bytes)),
  output: new SharedArrayBuffer(3 * BATCH.bytes),
});

/** A worker thread that digests answers in batches. */
export class DigestThread {
  readonly #worker: Worker;
  readonly #done = new Int32Array(new SharedArrayBuffer(4));
  readonly #running = new Int32Array(new SharedArrayBuffer(4));
  readonly #free = Array.from({ length: BATCHES_AHEAD }, newSlot);
  readonly #sent: { readonly slot: ReturnType<typeof newSlot>; readonly tasks: Pending[] }[] = [];
  #suspects: readonly Suspect[] = [];
  #answered = 0;
  #watchdog?: NodeJS.Timeout;
  #isEnded = false;

  constructor(
    setup: WorkerSetup,
    private readonly onRoom: () => void,
    private readonly onBreakdown: (breakdown: Breakdown) => void,
  ) {
    this.#worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData: { ...setup, done: this.#done, running: this.#running } satisfies WorkerData,
      // Those of a program that uses the library may be for its own entry point, such as --input-type.
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: 24 },
    });
    this.#worker.on("message", (message: Digest[] | Ready) => {
      if (this.#isEnded) return;
      if (Array.isArray(message)) return this.#receive(message);
      this.#suspects = message.suspects;
      this.#watch(setup.settings.parseTimeout);
    });
    this.#worker.on("error", (error) => {
      const isOutOfMemory = codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY";
      this.#breakDown(isOutOfMemory ? new Error(`needed more than ${HEAP_MB} MB`) : error, !isOutOfMemory);
    });
    this.#worker.on("exit", (code) => this.#breakDown(new Error(`the parser exited with code ${code}`)));
  }

  /** How many more batches it can take. */
  get room(): number {
    return this.#free.length;
  }

  get isIdle(): boolean {
    return this.#sent.length === 0;
  }

  get isReady(): boolean {
    return this.#watchdog !== undefined;
  }

  setScope(scope: Scope): void {
    this.#worker.postMessage({ scope } satisfies WorkerMessage);
  }

  /** Takes a batch from the queue. */
  feed(waiting: Queue<Pending>): void {
    const slot = this.#free.pop();
    if (!slot) return;
    const tasks: Pending[] = [];
    for (let bytes = 0; bytes < BATCH.bytes / 2 && tasks.length < BATCH.tasks; ) {
      const pending = waiting.shift();
      if (!pending) break;
      tasks.push(pending);
      bytes += pending.task.answered.response.body.length;
    }
    this.#sent.push({ slot, tasks });
    const batch = { tasks: tasks.map(({ task }) => withBodyIn(slot.input, task)), output: slot.output };
    this.#worker.postMessage(batch satisfies WorkerMessage);
  }

  async end(): Promise<void> {
    this.#isEnded = true;
    clearInterval(this.#watchdog);
    await this.#worker.terminate();
  }

  #receive(digests: readonly Digest[]): void {
    const batch = this.#sent.shift();
    if (!batch) return;
    this.#answered += digests.length;
    for (const [index, digest] of digests.entries()) batch.tasks[index]?.settle(digest);
    batch.slot.input.clear();
    this.#free.push(batch.slot);
    this.onRoom();
  }

  /** Counts ticks and not the clock, so that no page is blamed for a machine that slept. */
  #watch(timeout: number): void {
    let last = 0;
    let stalledMs = 0;
    this.#watchdog = setInterval(() => {
      const done = Atomics.load(this.#done, 0);
      stalledMs = done === last && !this.isIdle ? stalledMs + WATCH_MS : 0;
      last = done;
      if (stalledMs > timeout) this.#breakDown(new Error(`took more than ${timeout / 1000} s`));
    }, WATCH_MS);
  }

  #breakDown(cause: Error, wasUncaught = false): void {
    if (this.#isEnded) return;
    const error = blamed(cause, this.#suspects, this.#running, wasUncaught);
    void this.end();
    const bystanders = this.#sent.flatMap(({ tasks }) => tasks);
    const current = Math.min((Atomics.load(this.#done, 0) - this.#answered) | 0, bystanders.length - 1);
    const [culprit] = bystanders.splice(current, 1);
    this.onBreakdown({ error, culprit, bystanders, atStart: !this.isReady });
  }
}

function withBodyIn(arena: Arena, task: DigestTask): DigestTask {
  const { answered } = task;
  const { body } = answered.response;
  if (body.length > arena.room) return task;
  return { ...task, answered: { ...answered, response: { ...answered.response, body: arena.join([body]) } } };
}
