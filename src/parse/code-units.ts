/** Only what a page has touched takes memory. */
const SHARED_UNITS = 1 << 23;

/**
 * Makes a source of arrays for UTF-16 code units, which V8 reads much faster than it does a string's. Pages of all but the
 * largest size get the same array, so its user must be done with one page before it starts on the next.
 */
export function unitsPool(): (length: number) => Uint16Array {
  const shared = new Uint16Array(SHARED_UNITS);
  return (length) => (length <= SHARED_UNITS ? shared : new Uint16Array(length));
}

const views = new WeakMap<Uint16Array, Buffer>();

function bytesOf(units: Uint16Array): Buffer {
  const known = views.get(units);
  if (known) return known;
  const view = Buffer.from(units.buffer);
  views.set(units, view);
  return view;
}

export function writeUnits(units: Uint16Array, text: string, at = 0): Uint16Array {
  bytesOf(units).write(text, at * 2, "utf16le");
  return units;
}

export const stringOf = (units: Uint16Array, start: number, end: number): string =>
  bytesOf(units).toString("utf16le", start * 2, end * 2);
