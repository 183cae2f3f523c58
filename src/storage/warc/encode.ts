import { createHash, hash, randomUUID } from "node:crypto";
import { crc32, gzipSync } from "node:zlib";
import type { FetchResponse, HeaderList } from "../../core/exchange.js";
import { originOf } from "../../core/url.js";
import { VERSION } from "../../core/version.js";
import { type Answered, requestUrlOf } from "../../core/visit.js";

/** The field of a response record that holds what else is needed to parse it again, as JSON. */
export const JOURNAL_FIELD = "Nuthatch-Fetch";

/** The stored body is whole and decoded, so these would describe it wrongly. */
const UNSTORED_HEADERS = new Set(["content-length", "content-encoding", "transfer-encoding"]);

const END_OF_RECORD = Buffer.from("\r\n\r\n");

export interface EncodedExchange {
  /** Two gzip members: the response record, then the request record. */
  readonly bytes: Uint8Array;
  readonly responseLength: number;
}

type Join = (parts: readonly Uint8Array[]) => Buffer;

export function encodeExchange(
  { visit, fetchedAt, responseMs, response }: Answered,
  join: Join = Buffer.concat,
): EncodedExchange {
  const url = requestUrlOf(visit);
  const id = recordId();
  const common = { "WARC-Date": new Date(fetchedAt).toISOString(), "WARC-Target-URI": url };
  const responseRecord = record(
    [responseHead(response), response.body],
    {
      "WARC-Type": "response",
      "WARC-Record-ID": id,
      ...common,
      ...(response.address !== null && { "WARC-IP-Address": response.address }),
      ...(response.truncated && { "WARC-Truncated": "length" }),
      "WARC-Payload-Digest": `sha1:${base32(hash("sha1", response.body, "buffer"))}`,
      "Content-Type": "application/http; msgtype=response",
      [JOURNAL_FIELD]: JSON.stringify({ visit, responseMs, reach: response.reach }),
    },
    join,
  );
  const target = url.slice(originOf(url).length);
  const requestRecord = record([head(`GET ${target} HTTP/1.1`, response.requestHeaders)], {
    "WARC-Type": "request",
    "WARC-Record-ID": recordId(),
    ...common,
    "WARC-Concurrent-To": id,
    "Content-Type": "application/http; msgtype=request",
  });
  const packed = gzipSync(responseRecord, { level: 1, chunkSize: 1024 + (responseRecord.length >> 1) });
  return { bytes: join([packed, ...storedGzip(requestRecord)]), responseLength: packed.length };
}

/** The record that opens a file. */
export function encodeWarcInfo(fileName: string): Uint8Array {
  const block = Buffer.from(`software: Nuthatch ${VERSION}\r\nformat: WARC File Format 1.1\r\n`);
  return gzipSync(
    record([block], {
      "WARC-Type": "warcinfo",
      "WARC-Record-ID": recordId(),
      "WARC-Date": new Date().toISOString(),
      "WARC-Filename": fileName,
      "Content-Type": "application/warc-fields",
    }),
  );
}

export const recordId = (): string => `<urn:uuid:${randomUUID()}>`;

/** One uncompressed record. */
export function record(
  block: readonly Uint8Array[],
  fields: Record<string, string>,
  join: Join = Buffer.concat,
): Buffer {
  const digest = createHash("sha1");
  let length = 0;
  for (const part of block) {
    digest.update(part);
    length += part.length;
  }
  let header = "WARC/1.1\r\n";
  for (const name in fields) header += `${name}: ${fields[name]}\r\n`;
  header += `WARC-Block-Digest: sha1:${base32(digest.digest())}\r\nContent-Length: ${length}\r\n\r\n`;
  return join([Buffer.from(header), ...block, END_OF_RECORD]);
}

function responseHead({ status, statusText, headers, body }: FetchResponse): Buffer {
  const stored = headers
    .filter(([name]) => !UNSTORED_HEADERS.has(name))
    // A cookie is a credential. That one was set is kept, since it tells a login round trip from a redirect loop.
    .map(([name, value]) => [name, name === "set-cookie" ? "" : value] as const);
  return head(`HTTP/1.1 ${status} ${statusText}`, [...stored, ["content-length", String(body.length)]]);
}

function head(firstLine: string, headers: HeaderList): Buffer {
  const lines = [firstLine, ...headers.map(([name, value]) => `${name}: ${value}`)];
  return Buffer.from(`${lines.map((line) => line.replace(/[\r\n]/g, " ")).join("\r\n")}\r\n\r\n`, "latin1");
}

/** Setting up a compressor costs more than a request's few hundred bytes are worth, so they go in as they are. */
function storedGzip(bytes: Buffer): Buffer[] {
  if (bytes.length > 0xffff) return [gzipSync(bytes)];
  const header = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff, 1, 0, 0, 0, 0]);
  header.writeUInt16LE(bytes.length, 11);
  header.writeUInt16LE(bytes.length ^ 0xffff, 13);
  const trailer = Buffer.allocUnsafe(8);
  trailer.writeUInt32LE(crc32(bytes), 0);
  trailer.writeUInt32LE(bytes.length, 4);
  return [header, bytes, trailer];
}

/** Web archives spell a SHA-1 in base 32; its 160 bits need no padding. */
function base32(digest: Buffer): string {
  let text = "";
  for (let bit = 0; bit < 160; bit += 5) {
    const pair = ((digest[bit >> 3] ?? 0) << 8) | (digest[(bit >> 3) + 1] ?? 0);
    text += "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[(pair >> (11 - (bit & 7))) & 31];
  }
  return text;
}
