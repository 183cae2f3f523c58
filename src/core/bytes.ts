/** Copies `source` into `target` at `at`. `set` and `copy` move shared memory a byte at a time, which `fill` does not. */
export function copyInto(target: Buffer, at: number, source: Uint8Array): Buffer {
  return target.subarray(at, at + source.length).fill(source);
}
