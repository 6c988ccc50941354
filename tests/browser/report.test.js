// Drives the HTML report in headless Chromium.
/* global getComputedStyle */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { boxOf, contains, press, textsOf, withPage } from "./harness.js";
import { BLOCK_STRIDE, graphXml, groupXml, interpreterLoop, OURS } from "./ir.js";
import { folder, reportOnDump, reportOnExample, reportOnWasm } from "./programs.js";

/** @import { Page } from "playwright-core" */

/** As Graal has it after `convert` to XML. The second graph folds `13 Negate` away. */
const LOOP = `
  0 Start category=begin : next>1
  1 End category=end
  2 LoopBegin category=merge : ends[0]=1 next>3
  3 If category=controlSplit : condition=8 trueSuccessor>4 falseSuccessor>6
  4 Begin category=begin : next>5
  5 LoopEnd category=end : loopBegin=2/Association
  6 LoopExit category=begin : next>12
  12 New category=fixed class=jdk.graal.NewInstanceNode stamp=java.util.Random : next>7
  7 Return category=controlSink : result=11 lastLocationAccess=12/Memory guard=6/Guard
  8 Phi category=phi : merge=2/Association values[0]=9 values[1]=10
  9 Constant category=floating
  10 Add category=floating : x=8 y=9
  11 ${"Long".repeat(30)}Tail category=floating : x=8`;
const UNFOLDED = `${LOOP.replace("x=8 y=9", "x=13 y=9")}\n13 Negate category=floating : x=8`;
const LOOP_DUMP = groupXml("loop", graphXml("Parsed", UNFOLDED), graphXml("Folded", LOOP));

/** @type {(page: Page) => Promise<string>} */
function chosen(page) {
  return page.innerText("#details h2");
}

/** @type {(page: Page) => Promise<string>} */
function currentStep(page) {
  return page.innerText("[aria-current]");
}

test("the address keeps the phase, node, search and view, and going back works", async () => {
  await withPage(reportOnDump(LOOP_DUMP), async (page) => {
    await page.keyboard.type("/add");
    await press(page, "Escape ArrowRight 3");
    assert.equal(new URL(page.url()).hash, "#phase=1&node=10&search=add&view=blocks");
    await page.reload();
    assert.equal(await chosen(page), "10 Add");
    assert.equal(await page.inputValue("#search"), "add");
    assert.equal(await page.innerText("[aria-pressed=true]"), "Blocks");
    assert.match(await currentStep(page), /^Folded/);

    await page.goBack();
    await page.goBack();
    assert.match(await currentStep(page), /^Parsed/);
    assert.equal(await chosen(page), "10 Add");
    await page.goBack();
    assert.equal(await page.inputValue("#search"), "");
  });
});

test("an address that names nothing opens the report at its start", async () => {
  const address = `${reportOnDump(LOOP_DUMP)}#phase=9&node=x&view=%zz&block=B99`;
  await withPage(address, async (page) => assert.equal(await chosen(page), "Parsed"));
  await withPage(reportOnDump("<graphDocument/>"), async (page) => {
    await press(page, "ArrowRight j 1 2 3 4 f");
    assert.equal(await chosen(page), "This report has no graphs.");
  });
});

test("stepping keeps the zoom, and the chosen node where it is", async () => {
  await withPage(`${reportOnDump(LOOP_DUMP)}#node=10`, async (page) => {
    const shape = '.node[data-node="10"] rect';
    const atFirst = await boxOf(page, shape);
    await press(page, "+ +");
    const zoomed = await boxOf(page, shape);
    assert.ok(zoomed.width > 1.5 * atFirst.width);
    await press(page, "ArrowRight");
    const stepped = await boxOf(page, shape);
    for (const key of /** @type {const} */ (["x", "y", "width"])) {
      assert.ok(Math.abs(stepped[key] - zoomed[key]) < 1, key);
    }
  });
});

test("the mouse chooses, zooms and pans", async () => {
  await withPage(reportOnDump(LOOP_DUMP), async (page) => {
    await page.click('.node[data-node="3"]');
    assert.equal(await chosen(page), "3 If");
    const camera = await page.getAttribute("#scene", "transform");
    await page.mouse.wheel(0, -300);
    await page.waitForSelector(`#scene:not([transform="${camera}"])`);
    const before = await boxOf(page, ".node.chosen");
    await page.mouse.move(250, 100);
    await page.mouse.down();
    await page.mouse.move(300, 100, { steps: 5 });
    await page.mouse.up();
    assert.equal(Math.round((await boxOf(page, ".node.chosen")).x - before.x), 50);
  });
});

test("nodes are drawn in their blocks, loops are marked, and blocks can stand alone", async () => {
  await withPage(reportOnDump(LOOP_DUMP), async (page) => {
    const frame = await boxOf(page, "#drawing");
    assert.ok(frame.width >= 780 && frame.height >= 640);
    const header = await boxOf(page, ".block.header");
    for (const [id, isInside] of [
      [2, true],
      [8, true],
      [3, true],
      [1, false],
      [10, false],
    ]) {
      assert.equal(contains(header, await boxOf(page, `.node[data-node="${id}"]`)), isInside);
    }
    assert.equal(await page.locator(".block.depth-1").count(), 2);

    await press(page, "3");
    assert.equal(await page.locator("#drawing .node").count(), 0);
    assert.equal(await page.locator(".block").count(), 4);
    assert.equal(await page.locator(".edge.flow").count(), 4);
    assert.equal(await page.locator(".edge.back").count(), 1);
    assert.deepEqual((await textsOf(page, ".exit")).filter(Boolean).sort(), ["false", "true"]);
    await page.click(".block.header");
    assert.match(await page.innerText("#details"), /loop header[^]*B0[^]*B2[^]*2 LoopBegin/);
  });
});

test("the edges from C2's exits to its root make no loop", async () => {
  const nodes = "0 Root is_block_start : 0 2\n1 Start is_block_start : 1 0\n2 Return : 1";
  const blocks = `<controlFlow>
    <block name="1"><successors><successor name="2"/></successors>
      <nodes><node id="0"/></nodes></block>
    <block name="2"><successors><successor name="1"/></successors>
      <nodes><node id="1"/><node id="2"/></nodes></block></controlFlow>`;
  await withPage(reportOnDump(graphXml("g", nodes, blocks)), async (page) => {
    assert.match(await page.innerText("#details"), /2 blocks, 0 loops/);
  });
});

test("a class of one's own that is named Root keeps its edges", async () => {
  const lines = "1 Leaf\n2 Root : x=1\n3 User : x=2";
  for (const [properties, edgeCount] of /** @type {const} */ ([
    [OURS, 2],
    ["", 0],
  ])) {
    await withPage(reportOnDump(graphXml("g", lines, properties)), async (page) => {
      assert.equal(await page.locator("#scene .edge").count(), edgeCount);
    });
  }
});

test("frame states can be left out of the drawing", async () => {
  const lines = `${LOOP.replace("next>7", "next>7 stateAfter=20/State")}\n20 FrameState : 8`;
  await withPage(reportOnDump(graphXml("g", lines)), async (page) => {
    assert.equal(await page.locator(".node").count(), 14);
    await page.click("#states");
    assert.equal(await page.locator(".node").count(), 13);
    await page.click('.port[data-node="20"]');
    assert.equal(await page.getAttribute(".node.chosen", "data-node"), "20");
  });
});

test("kinds of input look different", async () => {
  await withPage(`${reportOnDump(LOOP_DUMP)}#node=7&view=near`, async (page) => {
    const strokes = await page.locator(".edge.lit").evaluateAll((paths) => {
      return paths.map((path) => getComputedStyle(path).stroke);
    });
    assert.equal(new Set(strokes).size, 4);
    assert.match(await page.innerText("#details"), /lastLocationAccess \(Memory\)\s+12 New/);
  });
});

test("search finds ids, classes, whole captions, values, blocks and removed nodes", async () => {
  await withPage(`${reportOnDump(LOOP_DUMP)}#phase=1`, async (page) => {
    const searches = [
      ["%9", /^9 Constant/, "1 of 1 found"],
      ["NewInstance", /^12 New/, "1 of 1 found"],
      ["longtail", /^11 Long/, "1 of 1 found"],
      ["util.Random", /^12 New/, "1 of 1 found"],
      ["b2", /^4 Begin/, "1 of 3 found"],
      ["negate", /^13 Negate/, "1 of 1 found"],
      ["nothing", /^13 Negate/, "0 found"],
      ["Loop", /^2 LoopBegin/, "1 of 3 found"],
    ];
    for (const [query, title, count] of /** @type {[string, RegExp, string][]} */ (searches)) {
      await page.fill("#search", query);
      assert.match(await chosen(page), title);
      assert.equal(await page.innerText("#matches"), count);
    }
    await press(page, "Enter Enter Shift+Enter");
    assert.equal(await chosen(page), "5 LoopEnd");
    await press(page, "Escape 1");
    assert.match(await page.innerText('.line[data-node="12"]'), /New .* NewInstance/);
  });
});

test("a removed node says what replaced it, and no shifted or swapped input does", async () => {
  const leaves = "1 A\n2 B\n3 C";
  const before = `${leaves}\n4 Folded\n5 Dropped\n6 Add : x=4 y=1\n7 Phi : in[0]=5 in[1]=2`;
  const after = `${leaves}\n6 Add : x=1 y=3\n7 Phi : in[0]=2`;
  const address = reportOnDump(groupXml("g", graphXml("a", before), graphXml("b", after)));
  await withPage(`${address}#phase=1&node=4`, async (page) => {
    assert.match(await page.innerText("#details"), /removed it[^]*replaced by[^]*1 use\s+3 C/i);
    await press(page, "r Enter");
    assert.match(await page.innerText("#details"), /^3 C[^]*replaces[^]*4 Folded/i);
    await page.fill("#search", "Dropped");
    assert.doesNotMatch(await page.innerText("#details"), /replaced/i);
  });
});

test("the keyboard alone follows inputs, uses, control, changes and history", async () => {
  await withPage(reportOnDump(LOOP_DUMP), async (page) => {
    const trail = [
      ["j", "0 Start"],
      ["s Enter", "1 End"],
      ["u Enter", "2 LoopBegin"],
      ["u u Enter", "8 Phi"],
      ["i ArrowDown ArrowDown Enter", "10 Add"],
      ["i Enter", "13 Negate"],
      ["h Enter", "13 Negate"],
      ["Escape n", "10 Add"],
    ];
    for (const [keys, title] of trail) {
      await press(page, keys);
      assert.equal(await chosen(page), title, keys);
    }
    assert.match(await currentStep(page), /^Folded/);
    await press(page, "?");
    assert.ok(await page.isVisible("#help"));
  });
});

test("registers and live ranges change no node", async () => {
  const early = graphXml("Matched", "1 addI idx=1\n2 subI idx=2");
  const late = graphXml("Final", "1 addI idx=7 reg=RAX lrg=3\n2 decI idx=8 reg=RBX lrg=4");
  await withPage(`${reportOnDump(groupXml("g", early, late))}#phase=1&view=code`, async (page) => {
    assert.deepEqual(await textsOf(page, ".line.changed"), ["~ 2 decI RBX"]);
  });
});

test("the reader's warnings are on the page", async () => {
  const block = '<block name="7"><nodes><node id="0"/><node id="99"/></nodes></block>';
  const stale = graphXml("Stale", LOOP, `<controlFlow>${block}</controlFlow>`);
  const cutOff = graphXml("Cut off", `${LOOP}\n20 Begin category=begin`);
  await withPage(reportOnDump(`<group>${stale}${cutOff}<graph>`), async (page) => {
    assert.match(await page.innerText("#warnings"), /cut short[^]*out of date[^]*are computed/);
    assert.equal(await page.locator(".block").count(), 4);
    await page.click("#warnings a");
    await page.waitForSelector('.block[data-block="B7"]');

    await press(page, "ArrowRight");
    assert.match(await page.innerText("#warnings"), /cut short[^]*cut off from the entry/);
    assert.doesNotMatch(await page.innerText("#warnings"), /out of date/);
  });
});

test("the example's phases are nested, and show what they did", async () => {
  const graphs = () => readFileSync(new URL(reportOnExample()), "utf8").split('id="graph-0"')[1];
  assert.equal(graphs(), graphs());
  await withPage(reportOnExample(), async (page) => {
    const inner = page.locator(".scope > .scope");
    assert.deepEqual(await textsOf(page, ".scope > summary"), ["Optimize", "Fixpoint"]);
    assert.match(await inner.innerText(), /Simplify[^]*DeadCode[^]*end of Fixpoint/);
    await inner.locator("summary").click();
    assert.equal(await inner.locator(".step:visible").count(), 0);

    await press(page, "ArrowDown ArrowDown");
    assert.match(await currentStep(page), /^Simplify/);
    assert.ok(await page.isVisible("[aria-current]"));
    await press(page, "1");
    for (const selector of [".line.removed", ".node.added", ".node.changed", ".step.idle"]) {
      assert.ok(await page.locator(selector).count(), selector);
    }
  });
});

test("a graph is compared with the last of its own group, past any inner one", async () => {
  const inner = groupXml("inlined", graphXml("callee", "1 Other"));
  const dump = groupXml("method", graphXml("a", "1 A"), inner, graphXml("b", "1 A\n2 B"));
  await withPage(reportOnDump(dump), async (page) => {
    assert.deepEqual(await textsOf(page, ".scope > .scope > .step"), ["callee1 node"]);
    assert.deepEqual(await textsOf(page, "nav > .scope > .step"), ["a1 node", "b2 nodes +1"]);
  });
});

test("a phase that fails marks its nodes", async () => {
  const graph = join(folder, "graph.txt");
  const cycle = "%a = Binary(op: Div, x: %c, y: %b) %b = Arg %c = Binary(op: Div, x: %a, y: %b)";
  writeFileSync(graph, `%s = Start(next: %r) %r = Return(value: %a) ${cycle}`);
  await withPage(reportOnExample("--load", graph), async (page) => {
    assert.match(await page.innerText("#error"), /a cycle with no phi/);
    assert.equal(await page.getAttribute(".node.fault", "data-node"), "4");
  });
});

test("names stay text", async () => {
  const name = '</script><img src=x onerror="alert(1)"><!-- 名';
  const xml = groupXml("NAME", graphXml("g", "1 NAME")).replaceAll("NAME", `<![CDATA[${name}]]>`);
  await withPage(reportOnDump(xml), async (page) => {
    await page.click(".node");
    assert.equal(await chosen(page), `1 ${name}`);
    assert.equal(await page.innerText("summary"), name);
    assert.equal(await page.locator("img").count(), 0);
  });
});

/** @type {(cases: number, diamonds: number) => string} */
function foldedInterpreter(cases, diamonds) {
  const graphs = [false, true].map((isFolded) => interpreterLoop(cases, diamonds, isFolded));
  return groupXml("execute", ...graphs);
}

test("an IR of blocks reads as its code, with what was removed in its place", async () => {
  await withPage(`${reportOnDump(foldedInterpreter(2, 1))}#phase=1`, async (page) => {
    assert.deepEqual((await textsOf(page, ".line")).slice(0, 10), [
      "0 Function execute",
      "B20 Block → B40",
      "27 Param I32",
      "21 Load 0 address:27",
      "− 22 Binary Mul x:21 y:1‹Const 1›",
      "~ 23 Binary Add x:21 y:2‹Const 8›",
      "24 Store 0 address:27 value:23",
      "25 Compare LtS x:23 y:27",
      "26 Jump arguments:[25] target→B40",
      "B40 Block ↻ loop ← B20, B80, B100, B140, B160 → B60, B120 loop depth 1",
    ]);
    await press(page, "2");
    assert.equal(await page.locator(".block").count(), 8);
    assert.equal(await page.locator(".instruction").count(), 8 * 6);
  });
});

test("a field with edges inside reads as it prints, and its edges have paths", async () => {
  const lines = `
    1 Block : code[0]+3 code[1]+4
    2 Block
    3 Param
    4 Switch cases=CASES location=PLACE : cases[0].arguments[1]=3/state cases[0].block>2`;
  const cases = '[Target(block: %2, arguments: [Text("%3"), Value(%3)], weight: 7)]';
  const place = "callsite(a.src:3:5-3:10 at b.src:8:1)";
  const dump = graphXml("g", lines, OURS).replace("CASES", cases).replace("PLACE", place);
  await withPage(`${reportOnDump(dump)}#node=4`, async (page) => {
    assert.deepEqual(await textsOf(page, ".line.chosen"), [
      `4 Switch cases:[Target(block: B2, arguments: [Text("%3"), Value(3)], weight: 7)] ${place}`,
    ]);
    assert.deepEqual(await textsOf(page, ".line.chosen a"), ["B2", "3"]);
    assert.match(
      await page.innerText("#details"),
      /cases\[0\]\.arguments\[1\] \(state\)\s+3 Param/,
    );
    await page.fill("#search", "b.src:8");
    assert.equal(await chosen(page), "4 Switch");
  });
});

test("an instruction that moves has changed, and so has a block that is reordered", async () => {
  /** @type {(first: string, second: string) => string} */
  const graph = (first, second) => {
    const lines = `1 Block : ${first}\n2 Block : ${second}\n3 A\n4 B\n5 C\n6 Jump : to>2`;
    return graphXml("g", lines, OURS);
  };
  const dump = groupXml(
    "f",
    graph("code[0]+3 code[1]+6", "code[0]+4 code[1]+5"),
    graph("code[0]+3 code[1]+4 code[2]+6", "code[0]+5"),
    graph("code[0]+4 code[1]+3 code[2]+6", "code[0]+5"),
  );
  await withPage(`${reportOnDump(dump)}#phase=1`, async (page) => {
    assert.deepEqual(await textsOf(page, ".line.changed"), ["~ 4 B"]);
    await press(page, "n");
    assert.match(await page.innerText("#details"), /parent\s+2 → 1/);
    await press(page, "ArrowRight n");
    assert.match(await page.innerText("#details"), /^1 Block[^]*3 before 4 → 4 before 3/);
  });
});

test("of a large function the page holds only a bounded part, and says so", async () => {
  const blockCount = 2 + 30 * 3 * 50;
  const lastLoad = BLOCK_STRIDE * blockCount + 1;
  await withPage(`${reportOnDump(foldedInterpreter(30, 50))}#phase=1`, async (page) => {
    await page.fill("#search", String(lastLoad));
    assert.match(await page.innerText(".line.chosen"), /Load/);
    assert.ok((await page.locator(".line").count()) < 100);

    await press(page, "Escape 2");
    assert.match(await page.innerText("#note"), /of 4,502 blocks are drawn.*at most 800 nodes/);
    assert.ok(contains(await boxOf(page, "#drawing"), await boxOf(page, ".node.chosen")));
    assert.ok((await page.locator("#scene *").count()) < 5000);
    await press(page, "3");
    assert.match(await page.innerText("#note"), /of 4,502 blocks are drawn.*at most 400 blocks/);
    assert.equal(await page.getAttribute(".block.chosen", "data-block"), `B${lastLoad - 1}`);
  });
});

test("a large WebAssembly function reads as its code, with its constants in place", async () => {
  const diamond = `(if (i32.load offset=8 (local.get 0))
    (then (local.set 0 (i32.add (local.get 0) (i32.mul (i32.const 6) (i32.const 7))))))`;
  const text = `(module (memory 1) (func (param i32) ${diamond.repeat(2000)}))`;
  await withPage(reportOnWasm(text).address, async (page) => {
    await page.getByText("ConditionalConstants").first().click();
    const shown = (await page.innerText("body")).replace(/\s+/g, " ");
    assert.match(shown, /= load "i32.load offset=8 align=4", %0/);
    assert.match(shown, /= commutative "i32.add", %0, int\(42 : i32\)/);
    assert.ok((await page.locator("*").count()) < 10_000);
  });
});

test("a drawing that is left out, or a part of one, is explained", async () => {
  const chain = [...Array(9000).keys()].map((id) => `${id + 1} Add : 0 ${id}`);
  const dump = graphXml("g", `0 Const\n${chain.join("\n")}`);
  await withPage(`${reportOnDump(dump)}#node=8000`, async (page) => {
    assert.match(await page.innerText("#note"), /800 of 9,001 nodes are drawn, around node 8000/);
    await press(page, "3");
    assert.match(await page.innerText("#note"), /this graph has no blocks/);
    await press(page, "4 i Enter");
    assert.match(await page.innerText("#note"), /Around node 0, without 8,974 neighbours/);
  });
});

test("the Near view counts what it leaves out past the first step", async () => {
  const users = [...Array(9).keys()].map((n) => `${n + 3} User : 2`);
  const dump = graphXml("g", `1 Const\n2 Add : 1\n${users.join("\n")}`);
  await withPage(`${reportOnDump(dump)}#node=1&view=near`, async (page) => {
    assert.equal(await page.locator("#scene .node").count(), 2);
    assert.match(await page.innerText("#note"), /Around node 1, without 9 neighbours/);
  });
});
