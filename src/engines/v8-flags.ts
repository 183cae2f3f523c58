import { setFlagsFromString } from "node:v8";

const LONG_RUN_MS = 30_000;

/** These hold for the whole process, so the command and its tasks set them and the library does not. */
export function tuneEngine(): void {
  // A user's pattern that backtracks on some URL then finishes in linear time.
  setFlagsFromString("--enable-experimental-regexp-engine-on-excessive-backtracks");
  // Compiling and collecting on other threads are not free when a crawl keeps every core busy.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=250");
  setFlagsFromString("--no-parallel-scavenge");
  // A heap may by default grow fourfold between collections. That is cheap while it is small, and too much later on.
  setTimeout(() => setFlagsFromString("--heap-growing-percent=60"), LONG_RUN_MS).unref();
}
