import { isIP } from "node:net";
import { UserError } from "../../core/errors.js";
import type { Metadata } from "../../core/record.js";
import { FIXED_INTERVAL } from "../../core/schedule.js";
import { MAX_SCORE } from "../../core/scoring.js";

export interface Seed {
  readonly url: URL;
  readonly score?: number;
  /** Seconds. */
  readonly interval?: number;
  readonly metadata?: Metadata;
}

/** Nothing for a line that holds no seed, such as a comment, and a string for what is wrong with one. */
export type SeedLine = Seed | string | undefined;

export const HAS_SCHEME = /^([a-z][a-z\d+.-]*:\/\/|file:)/i;
const BARE_HOST = /^(localhost|\[[\da-f:]+\]|[^\s/:@?#.,;|"]+(\.[^\s/:@?#.,;|"]+)+\.?|[\w-]+(?=:\d))(:\d+)?([/?#]|$)/i;
/** A line that starts with a URL and nothing else, as most do. */
const PLAIN_LINE = /^https?:\/\/[\w./~%:?=&+-]+(?:$|\t)/;
/** A URL parser would take `3.14` for an address. */
const NUMBER_OR_DATE = /^\d+(\.\d+){1,2}\.?$/;
/** Headings of a column of URLs, the likeliest first. */
const HEADINGS = [/^(\w+[ _-]?)?ur[il]s?$/i, /^(seed|link|address|(web ?)?site|domain|host|page|loc)(e?s)?$/i];
/** A tab, or what people type for one: Nutch's manual shows it as `\t`. */
const BEFORE_PAIR = /\t| +\\t +|[ ,;](?=nutch\.[\w.]+=)|[ ,;](?=[\w.-]+=)(?<=nutch\.[\w.]+=[\d.]+.)/i;

const [SCORE, INTERVAL, PINNED] = ["nutch.score", "nutch.fetchInterval", "nutch.fetchInterval.fixed"] as const;
/** Nutch's own keys are known in any case. Those of metadata stay as they are. */
const NUMBER_KEYS = new Map([SCORE, INTERVAL, PINNED].map((key) => [key.toLowerCase(), key]));

interface Table {
  readonly separator: string;
  /** That of the URLs, if a heading names it. */
  readonly column?: number;
}

/** Reads the lines of one seed list: `url[TAB key=value]...`, or the rows of a table that a spreadsheet has saved. */
export function seedReader(name = ""): (line: string) => SeedLine {
  const isCsv = /\.csv$/i.test(name);
  let table: Table | undefined;
  let hasSeeds = false;
  return (line) => {
    const plain = hasSeeds && !table && plainSeed(line);
    if (plain) return plain;
    if (/^[\s,;|"]*$/.test(line) || /^\s*(\/\/\s|"?#(?![\t;,]))/.test(line)) return undefined;
    const headed = hasSeeds ? undefined : tableHeadedBy(line);
    table = headed ?? table;
    if (headed) return undefined;
    const separator = table?.separator ?? (isCsv ? separatorIn(line) : "\t");
    const seed = seedOf(cellsOf(line, separator), table?.column);
    hasSeeds ||= typeof seed === "object";
    return seed;
  };
}

function plainSeed(line: string): SeedLine {
  if (!PLAIN_LINE.test(line)) return undefined;
  const tab = line.indexOf("\t");
  const url = URL.parse(tab < 0 ? line : line.slice(0, tab));
  if (!url) return undefined;
  return tab < 0 ? { url } : withPairs(url, line.slice(tab + 1).split(BEFORE_PAIR));
}

/** Reads one line on its own, such as a URL that was typed. */
export const parseSeed = (line: string): SeedLine => seedReader()(line);

/** The URL that a person means, who may have left out its scheme. */
export function typedUrl(typed: string): URL {
  const seed = parseSeed(typed);
  if (typeof seed === "object") return seed.url;
  throw new UserError(`"${typed}" is not a URL.`, "Give one such as https://example.org/.");
}

function tableHeadedBy(line: string): Table | undefined {
  const declared = /^"?sep=(.)"?\s*$/i.exec(line)?.[1];
  if (declared) return { separator: declared };
  const separator = ["\t", ...CELLS.keys()].find((mark) => line.includes(mark)) ?? "\t";
  const cells = cellsOf(line, separator).map(unwrapped);
  const columns = HEADINGS.map((heading) => cells.findIndex((cell) => heading.test(cell)));
  const column = columns.find((found) => found >= 0);
  return column === undefined || cells.some((cell) => urlOf(cell)) ? undefined : { separator, column };
}

/** In a URL, a semicolon comes before `name=`. */
const separatorIn = (line: string): string => /\t|,|;(?!\w+=)/.exec(line.replace(/"[^"]*"/g, ""))?.[0] ?? "\t";

/** Each matches a separator, and the cell after it. */
const CELLS = new Map(
  [...";,|"].map((mark) => [mark, new RegExp(`[${mark}]( *"(?:[^"]|"")*" *(?![^${mark}])|[^${mark}]*)`, "g")]),
);

function cellsOf(line: string, separator: string): string[] {
  const cells = CELLS.get(separator);
  if (!cells) return line.split(BEFORE_PAIR);
  return [...`${separator}${line}`.matchAll(cells)].map(([, text = ""]) => text);
}

/** Without the quotes, bullet, padding or remark that may stand around a URL. */
function unwrapped(cell: string): string {
  const text = cell
    .replace(/[\u200b\u200e\u200f]/g, "")
    .trim()
    .replace(/^([-*•]|\d+[.)])\s+/, "");
  const [, quoted, bracketed] = /^(?:"((?:[^"]|"")*)"|['<“‘]([^'>”’]*)['>”’])\s*(?:[,;#]|$)/.exec(text) ?? [];
  const end = text.search(/\s#|(?<![,;])[,;]+$/);
  return (quoted?.replaceAll('""', '"') ?? bracketed ?? (end < 0 ? text : text.slice(0, end))).trim();
}

function seedOf(cells: readonly string[], named: number | undefined): SeedLine {
  const column = named ?? (cells.length === 1 ? 0 : columnOfUrl(cells.map(unwrapped)));
  const written = unwrapped(cells[column] ?? "");
  if (/[\0\ufffd]/.test(written)) return "is not UTF-8 text";
  if (/[\s,;]\s*https?:\/\//i.test(written.replace(/\?\S*/, ""))) return "is not one URL alone";
  const url = urlOf(written);
  if (!url) return "is not a URL";
  return cells.length === 1 ? { url } : withPairs(url, cells.toSpliced(column, 1));
}

function columnOfUrl(cells: readonly string[]): number {
  const first = cells.findIndex((cell) => cell !== "");
  const withScheme = urlOf(cells[first] ?? "") ? first : cells.findIndex((cell) => HAS_SCHEME.test(cell));
  return withScheme >= 0
    ? withScheme
    : Math.max(
        cells.findIndex((cell) => urlOf(cell)),
        0,
      );
}

function withPairs(url: URL, cells: readonly string[]): SeedLine {
  const numbers: Record<string, number> = {};
  const metadata: [string, string][] = [];
  for (const cell of cells) {
    const pair = /^([^=]+)=(.*)$/s.exec(cell.trim().replace(/^"(.*)"$/, "$1"));
    if (!pair?.[1] || HAS_SCHEME.test(pair[1])) continue;
    const [written, value] = [pair[1].trim(), pair[2]?.trim() ?? ""];
    const key = NUMBER_KEYS.get(written.toLowerCase());
    if (key === undefined) metadata.push([written, value]);
    else if (!/^\d*\.?\d+(e-?\d)?$/i.test(value)) return `has ${key}=${value}, which is not a number`;
    else if (key === SCORE && Number(value) > MAX_SCORE) return `has ${key}=${value}, which is over ${MAX_SCORE}`;
    else numbers[key] = Number(value);
    if (key === PINNED) metadata.push([FIXED_INTERVAL, value]);
  }
  const seconds = numbers[PINNED] ?? numbers[INTERVAL];
  return {
    url,
    score: numbers[SCORE],
    interval: seconds === undefined ? undefined : Math.min(Math.round(seconds), 2 ** 31 - 1),
    metadata: metadata.length > 0 ? Object.fromEntries(metadata) : undefined,
  };
}

function urlOf(written: string): URL | null {
  if (HAS_SCHEME.test(written)) return URL.parse(written);
  const url = BARE_HOST.test(written) && !NUMBER_OR_DATE.test(written) ? URL.parse(`http://${written}`) : null;
  if (!url) return null;
  // A bare public name means https, as in a browser. An address, a local name or another port seldom has a certificate.
  const isLocal = isIP(url.hostname) !== 0 || !url.hostname.includes(".") || url.hostname.endsWith(".localhost");
  return url.port === "443" || (!isLocal && !/^[^/?]*:\d/.test(written)) ? URL.parse(`https://${written}`) : url;
}
