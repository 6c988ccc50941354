// A function of the ready classes reads in the report as it prints, in Chromium and Firefox.

import assert from "node:assert/strict";
import { press, testInBoth, textsOf } from "./browsers.js";
import { reportOnText, reportOnWasm } from "./programs.js";

/** @import { Page } from "puppeteer-core" */

const SUM = `function @"<b>größe"(%n: Int) -> Int {
  %two = add int(1), int(1)
  jump ^loop(int(0))
^loop(%i: Int):
  %next = add %i, %two
  %0 = less %next, %n
  branch %0, ^loop(%next), ^pick
^pick:
  switch %i, [Case(3, ^three), Case(-7, ^done(%n))], ^0
^three:
  jump ^done(%i)
^0:
  jump ^done(int(0))
^done(%result: Int):
  return %result
}
`;

/** @type {(page: Page) => Promise<string>} Without the margin, and the remarks on blocks. */
async function codeOf(page) {
  const lines = await page.$$eval(".line:not(.removed)", (all) => {
    return all.map((line) => {
      const [margin, text] = line.childNodes;
      return `${margin.textContent?.slice(1)}${text.textContent}\n`;
    });
  });
  return lines.join("");
}

let output = "";

/** @type {(passes: string, text: string) => () => string} */
function reportOn(passes, text) {
  return () => {
    const report = reportOnText(passes, text);
    output = report.output;
    return report.address;
  };
}

testInBoth("the code is the text, before and after a pass", reportOn("sccp", SUM), async (page) => {
  assert.equal(await codeOf(page), SUM);
  await press(page, "ArrowRight");
  assert.equal(await codeOf(page), output);
  assert.deepEqual(await textsOf(page, ".line.removed"), ["− %two = add int(1), int(1)"]);
  assert.deepEqual(await textsOf(page, ".line.changed"), ["~ %next = add %i, int(2)"]);
  await press(page, "n n");
  assert.match((await textsOf(page, "#details"))[0], /input y ?%two → int\(2\)/);
});

testInBoth("a name links to its line, and search finds it", reportOn("", SUM), async (page) => {
  const chosenLine = async () => (await textsOf(page, ".line.chosen .printed")).join();
  await page.locator("#lines a::-p-text(%result)").click();
  assert.equal(await chosenLine(), "^done(%result: Int):");
  assert.deepEqual(await textsOf(page, "#lines .use"), ["%result", "%result"]);

  for (const [query, line] of [
    ["%0", "%0 = less %next, %n"],
    ["%n", 'function @"<b>größe"(%n: Int) -> Int {'],
    ["^three", "^three:"],
    ["int(0)", "jump ^loop(int(0))"],
    ["add %i", "%next = add %i, %two"],
  ]) {
    await page.keyboard.type(`/${query}`);
    await press(page, "Escape");
    assert.equal(await chosenLine(), line);
  }
});

testInBoth("the drawing has the text's names and words", reportOn("", SUM), async (page) => {
  await press(page, "2");
  const exits = await page.$$eval(".exit", (labels) => {
    return labels.map((label) => `${label.textContent} ${label.getAttribute("data-to")}`);
  });
  assert.deepEqual(exits.sort(), [
    "Case(-7) ^done",
    "Case(3) ^three",
    "otherwise ^0",
    "otherwise ^pick",
    "then ^loop",
  ]);
  assert.ok((await textsOf(page, ".instruction text")).includes("%next = add %i, %two"));
});

const REGIONS = `function @f(%c: Bool, %n: Int) -> Int {
  %r = if %c : Int {
    %known = if bool(true) : Int { yield %n } { yield int(0) }
    %sum = add %known, %n
    yield %sum
  } {
    %other = if %c : Int { yield %n } { yield int(1) }
    yield %other
  }
  return %r
}
`;

testInBoth(
  "regions are indented, and hang from their block",
  reportOn("sccp", REGIONS),
  async (page) => {
    assert.equal(await codeOf(page), REGIONS);
    await press(page, "ArrowRight");
    assert.equal(await codeOf(page), output);
    assert.deepEqual(await textsOf(page, ".line.changed"), ["~ %sum = add %n, %n"]);
    await press(page, "2");
    assert.equal((await page.$$(".edge.flow")).length, 4);
    assert.ok((await textsOf(page, ".instruction text")).some((it) => it.includes("yield")));
  },
);

testInBoth(
  "a broken function of one block shows its faults",
  reportOn("", "function @f(%c: Bool) {\n %x = add %c, %c\n return }"),
  async (page) => {
    assert.match(output, /error: `x` is Bool/);
    assert.equal(await codeOf(page), output);
  },
);

testInBoth(
  "a small WebAssembly function reads as it prints",
  () => {
    const report = reportOnWasm(`(module (memory 1) (func (param i32) (result i32)
      (if (local.get 0) (then (i32.store (local.get 0) (i32.const 1))))
      (i32.add (i32.load offset=8 (local.get 0)) (i32.mul (i32.const 6) (i32.const 7)))))`);
    output = report.output;
    return report.address;
  },
  async (page) => {
    assert.match(await codeOf(page), /"i32.mul"/);
    await page.$$eval("[data-step]", (steps) => /** @type {HTMLElement} */ (steps.at(-1)).click());
    assert.equal((await codeOf(page)).trimEnd(), output.trimEnd());
  },
);
