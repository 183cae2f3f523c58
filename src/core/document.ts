import type { Fields, ParsedPage } from "./page.js";
import type { Metadata } from "./record.js";

/** A page as an index receives it. */
export interface IndexDocument {
  url: string;
  /** The segment that holds this copy of the page. */
  segment: string;
  signature: string;
  title: string;
  description: string;
  headings: string;
  text: string;
  /** The part of `text` that is the main content. */
  mainStart: number;
  mainEnd: number;
  /** The media type. */
  type: string;
  language: string | null;
  /** The page's own date, or else its Last-Modified, or else `fetchedAt`; epoch milliseconds. */
  date: number;
  fetchedAt: number;
  noarchive: boolean;
  fields: Fields;
}

/** A document with its text in UTF-8, which passes through to the index without being converted again. */
export type EncodedDocument = Omit<IndexDocument, "text"> & { text: Uint8Array };

export const dateOfPage = (own: number | null, lastModified: string | null, fetchedAt: number): number =>
  own ?? (Date.parse(lastModified ?? "") || fetchedAt);

/** A document with what else is known of its page, as plugins get it. */
export interface FullDocument extends IndexDocument {
  readonly meta: Readonly<ParsedPage["meta"]>;
  /** Of its record: what its seed line says, or what it has inherited. */
  readonly metadata: Metadata;
  /** The size of the body, in bytes. */
  readonly contentLength: number | null;
  /** The Last-Modified header. */
  readonly lastModified: string | null;
}

/** What the rest of the web says of a page. It is known only once the crawl's links are inverted. */
export interface Standing {
  readonly url: string;
  /** The segment that holds the page's current copy. */
  readonly segment: string;
  readonly score: number;
  /** The number of other pages that link here. */
  readonly inlinks: number;
  /** Distinct anchor texts, each with the number of pages that use it, the most used first. */
  readonly anchors: readonly { readonly text: string; readonly count: number }[];
}

export interface CommitOptions {
  /** It is not sent to remote storage. */
  readonly isInterim?: boolean;
  /** A digest of all that the index is now in step with. */
  readonly basis?: string;
}

/** Keeps an index in step with a crawl. Nothing shows to readers until `commit`. */
export interface IndexWriter {
  /** The segments named by earlier commits. */
  appliedSegments(): Promise<string[]>;
  /** Adds documents, or replaces those with the same URL. They are read before it returns. */
  put(documents: readonly (IndexDocument | EncodedDocument)[]): Promise<void>;
  /** Sets scores and anchors. Returns the URLs whose document is missing or from another segment: `put` these next. */
  rank(standings: readonly Standing[]): Promise<string[]>;
  /** Takes back the ranking of these, so that the sweep removes them. */
  unrank(urls: readonly string[]): Promise<void>;
  /** Some of the documents, from after this URL on, in its order. */
  copies(after: string): Promise<{ url: string; segment: string }[]>;
  /** Puts the documents of the index in this file, and ranks all that is ranked there. */
  absorb(file: string): Promise<void>;
  /** Removes each document that was not ranked since the writer opened or last swept. Returns how many stay. */
  sweep(): Promise<number>;
  /** The number of pages, if nothing has changed since a commit named this `basis`. */
  sizeIfSettled(basis: string): Promise<number | null>;
  /** Makes all changes durable, and adds `segments` to the applied ones. */
  commit(segments: readonly string[], options?: CommitOptions): Promise<void>;
  /** Drops what was not committed. */
  close(): Promise<void>;
}
