import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { seedReader } from "../../dist/steps/seeds/seed-lines.js";
import { workspace } from "../support/command.js";

const [A, B] = ["https://example.org/a", "https://example.com/"];
const HUGE = "9".repeat(40);

/** The URL of each seed, and the complaint about each line that is not one. */
const read = (name, ...lines) => lines.map(seedReader(name)).flatMap((seed) => seed?.url?.href ?? seed ?? []);

for (const [form, name, lines, expected = [A, B]] of [
  ["comments and blank lines", "s.txt", ["# mine", "", ` ${A}  # the first`, "\t", `// ${A}`, `${B}\u00a0`]],
  ["bare hosts and upper case", "s.txt", ["HTTPS://EXAMPLE.ORG/a", "Example.com"]],
  ["quotes and bullets", "s.txt", [`- "${A}",`, `2. <${B}>`]],
  ["commas that belong to a URL", "s.txt", [`${A},b?x=1,2`], [`${A},b?x=1,2`]],
  ["a URL inside a query", "s.txt", [`${A}?to=,${B}`], [`${A}?to=,${B}`]],
  ["one column with a heading", "s.csv", ["URL", `"${A}"`, `${B},x`], [A, `${B},x`]],
  ["no heading", "s.csv", [`${A},first,,`, ",,,", `"Inc., Ltd.",${B}`]],
  ["a later column", "s.txt", ["#,Site,Start URL", `1,one.example,${A}`, `2,"two, 2",${B}`]],
  ["semicolons", "s.csv", ["sep=;", "name;url", `one;${A},b`, `two;example.com`], [`${A},b`, B]],
  ["a title", "s.csv", ["Our sites, 2024", "url,note", `${A},x`], ["is not a URL", A]],
  ["local hosts", "s.txt", ["localhost:8080/x", "10.0.0.1"], ["http://localhost:8080/x", "http://10.0.0.1/"]],
  ["numbers and words", "s.txt", ["3.14", "1.2.2024", "http://[bad", "hello"], Array(4).fill("is not a URL")],
  ["two URLs on a line", "s.txt", [`${A} ${B}`, `${A},${B}`], Array(2).fill("is not one URL alone")],
  ["another encoding", "s.txt", [`${A}\ufffd`], ["is not UTF-8 text"]],
  ["a score that is no number", "s.txt", [`${A}\tnutch.score=2,5`], ["has nutch.score=2,5, which is not a number"]],
  [
    "a score beyond any sum",
    "s.txt",
    [A, `${B}\tnutch.score=${HUGE}`],
    [A, `has nutch.score=${HUGE}, which is over 1e+30`],
  ],
]) {
  test(`a seed list with ${form}`, () => assert.deepEqual(read(name, ...lines), expected));
}

test("a seed's pairs are read whatever was typed for the tabs", () => {
  for (const between of ["\t", " \\t ", " ", ",", ";"]) {
    const { url, ...rest } = seedReader()(
      [A, "nutch.score=2.5", "nutch.fetchInterval.fixed=60", "team=a b"].join(between),
    );
    assert.deepEqual(
      [url.href, rest],
      [A, { score: 2.5, interval: 60, metadata: { team: "a b", fixedInterval: "60" } }],
    );
  }
});

test("inject reads files as Windows saves them, under rules saved likewise, and names the bad line", async (t) => {
  const { cwd, ok } = workspace(t);
  const utf16 = (...lines) => Buffer.from(`\ufeff${lines.join("\r\n")}`, "utf16le");
  for (const dir of ["urls", "conf"]) mkdirSync(join(cwd, dir));
  writeFileSync(join(cwd, "urls/one.txt"), utf16(A, "http://[bad", `${A}.old`));
  writeFileSync(join(cwd, "urls/two.CSV"), `\ufeffname,url\r"Com",${B}\r`);
  writeFileSync(join(cwd, "urls/one.txt~"), "https://backup.example/");
  writeFileSync(join(cwd, "conf/regex-urlfilter.txt"), utf16("-\\.old$  ", " -example", "+."));

  const { stdout, stderr } = await ok("inject", "crawl/crawldb", "urls", "--conf", "conf");
  assert.match(stdout, /rejected by filters: 2\n.*filtering: 2\n/);
  assert.match(stderr, /one\.txt, line 2: "http:\/\/\[bad" is not a URL/);
  assert.match(stderr, /one\.txt, line 3: .* is rejected .*regex-urlfilter\.txt, line 1/);
  assert.match(stderr, /starts with a space has no effect: .*regex-urlfilter\.txt, line 2/);
  assert.deepEqual((await ok("readdb", "crawl/crawldb", "-dump")).stdout.match(/^http\S+/gm), [B, A]);
});

test("inject keeps a seed's metadata as it was typed", async (t) => {
  const { cwd, ok } = workspace(t);
  const note = `"a" \\N, 'b';\\t\x01é`;
  writeFileSync(join(cwd, "seeds.txt"), `${A}\n${B}\tnutch.score=2.5\tnote=${note}\tnutch.fetchInterval=60\n`);
  await ok("inject", "crawl/crawldb", "seeds.txt");
  const { stdout } = await ok("sql", "SELECT url, score, intervalSeconds, metadata FROM urls ORDER BY url", "--json");
  assert.deepEqual(JSON.parse(stdout), [
    { url: B, score: 2.5, intervalSeconds: 60, metadata: { note } },
    { url: A, score: 1, intervalSeconds: 30 * 86_400, metadata: null },
  ]);
});
