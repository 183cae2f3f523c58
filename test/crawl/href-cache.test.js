import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { HrefCache } from "../../dist/steps/digest/href-cache.js";

const textOf = (pieces, maxLength) => fc.array(fc.constantFrom(...pieces), { maxLength }).map((some) => some.join(""));

test("a remembered link leads where it would lead from its own page", () => {
  const base = fc
    .tuple(
      fc.constantFrom("http://a.example/", "https://b.example:8/", "file:///", "file:///C:/"),
      textOf(["x/", "y/", "/", "p", "?q=/r/"], 4),
    )
    .map(([root, path]) => new URL(root + path).href);
  const href = textOf(["../", "../", "./", "/", "..", "x/", "p", "?q", "http:", "c:", " ", "\\", "%2e%2e/"], 4);
  const pages = fc.array(fc.tuple(base, fc.array(href, { minLength: 30, maxLength: 60 })), {
    minLength: 20,
    maxLength: 30,
  });
  const holds = fc.property(pages, (pages) => {
    const cache = new HrefCache();
    for (const [base, hrefs] of pages) {
      const resolve = cache.forPage(base, "", (href) => URL.parse(href, base));
      for (const href of hrefs) assert.equal(resolve(href)?.href, URL.parse(href, base)?.href, `${href} on ${base}`);
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 60, endOnFailure: true });
});

test("a menu is worked out once for all the folders of a site", () => {
  const cache = new HrefCache();
  const computed = [];
  for (const [path, up] of [
    ["a/b/1.html", "../../"],
    ["c/2.html", "../"],
    ["d/e/f/3.html", "../../../"],
  ]) {
    const resolve = cache.forPage(`http://a.example/${path}`, "", (href) => ({ count: computed.push(href) }));
    for (const href of [`${up}index.html`, "/about"]) resolve(href);
  }
  assert.deepEqual(computed, ["../../index.html", "/about"]);
});
