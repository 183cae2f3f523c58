import { copyInto } from "../../core/bytes.js";

/**
 * Memory that two threads share and use again for each batch, so bytes cross between them without being cloned.
 * What does not fit gets memory of its own.
 */
export class Arena {
  readonly #memory: Buffer;
  #used = 0;

  constructor(memory: SharedArrayBuffer) {
    this.#memory = Buffer.from(memory);
  }

  get room(): number {
    return this.#memory.length - this.#used;
  }

  /** The parts as one run of bytes, good until `clear`. */
  join(parts: readonly Uint8Array[]): Buffer {
    const start = this.#used;
    if (parts.reduce((sum, part) => sum + part.length, 0) > this.room) return Buffer.concat(parts);
    for (const part of parts) this.#used += copyInto(this.#memory, this.#used, part).length;
    return this.#memory.subarray(start, this.#used);
  }

  /** The text in UTF-8, good until `clear`. */
  encode(text: string): Uint8Array {
    const start = this.#used;
    if (3 * text.length > this.room) return Buffer.from(text);
    this.#used += this.#memory.write(text, start);
    return this.#memory.subarray(start, this.#used);
  }

  clear(): void {
    this.#used = 0;
  }
}
