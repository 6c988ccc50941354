// What a reader relies on to find their way in the report, in both Chromium and Firefox.
/* global document, getComputedStyle, history, addEventListener */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { boxesOf, isInSight, press, testInBoth, textsOf } from "./browsers.js";
import { graphXml, groupXml, interpreterLoop, OURS } from "./ir.js";
import { reportOnDump, reportOnExample, reportOnWasm } from "./programs.js";

/** @import { Page } from "puppeteer-core" */

/** @param {Page} page */
async function chosen(page) {
  return (await textsOf(page, "#details h2"))[0];
}

/** @type {(page: Page, query: string) => Promise<void>} */
async function search(page, query) {
  await page.keyboard.type(`/${query}`);
  await press(page, "Escape");
}

/** @param {Page} page */
function goBack(page) {
  return page.evaluate(() => {
    const arrived = new Promise((resolve) => addEventListener("popstate", () => resolve(null)));
    history.back();
    return arrived;
  });
}

/** @type {(page: Page) => Promise<Record<string, string>>} By the block that each leads to. */
async function exits(page) {
  const pairs = await page.$$eval(".exit", (labels) => {
    return labels.map((label) => [label.getAttribute("data-to"), label.textContent]);
  });
  return Object.fromEntries(pairs);
}

/** @type {(count: number, lineOf: (number: number) => string) => string} */
function lines(count, lineOf) {
  return [...Array(count).keys()].map(lineOf).join("\n");
}

/** @type {(...graphs: string[]) => string} Of one's own graphs, named `Phase 0` and so on. */
function reportOnPhases(...graphs) {
  const phases = graphs.map((graph, at) => graphXml(`Phase ${at}`, graph, OURS));
  return reportOnDump(groupXml("f", ...phases));
}

testInBoth(
  "every view shows the chosen node",
  () => `${reportOnDump(interpreterLoop(2, 1, false))}#node=23`,
  async (page) => {
    const shapes = [".line.chosen", ".node.chosen", ".block.chosen", ".node.chosen"];
    for (const [at, shape] of shapes.entries()) {
      await press(page, String(at + 1));
      assert.ok(await isInSight(page, shape, "main"), shape);
    }
  },
);

/** Both arms lead straight to the region. Only the phi's value from `AddI` needs its arm. */
function c2Diamond(/** @type {string} */ regionInputs, blocks = "") {
  const nodes = `
    0 Root is_block_start is_block_proj : 0 10
    1 Start is_block_start : 1 0
    2 Parm con=0 category=control : 1
    3 Parm con=5 : 1
    4 If category=control : 2 3
    5 IfTrue con=1 is_block_proj : 4
    6 IfFalse con=0 is_block_proj : 4
    7 Region is_block_start : 7 ${regionInputs}
    8 Phi : 7 9 3
    9 AddI : _ 3 3
    10 Return : 7 8`;
  return graphXml("g", nodes, blocks);
}

testInBoth(
  "each arm of a C2 branch is labelled by its own projection",
  () => reportOnDump(groupXml("f", c2Diamond("5 6"), c2Diamond("6 5"))),
  async (page) => {
    for (const expected of ["IfTrue", "IfFalse"]) {
      await search(page, "AddI");
      const [armWithAdd] = await textsOf(page, "#details p a");
      const labels = await exits(page);
      assert.equal(labels[armWithAdd], expected);
      assert.deepEqual(Object.values(labels).sort(), ["IfFalse", "IfTrue"]);
      await press(page, "ArrowRight");
    }
  },
);

testInBoth(
  "arms that a file's blocks do not tell apart get no label",
  () => {
    /** @type {(name: number, successors: number[], nodes: number[]) => string} */
    const block = (name, successors, nodes) => `<block name="${name}">
      <successors>${successors.map((next) => `<successor name="${next}"/>`).join("")}</successors>
      <nodes>${nodes.map((id) => `<node id="${id}"/>`).join("")}</nodes></block>`;
    const arms = block(1, [3], [9]) + block(2, [3], []);
    const blocks = block(0, [1, 2], [0, 1, 2, 3, 4, 5, 6]) + arms + block(3, [], [7, 8, 10]);
    return reportOnDump(c2Diamond("5 6", `<controlFlow>${blocks}</controlFlow>`));
  },
  async (page) => {
    assert.equal((await page.$$(".edge.flow")).length, 4);
    assert.deepEqual(await exits(page), {});
  },
);

testInBoth(
  "each search is one new place in the history",
  () => reportOnPhases(...Array(3).fill("8 Phi\n13 Add\n14 Mul")),
  async (page) => {
    await search(page, "13");
    await press(page, "ArrowRight ArrowRight");
    await search(page, "phi");
    await search(page, "mul");
    for (const expected of ["8 Phi", "13 Add"]) {
      await goBack(page);
      assert.equal(await chosen(page), expected);
      assert.match((await textsOf(page, "[aria-current]"))[0], /^Phase 2/);
    }
  },
);

testInBoth(
  "the code opens at the node that was chosen in a drawing, under its block's name",
  () => `${reportOnDump(interpreterLoop(10, 5, false))}#view=graph`,
  async (page) => {
    await search(page, "2003");
    await press(page, "1");
    assert.ok(await isInSight(page, ".line.chosen", "#code"));
    await press(page, "2");
    await search(page, "1003");
    await press(page, "1");
    assert.ok(await isInSight(page, ".line.chosen", "#code"));

    // Each block has eight lines, after the function's own.
    await page.$eval("#code", (panel) => (panel.scrollTop = 20 * (1 + 8 * 9 + 3)));
    await page.waitForSelector('.pinned[data-block="B200"]');
    assert.ok(await isInSight(page, ".pinned", "#code"));
  },
);

testInBoth(
  "search finds shown names, the exact first, and points to another phase",
  () => {
    const nodes = "1 AddP\n2 Const value=100\n33 Const value=10\n34 Add";
    return reportOnPhases(nodes, nodes, `${nodes}\n35 Shift`);
  },
  async (page) => {
    for (const [query, expected] of [
      ["33 Const 10", "33 Const 10"],
      ["add", "34 Add"],
      ["const  10", "33 Const 10"],
      ["2‹Const 100›", "2 Const 100"],
      ["10", "33 Const 10"],
      ["addle", "33 Const 10"],
    ]) {
      await search(page, query);
      assert.equal(await chosen(page), expected, query);
    }
    assert.deepEqual(await textsOf(page, "#matches"), ["0 found"]);

    await page.keyboard.type("/shift");
    assert.deepEqual(await textsOf(page, "#matches"), [
      "0 found here; there is a match in Phase 2",
    ]);
    await press(page, "Enter");
    assert.equal(await chosen(page), "35 Shift");
    await goBack(page);
    await page.click("#matches a");
    await page.waitForSelector('.node.chosen[data-node="35"]');
  },
);

testInBoth(
  "a WebAssembly branch's arrows say which way is which",
  () => {
    const branch = "(if (local.get 0) (then (i32.store (local.get 0) (local.get 0))))";
    return reportOnWasm(`(module (memory 1) (func (param i32) ${branch}))`).address;
  },
  async (page) => {
    await search(page, "i32.store");
    const [withStore] = await textsOf(page, "#details p a");
    for (const view of ["2", "3"]) {
      await press(page, view);
      const labels = await exits(page);
      assert.equal(labels[withStore], "then");
      assert.deepEqual(Object.values(labels).sort(), ["otherwise", "then"]);
    }
  },
);

testInBoth(
  "other branches' arrows say their field, their data or their position",
  () => {
    const graphs = [
      "Branch : then.block>2 otherwise.block>3",
      "Switch cases=CASES : cases[0].block>2 cases[1].block>3",
      "Switch : targets[0].block>2 targets[1].block>3 targets[2].block>2",
    ].map((branch) => graphXml("g", `1 Block : code[0]+4\n2 Block\n3 Block\n4 ${branch}`, OURS));
    const cases = '[Case(key: "a, %1)", block: %2, args: []), Default(block: %3, args: [%4])]';
    return `${reportOnDump(groupXml("f", ...graphs).replace("CASES", cases))}#view=blocks`;
  },
  async (page) => {
    for (const expected of [
      { B2: "then", B3: "otherwise" },
      { B2: 'key: "a, %1)"', B3: "Default" },
      { B2: "#0, #2", B3: "#1" },
    ]) {
      assert.deepEqual(await exits(page), expected);
      await press(page, "ArrowRight");
    }
  },
);

/** A chain of 40 blocks, of which one far down has a store that goes with the second phase. */
function reportOnDeadStore() {
  /** @param {boolean} hasStore */
  const graph = (hasStore) => {
    const blocks = lines(40, (number) => {
      const id = 10 * (number + 1);
      const next = number === 30 && hasStore ? 1000 : id + 1;
      const begin = `${id} Begin category=begin : next>${next}`;
      return `${begin}\n${id + 1} Call category=fixed : ${number < 39 ? `next>${id + 10}` : ""}`;
    });
    const store = hasStore ? "\n1000 Store category=fixed : next>311" : "";
    return graphXml("g", `0 Start category=begin : next>10\n${blocks}${store}`);
  };
  return reportOnDump(groupXml("f", graph(true), graph(false), graph(false)));
}

testInBoth(
  "a removed node stays in the drawing for its phase, and the view stays after it",
  () => `${reportOnDeadStore()}#node=1000`,
  async (page) => {
    await press(page, "ArrowRight");
    assert.deepEqual(await textsOf(page, ".node.removed.chosen text"), ["1000 Store", "−"]);
    assert.ok(await isInSight(page, ".node.removed", "#drawing"));
    const neighbour = '.node[data-node="311"]';
    assert.ok(await isInSight(page, neighbour, "#drawing"));

    await press(page, "ArrowRight");
    assert.equal(await page.$(".node.removed"), null);
    assert.ok(await isInSight(page, neighbour, "#drawing"));

    await press(page, "ArrowLeft 3");
    assert.ok((await textsOf(page, ".summary")).includes("2 nodes ~1 −1"));
    assert.ok(await isInSight(page, ".block.chosen", "#drawing"));
  },
);

testInBoth(
  "a tall block keeps its name in sight, and long ids over a phi stay apart",
  () => {
    const chain = lines(60, (at) => `${100 + at} Call category=fixed : next>${101 + at}`);
    const values = lines(4, (at) => `${1234560 + at} Const category=floating`);
    const inputs = lines(4, (at) => `values[${at}]=${1234560 + at}`).replaceAll("\n", " ");
    const nodes = `
      0 Start category=begin : ${inputs} next>1
      1 Begin category=begin : next>100
      ${chain}
      160 Return category=controlSink : result=2
      2 Phi category=floating : ${inputs}
      ${values}`;
    return `${reportOnDump(graphXml("g", nodes))}#node=2`;
  },
  async (page) => {
    assert.deepEqual(await textsOf(page, ".pin"), ["B1"]);
    assert.ok(await isInSight(page, ".pin text", "#drawing"));

    const ports = await boxesOf(page, '.port[data-node^="123456"]');
    assert.equal(ports.length, 4);
    for (const [at, port] of ports.slice(1).entries()) {
      assert.ok(port.x - (ports[at].x + ports[at].width) >= 4);
    }
    await press(page, "f");
    assert.deepEqual(await textsOf(page, ".pin"), []);
  },
);

testInBoth(
  "a long list can be read to its end",
  () => `${reportOnPhases(`0 Const\n${lines(450, (at) => `${at + 1} User : 0`)}`)}#node=0`,
  async (page) => {
    for (const expected of ["Show 200 of 250 more", "Show 50 more"]) {
      assert.deepEqual(await textsOf(page, ".more"), [expected]);
      await page.click(".more");
    }
    const uses = await textsOf(page, '[data-key="u"] a');
    assert.deepEqual([uses.length, uses.at(-1)], [450, "450 User"]);
    assert.equal(await page.$(".more"), null);
  },
);

testInBoth(
  "the ids in a change are links, and other numbers are not",
  () => {
    /** @param {number} id */
    const add = (id) => `3 Add scale=${id} cases=[Value(%${id})] : x=${id} cases[0].0=${id}`;
    return `${reportOnPhases(`1 Old\n2 New\n${add(1)}`, `2 New\n${add(2)}`)}#phase=1&node=3`;
  },
  async (page) => {
    const links = "#details section:first-of-type a";
    assert.deepEqual(await textsOf(page, links), ["%1", "%2", "1", "2", "1", "2"]);
    await page.click(links);
    assert.equal(await chosen(page), "1 Old");
  },
);

testInBoth(
  "the theme outlasts a reload",
  () => reportOnPhases("1 A"),
  async (page) => {
    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const atFirst = await ground();
    await page.click("#theme");
    const switched = await ground();
    assert.notEqual(switched, atFirst);
    await page.reload();
    assert.equal(await ground(), switched);
  },
);

testInBoth(
  "the phase that took longest by itself is marked",
  () => {
    const address = reportOnExample();
    const page = readFileSync(new URL(address), "utf8");
    let count = 0;
    const fixedTime = () => `"selfTime":${++count === 2 ? 9 : 1}`;
    writeFileSync(new URL(address), page.replace(/"selfTime":[^,}]+/g, fixedTime));
    return address;
  },
  async (page) => {
    const timed = (await textsOf(page, ".step")).filter((text) => text.includes(" ms"));
    assert.deepEqual(await textsOf(page, ".step:has(.slowest)"), [timed[1]]);
  },
);
