import assert from "node:assert/strict";
import { test } from "node:test";
import { verdict } from "../../dist/core/attempt.js";
import { newRecord } from "../../dist/core/record.js";
import { adaptiveSchedule, defaultSchedule } from "../../dist/core/schedule.js";
import { afterAttempt } from "../../dist/core/transition.js";
import { html, links, serve } from "../support/site.js";
import { crawler, pathOf, plain, redirect } from "./support.js";

const otter = (title, body = "", head = "") => html(title, `otter ${body}`, head);
const cutShort = (_request, response) => {
  response.writeHead(200, { "content-type": "text/html", "content-length": 2000 });
  response.write(html("Half"), () => response.destroy());
};

/** What each page turns into. */
const WITHDRAWN = {
  "/a%20b": { status: 404 },
  "/410": { status: 410 },
  "/noindex": otter("Hidden", "", "<meta name=robots content=noindex>"),
  "/moved": redirect("/new", 301),
  "/stub": html("Moved", "", '<meta http-equiv=refresh content="0; url=/new">'),
  "/soft": html("Page not found"),
  "/denied": otter("Denied"),
  "/excluded": otter("Excluded"),
};
const KEPT = {
  "/403": { status: 403 },
  "/500": { status: 500 },
  "/login": redirect("/new"),
  "/cut": cutShort,
};

test("a recrawl asks conditionally, and takes pages out only on evidence", async (t) => {
  const changing = Object.keys({ ...WITHDRAWN, ...KEPT });
  const home = { headers: { etag: '"1"' }, body: otter("Home", links("/child", "/dated", ...changing)) };
  const lastModified = "Mon, 06 May 2019 00:00:00 GMT";
  const site = await serve(t, {
    ...Object.fromEntries(changing.map((path) => [path, otter(path, `<a href=/leaf>from ${path}</a>`)])),
    "/": ({ headers }) => (headers["if-none-match"] === '"1"' ? { status: 304 } : home),
    "/dated": ({ headers }) =>
      headers["if-modified-since"] === lastModified
        ? { status: 304 }
        : { headers: { "last-modified": lastModified }, body: otter("Dated") },
    "/child": otter("Child", "heron <a href=/leaf>kingfisher</a>"),
    "/leaf": otter("Leaf"),
    "/new": otter("New"),
  });
  const nuthatch = crawler(t);
  await nuthatch.crawl(site.url());
  assert.deepEqual(await nuthatch.hits("kingfisher"), ["/child", "/leaf"]);

  Object.assign(site.routes, WITHDRAWN, KEPT, {
    "/child": otter("Child", "badger"),
    "/robots.txt": plain("User-agent: *\nDisallow: /denied"),
  });
  site.requests.length = 0;
  assert.match(await nuthatch.crawl(site.url()), /^Nothing is due for 30 days/);
  assert.deepEqual(site.requests, []);

  const summary = await nuthatch.crawl("-adddays", 31, "--exclude", "excluded", "--retries", 0);
  assert.match(summary, /3 unchanged/);
  assert.deepEqual(
    await nuthatch.hits("otter"),
    ["/", "/child", "/dated", "/leaf", "/new", ...Object.keys(KEPT)].sort(),
  );
  assert.deepEqual(await nuthatch.hits("heron OR kingfisher"), []);
  assert.deepEqual(await nuthatch.hits("badger"), ["/child"]);

  const { rows, at } = await nuthatch.records();
  assert.deepEqual([at("/").httpStatus, at("/dated").httpStatus, at("/cut").title], [304, 304, "/cut"]);
  for (const { url, dueAt } of rows) assert.ok(Date.parse(dueAt) > Date.now(), url);

  const inlinks = async (path) => {
    const { stdout } = await nuthatch.ok("readlinkdb", "crawl/linkdb", "-url", site.url(path));
    return [...stdout.matchAll(/fromUrl: (\S+)/g)].map(([, url]) => pathOf(url)).sort();
  };
  assert.deepEqual(await inlinks("/child"), ["/"]);
  assert.deepEqual(await inlinks("/leaf"), [...Object.keys(KEPT), "/excluded"].sort());
});

test("after years unchanged, gone or failing, the next fetch still lies in the future", () => {
  const DAY = 86_400;
  const adaptive = adaptiveSchedule({ increase: 0.4, decrease: 0.2, min: 60, max: 365 * DAY, sync: 0.3 });
  for (const schedule of [defaultSchedule, adaptive]) {
    for (const outcome of ["success", "notmodified", "gone", "retry", "redir_perm"]) {
      let record = newRecord("http://h.test/", 1e12, 30 * DAY);
      for (let run = 0; run < 100; run++) {
        const attempt = { ...verdict(outcome), fetchedAt: record.fetchTime, signature: "same", segment: null };
        record = afterAttempt(record, attempt, { schedule, maxInterval: 90 * DAY, maxRetries: 3 });
        assert.ok(record.fetchTime > attempt.fetchedAt, `${outcome}, run ${run}`);
      }
    }
  }
});

test("a recrawl leaves the links alone while nothing changes, and still sees a page that goes", async (t) => {
  const tagged =
    (body) =>
    ({ headers }) =>
      headers["if-none-match"] ? { status: 304 } : { headers: { etag: '"1"' }, body };
  const site = await serve(t, {
    "/": tagged(otter("Home", links("/child", "/leaf", "/missing"))),
    "/child": tagged(otter("Child", "<a href=/leaf>kingfisher</a>")),
    "/leaf": tagged(otter("Leaf")),
  });
  const nuthatch = crawler(t);
  const linkFiles = () => nuthatch.files().flatMap(({ path }) => (/linkdb.*parquet$/.test(path) ? path : []));
  await nuthatch.crawl(site.url());
  const first = linkFiles();
  assert.equal(first.length, 1);

  assert.match(await nuthatch.crawl("--refresh"), /3 unchanged.*3 pages searchable/s);
  assert.deepEqual(linkFiles(), first);
  assert.deepEqual(await nuthatch.hits("kingfisher"), ["/child", "/leaf"]);

  site.routes["/child"] = { status: 404 };
  await nuthatch.crawl("--refresh");
  assert.deepEqual(await nuthatch.hits("kingfisher"), []);
  assert.deepEqual(await nuthatch.hits("otter"), ["/", "/leaf"]);
});
