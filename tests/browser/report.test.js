// Drives the HTML report in headless Chromium. It needs the release builds of the example and of node-igv.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const release = resolve(process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target"), "release");
const onPath = process.env.PATH.split(delimiter).flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
const folder = mkdtempSync(join(tmpdir(), "report-"));
const file = join(folder, "out.html");
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

/** Runs `use` on the report, and fails on any error, dialog or request for another file. */
async function withPage(use) {
  const page = await browser.newPage({ viewport: { width: 1600, height: 950 } });
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error));
  page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await use(page);
  assert.deepEqual(problems, []);
}

function reportOnDump(nodes, edges) {
  const input = `<graphDocument><group><graph name="g"><nodes>${nodes.join("")}</nodes><edges>${edges.join("")}</edges></graph></group></graphDocument>`;
  execFileSync(join(release, "node-igv"), ["report", "-", "-o", file], { input });
}

const node = (id, name) => `<node id="${id}"><properties><p name="name"><![CDATA[${name}]]></p></properties></node>`;

test("stepping, clicking, following, searching and zooming", async () => {
  execFileSync(join(release, "examples/optimize"), ["--report", file]);
  const first = readFileSync(file, "utf8").split('id="graph-0"')[1];
  execFileSync(join(release, "examples/optimize"), ["--report", file]);
  assert.equal(readFileSync(file, "utf8").split('id="graph-0"')[1], first, "the drawings are the same each time");
  await withPage(async (page) => {
    await page.keyboard.press("ArrowDown");
    await page.click("#fit");
    await page.click('#drawing [data-node="20"]');
    assert.match(await page.innerText("#details"), /20 If[^]*removed\s+Simplify[^]*condition\s+6 Binary Sub/);
    await page.keyboard.press("ArrowRight");
    assert.match(await page.innerText("[aria-current]"), /^Simplify/);
    assert.match(await page.innerText("#details"), /This phase removed it/);
    for (const selector of [".line.removed", ".node.added", ".node.changed", ".step.idle"]) {
      assert.ok(await page.locator(selector).count(), selector);
    }
    const camera = await page.getAttribute("#scene", "transform");
    await page.mouse.wheel(0, -300);
    await page.waitForSelector(`#scene:not([transform="${camera}"])`);
    await page.fill("#search", "phi");
    assert.match(await page.innerText("#matches"), /^2 found/);
    for (let step = 0; step < 8; step++) await page.keyboard.press("ArrowDown");
    assert.match(await page.innerText("[aria-current]"), /^Schedule/);
  });
});

test("a phase that fails marks its nodes", async () => {
  const graph = join(folder, "graph.txt");
  writeFileSync(graph, "%s = Start(next: %r) %r = Return(value: %a) %a = Binary(op: Div, x: %a, y: %b) %b = Arg");
  assert.throws(() => execFileSync(join(release, "examples/optimize"), ["--load", graph, "--report", file], { stdio: "ignore" }));
  await withPage(async (page) => {
    assert.match(await page.innerText("#error"), /a cycle with no phi/);
    assert.equal(await page.getAttribute(".node.fault", "data-node"), "2");
  });
});

test("names stay text", async () => {
  const name = '</script><img src=x onerror="alert(1)"><!-- 名';
  reportOnDump([node(1, name)], []);
  await withPage(async (page) => {
    await page.click(".node");
    assert.ok((await page.innerText("#details")).includes(name));
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("a large graph shows a neighbourhood and only the lines in sight", async () => {
  const ids = [...Array(9000).keys()];
  reportOnDump(ids.map((id) => node(id, "Add")), ids.slice(1).map((id) => `<edge from="0" to="${id}"/><edge from="${id - 1}" to="${id}" index="1"/>`));
  await withPage(async (page) => {
    await page.fill("#search", "8000");
    assert.match(await page.innerText("#hint"), /Around node 8000/);
    assert.match(await page.innerText(".line.chosen"), /8000/);
    assert.ok((await page.locator(".line, .node").count()) < 200);
  });
});
