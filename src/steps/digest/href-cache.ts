import { isWeb, originOf } from "../../core/url.js";

/** Links that mean something else on each page of a folder. */
const FROM_PAGE = /^[\0- ]*(?:https?:)?[\0- ]*(?:\?|$)/i;
const UP = "../";
/** The folders around a longer base would take memory by the square of its length. */
const LONGEST_CLIMBED = 2048;

/** A string cut from a page keeps the whole page alive. */
export const detached = (text: string): string => Buffer.from(text).toString();

/**
 * Remembers what was made of relative links as they are written. Each is filed under the folder that it starts from, once its
 * leading `../` are climbed, so that the menus of a whole site are worked out once.
 */
export class HrefCache<Value extends object | null> {
  readonly #byFolder = new Map<string, Map<string, Value>>();

  clear(): void {
    this.#byFolder.clear();
  }

  /** `compute`, for the links of a page whose base is `base`. Pages of different `kind` share nothing. */
  forPage(base: string, kind: string, compute: (href: string) => Value): (href: string) => Value {
    const folders = foldersOf(base);
    const top = folders.length - 1;
    const shelves: Map<string, Value>[] = [];
    const own = new Map<string, Value>();

    return (href) => {
      let ups = 0;
      while (ups < top && href.startsWith(UP, ups * UP.length)) ups++;
      const level = href.startsWith("/") ? top : ups;
      // The `./` that is left keeps the rest a path, whatever it starts with.
      const key = ups === 0 ? href : href.slice(ups * UP.length - "./".length);
      shelves[level] ??= this.#shelfOf(kind + folders[level]);
      const shelf = shelves[level];
      let value = shelf.get(key);
      if (value === undefined) value = own.get(href);
      if (value !== undefined) return value;
      value = compute(href);
      if (FROM_PAGE.test(href)) own.set(href, value);
      else shelf.set(detached(key), value);
      return value;
    };
  }

  #shelfOf(folder: string): Map<string, Value> {
    const shelf = this.#byFolder.get(folder) ?? new Map<string, Value>();
    if (shelf.size === 0) this.#byFolder.set(detached(folder), shelf);
    return shelf;
  }
}

/** The folder of a URL and, on the web, those around it up to the root. */
function foldersOf(url: string): string[] {
  const query = url.search(/[?#]/);
  let end = url.lastIndexOf("/", query < 0 ? url.length : query);
  const folders = [url.slice(0, end + 1)];
  const root = isWeb(url) && end <= LONGEST_CLIMBED ? originOf(url).length : end;
  while (end > root) {
    end = url.lastIndexOf("/", end - 1);
    folders.push(url.slice(0, end + 1));
  }
  return folders;
}
