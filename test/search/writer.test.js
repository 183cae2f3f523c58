import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Database } from "../../dist/search/database.js";
import { mergeInto } from "../../dist/search/merge.js";
import { openSearcher } from "../../dist/search/searcher.js";
import { openIndexWriter } from "../../dist/search/writer.js";
import { scratch } from "../support/command.js";
import { indexed, names, open, page, searcherOf, standing, urlOf } from "./support.js";

function writerIn(t, dir) {
  const writer = openIndexWriter(dir);
  t.after(() => writer.close());
  return writer;
}

/** Runs a module in a process group of its own, with the search modules, `page` and `dir` in scope. */
function script(dir, code, shell = "") {
  const from = (path) => JSON.stringify(new URL(path, import.meta.url).href);
  const source = `
    import { openIndexWriter } from ${from("../../dist/search/writer.js")};
    import { openSearcher } from ${from("../../dist/search/searcher.js")};
    import { page } from ${from("./support.js")};
    const dir = ${JSON.stringify(dir)};
    ${code}`;
  const args = ["-c", `${shell}\nexec "$@"`, "sh", process.execPath, "--input-type=module", "-e", source];
  const child = spawn("sh", args, { detached: true });
  child.stderr.pipe(process.stderr, { end: false });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // The writer's process shares stderr, so `close` comes only once both have ended.
  return { child, ended: once(child, "close"), line: async () => (await lines.next()).value };
}

test("readers see each commit and nothing else, before any ranking", async (t) => {
  const dir = scratch(t);
  const writer = writerIn(t, dir);
  await writer.put([page("a", "heron")]);
  await writer.commit(["1"]);
  const searcher = open(t, dir);
  await writer.put([page("b", "herons"), page("a", "egret")]);
  assert.deepEqual(await writer.appliedSegments(), ["1"]);
  assert.deepEqual(names(searcher, "heron"), ["a"]);
  await writer.commit(["2"]);
  assert.deepEqual(names(searcher, "heron"), ["b"]);
  await writer.put([page("c", "heron")]);
  await writer.close();
  assert.deepEqual(names(searcher, "heron"), ["b"]);
});

test("an index that was kept in step equals a rebuild", async (t) => {
  const anchors = (text) => [{ text, count: 2 }];
  const others = Array.from({ length: 9 }, (_, i) => page(`other${i}`, "owl ".repeat(i + 1), { title: "Owl" }));
  const same = page("same", "heron and owl", { title: "Heron" });
  const dir = indexed(t, [
    ...others,
    same,
    page("gone", "heron old 鷺", { title: "Old", anchors: anchors("heron") }),
    page("changed", "old heron", { title: "Old heron", fields: { age: "old" } }),
    page("relinked", "heron heron", { anchors: anchors("old") }),
  ]);
  const now = [
    page("new", "a new heron", { segment: "2", anchors: anchors("heron"), inlinks: 2 }),
    page("relinked", "heron heron", { anchors: anchors("new heron"), inlinks: 5, score: 3 }),
    page("changed", "the new and grey heron", { segment: "2", title: "New" }),
    { ...same, segment: "2", date: 5 },
    ...others.toReversed(),
  ];
  const writer = writerIn(t, dir);
  await writer.put([page("changed", "old again", { segment: "2" }), now[2]]);
  const missing = await writer.rank(now.map(standing));
  assert.deepEqual(missing, [urlOf("new"), urlOf("same")]);
  await writer.put(now.filter(({ url }) => missing.includes(url)));
  assert.equal(await writer.sweep(), now.length);
  await writer.commit([]);
  const [kept, rebuilt] = [open(t, dir), searcherOf(t, now)];
  for (const query of ["heron", "new heron", "owl", "old", "鷺", "age:old", "lang:en"]) {
    assert.deepEqual(kept.search(query, { facets: true }), rebuilt.search(query, { facets: true }), query);
  }
  for (const { url } of now) assert.deepEqual(kept.document(url), rebuilt.document(url));
});

test("documents of any size arrive intact", async (t) => {
  const dir = scratch(t);
  const pages = [1, 90_000, 0, 90_000, 400_000, 5].map((size, i) => page(`p${i}`, `é${i} `.repeat(size)));
  const writer = writerIn(t, dir);
  await writer.put(pages);
  await writer.commit([]);
  const searcher = open(t, dir);
  for (const { url, text } of pages) assert.ok(searcher.document(url).text === text, url);
});

test("merging keeps each URL's latest copy, and nothing that was there before", async (t) => {
  const first = indexed(t, [
    page("a", "heron new", { fetchedAt: 2 }),
    page("b", "owl", { anchors: [{ text: "heron", count: 1 }] }),
  ]);
  const second = indexed(t, [page("a", "heron old", { fetchedAt: 1 }), page("c", "heron", { segment: "2" })]);
  const out = indexed(t, [page("stale", "heron")]);
  const merger = openIndexWriter(out);
  assert.equal(await mergeInto(merger, [first, second]).finally(() => merger.close()), 3);
  assert.deepEqual(names(open(t, out), "heron -old").sort(), ["a", "b", "c"]);
  assert.deepEqual(await writerIn(t, out).appliedSegments(), ["1", "2"]);
});

test("the writer outlives Ctrl-C but not its parent, and what was committed stays", async (t) => {
  const dir = scratch(t);
  const { child, line, ended } = script(
    dir,
    `const writer = openIndexWriter(dir);
     process.on("SIGINT", async () => {
       await writer.put([page("kept", "heron")]);
       await writer.commit(["1"]);
       await writer.put([page("lost", "heron")]);
       console.log(await writer.sweep());
     });
     console.log("ready");`,
  );
  await line();
  process.kill(-child.pid, "SIGINT");
  assert.equal(await line(), "0");
  child.kill("SIGKILL");
  await ended;
  assert.deepEqual(names(open(t, dir), "heron"), ["kept"]);
  assert.deepEqual(await writerIn(t, dir).appliedSegments(), ["1"]);
});

test("a failed write reaches the caller with its code, and commits nothing", async (t) => {
  const dir = indexed(t, [page("kept", "heron")]);
  const { line, ended } = script(
    dir,
    `const writer = openIndexWriter(dir);
     await writer.put([page("big", "heron ".repeat(400_000))]);
     await writer.commit(["2"]).catch((error) => console.log(error.code, error.message));
     await writer.close();`,
    "ulimit -f 1000",
  );
  assert.match(await line(), /^SQLITE_IOERR\w* Cannot write the index in /);
  await ended;
  assert.deepEqual(names(open(t, dir), "heron"), ["kept"]);
});

test("the index file alone can be searched in a read-only folder", async (t) => {
  const dir = scratch(t);
  copyFileSync(join(indexed(t, [page("a", "heron")]), "index.sqlite"), join(dir, "index.sqlite"));
  chmodSync(dir, 0o555);
  // Root may write anywhere, so the script gives that up once SQLite is loaded.
  const { line, ended } = script(
    dir,
    `openSearcher(${JSON.stringify(indexed(t, []))});
     if (process.getuid() === 0) process.setuid(65534);
     console.log(openSearcher(dir).search("heron").total);`,
  );
  await ended;
  chmodSync(dir, 0o755);
  assert.equal(await line(), "1");
  assert.deepEqual(readdirSync(dir), ["index.sqlite"]);
});

test("a missing, damaged or newer index is refused by name", async (t) => {
  const [missing, damaged, newer] = [scratch(t), scratch(t), indexed(t, [])];
  writeFileSync(join(damaged, "index.sqlite"), "not an index ".repeat(100));
  new Database(join(newer, "index.sqlite")).exec("PRAGMA user_version = 99");
  const refusal = (message) => ({ name: "UserError", message });
  assert.throws(() => openSearcher(missing), refusal(/no index in/));
  assert.throws(() => openSearcher(damaged), refusal(/is damaged/));
  assert.throws(() => openSearcher(newer), refusal(/has format 99/));
  await assert.rejects(writerIn(t, newer).appliedSegments(), refusal(/has format 99/));
});

test("a commit's basis holds until the index is changed", async (t) => {
  const writer = writerIn(t, scratch(t));
  const heron = page("a", "heron");
  for (const change of [() => writer.put([heron]), () => writer.rank([standing(heron)])]) {
    await writer.put([heron]);
    await writer.commit([], { basis: "one" });
    await writer.commit([], { isInterim: true });
    assert.deepEqual([await writer.sizeIfSettled("one"), await writer.sizeIfSettled("two")], [1, null]);
    await change();
    await writer.commit([], { isInterim: true });
    assert.equal(await writer.sizeIfSettled("one"), null);
  }
});
