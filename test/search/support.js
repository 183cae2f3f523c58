import { openSearcher } from "../../dist/search/searcher.js";
import { IndexStore } from "../../dist/search/store.js";
import { scratch } from "../support/command.js";

export const urlOf = (name) => (name.includes("//") ? name : `http://example.org/${name}`);

/** A document at `name`, which is a URL or a path. */
export const page = (name, text, rest = {}) => ({
  url: urlOf(name),
  segment: "1",
  signature: "",
  title: "",
  description: "",
  headings: "",
  text,
  mainStart: 0,
  mainEnd: text.length,
  type: "text/html",
  language: "en",
  date: 0,
  fetchedAt: 0,
  noarchive: false,
  fields: {},
  ...rest,
});

export const standing = ({ url, segment, score = 1, inlinks = 1, anchors = [] }) => ({
  url,
  segment,
  score,
  inlinks,
  anchors,
});

export function open(t, dir) {
  const searcher = openSearcher(dir);
  t.after(() => searcher.close());
  return searcher;
}

/** A folder with an index of the pages, ranked by their own `score`, `inlinks` and `anchors`. */
export function indexed(t, pages) {
  const dir = scratch(t);
  const store = new IndexStore(dir);
  store.put(pages.map((page) => ({ ...page, text: Buffer.from(page.text) })));
  store.rank(JSON.stringify(pages.map(standing)));
  store.commit({ segments: [...new Set(pages.map(({ segment }) => segment))] });
  store.close();
  return dir;
}

export const searcherOf = (t, pages) => open(t, indexed(t, pages));

/** The last path parts of a query's hits, in order. */
export const names = (searcher, query, options) =>
  searcher.search(query, options).hits.map(({ url }) => url.split("/").at(-1));
