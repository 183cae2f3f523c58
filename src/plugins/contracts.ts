import type { FullDocument } from "../core/document.js";
import type { Fields, FieldValue, ParsedPage } from "../core/page.js";
import { MAX_SCORE } from "../core/scoring.js";
import { shown } from "../core/shown.js";
import type { HookName } from "./plugin.js";

/** What a hook may answer. Config files are not type-checked, and a wrong value must not reach a stored table. */
interface Contract {
  readonly isAsync?: boolean;
  /** Notes something of the hook's first argument, for `check` to compare with. */
  before?(subject: never): unknown;
  /** Returns the answer that counts, or throws. */
  check(answer: unknown, subject: never, earlier: unknown): unknown;
}

const answering =
  (expected: string, isFit: (answer: Record<string, unknown>) => boolean) =>
  (answer: unknown): unknown => {
    if (answer === undefined || isFit(answer as Record<string, unknown>)) return answer;
    throw new Error(`it returned ${shown(answer)}, and not ${expected} or nothing`);
  };

const isText = (value: unknown): value is string => typeof value === "string";
const isWithin = (value: unknown, most: number) => typeof value === "number" && value >= 0 && value <= most;

const rejecting = answering('{ reject: "why" }', ({ reject }) => isText(reject));
/** `isDraft && { reject }` gives false for nothing. */
const rejection = (answer: unknown) => rejecting(answer === false ? undefined : answer);
const text = answering("a string", isText);
const score = answering("a number from 0 to 1e30", (answer) => isWithin(answer, MAX_SCORE));
const timing = answering(
  "{ interval: seconds }",
  ({ interval, fetchTime = 0 }) => isWithin(interval, 2 ** 31 - 1) && isWithin(fetchTime, 8e15),
);

const tidyText = (text: string): string => text.toWellFormed().replaceAll("\0", "");

function fieldValue(name: string, value: unknown): FieldValue {
  if (isText(value)) return tidyText(value);
  if (typeof value === "boolean" || Number.isFinite(value)) return value as FieldValue;
  if (value instanceof Date) return value.toISOString();
  if (!Array.isArray(value)) throw new Error(`the field ${name} is ${shown(value)}: give text, a number or a list`);
  return value.flat().flatMap((item) => (item === undefined || item === null ? [] : String(fieldValue(name, item))));
}

function tidyFields(fields: Fields): Fields {
  const given = Object.entries(fields).filter(([, value]) => (value ?? null) !== null && !Number.isNaN(value));
  return Object.fromEntries(given.map(([name, value]) => [tidyText(name), fieldValue(name, value)]));
}

type Edited = ParsedPage | FullDocument;

const TEXTS = ["title", "text", "description", "headings", "type"] as const;
const stateOf = (page: Edited) => ({ ...page });

/** An arrow function may return the page or a part of it by the way, as `Object.assign(page.fields, more)` does. */
const isCopy = (answer: unknown, page: Edited): boolean =>
  kindOf(answer) === "object" &&
  ![page, ...Object.values(page)].includes(answer) &&
  Object.keys(answer as object).some((name) => name in page);

/** Holds a page or document that a hook has changed in place to the shape that it had. */
function checkEdits(page: Edited, earlier: unknown, answer: unknown): void {
  const was = earlier as Edited;
  if (isCopy(answer, page)) throw new Error('it returned changes, which must be made in place: page.title = "..."');
  if ((page.date as unknown) instanceof Date) page.date = Number(page.date);
  for (const [name, old] of Object.entries(was) as [keyof Edited, unknown][]) {
    const value = page[name];
    const nullable = NULLABLE[name];
    const kind = nullable ?? kindOf(old);
    if (value === old || (nullable && value === null) || kindOf(value) === kind) continue;
    throw new Error(`it set ${name} to ${shown(value)}, which is no ${kind}`);
  }
  for (const name of TEXTS) if (page[name] !== was[name]) page[name] = tidyText(page[name]);
  if (page.date !== null) page.date = Math.round(page.date);
  // The old bounds of the main content mean nothing in a new text.
  const keptBounds = page.mainStart === was.mainStart && page.mainEnd === was.mainEnd;
  if (keptBounds && !page.text.startsWith(was.text)) Object.assign(page, { mainStart: 0, mainEnd: page.text.length });
  page.fields = tidyFields(page.fields);
}

const NULLABLE: Readonly<Record<string, string>> = {
  ...{ charset: "string", language: "string", canonical: "string" },
  ...{ date: "number", refresh: "object" },
};

function kindOf(value: unknown): string {
  if (value === null || value instanceof Date || (typeof value === "number" && !(Math.abs(value) < 8e15)))
    return "unfit";
  return Array.isArray(value) ? "list" : typeof value;
}

function checkLinks(links: unknown): void {
  const odd = (links as Record<string, unknown>[]).find((link) => !isText(link?.href) || !isText(link.anchor));
  if (odd !== undefined) throw new Error(`it gave the link ${shown(odd)}, and not { href, anchor }`);
}

const parsed = answering(
  "{ text, title?, language?, date?, links?, fields? }",
  ({ text, title = "", language = "", date = 0 }) =>
    [text, title, language].every(isText) && Number.isSafeInteger(date),
);

export const CONTRACTS: Readonly<Record<HookName, Contract>> = {
  normalizeUrl: { check: answering("a URL", (answer) => isText(answer) || answer instanceof URL) },
  filterUrl: { check: rejection },
  fetch: { isAsync: true, check: answering("a Response", (answer) => answer instanceof Response) },
  parse: {
    isAsync: true,
    check(answer) {
      if (parsed(answer) === undefined) return undefined;
      const { links = [], fields = {} } = answer as Partial<ParsedPage>;
      checkLinks(links);
      return { ...(answer as object), fields: tidyFields(fields) };
    },
  },
  filterParse: {
    isAsync: true,
    before: stateOf,
    check(answer, page: ParsedPage, earlier) {
      if (isText((answer as { reject?: unknown } | undefined)?.reject))
        throw new Error("it cannot reject a page: set page.noindex = true, or use filterDocument");
      checkEdits(page, earlier, answer);
      checkLinks(page.links);
    },
  },
  filterLink: { check: rejection },
  scoreLink: { check: score },
  signature: { check: text },
  schedule: { check: timing },
  scorePage: { check: score },
  filterDocument: {
    isAsync: true,
    before: stateOf,
    check(answer, document: FullDocument, earlier) {
      checkEdits(document, earlier, answer);
      if (document.url !== (earlier as FullDocument).url) throw new Error("it changed the URL, which is the key");
      return answer === document ? undefined : rejection(answer);
    },
  },
  openWriter: {
    isAsync: true,
    check(answer) {
      if (typeof (answer as Record<string, unknown> | undefined)?.put === "function") return answer;
      throw new Error(`it returned ${shown(answer)}, and not { put(documents) { ... } }`);
    },
  },
  filterQuery: { check: text },
};
