// Shows the place that the address names, and says what each key and click does to that.

import { addressWith, followAddress, moveTo, place, VIEWS } from "./address.js";
import { listenForPanAndZoom, pan, zoom } from "./camera.js";
import { statusOf } from "./changes.js";
import { idsInCodeOrder, paintLines, showCode } from "./code.js";
import { focusNextDetail, focusSection } from "./details.js";
import { showBlockDetails, showNodeDetails, showStepDetails } from "./details.js";
import { byId, html } from "./dom.js";
import { fitWholeDrawing, showDrawing } from "./drawing.js";
import { ghostsOf } from "./ghosts.js";
import { graphOf, isState, report } from "./model.js";
import { listSteps, markStep } from "./phases.js";
import { findNodes, findOtherPhase } from "./search.js";
import { restoreTheme, switchTheme } from "./theme.js";

/** @type {Step} */
const NO_STEP = {
  name: "This report has no graphs.",
  scope: null,
  series: 0,
  graph: null,
  nodes: 0,
  changed: false,
  warnings: [],
};
const PAN_STEP = 120;
const ZOOM_STEP = 1.25;
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));

/** @type {Place | undefined} Where the search began that is being typed. Any other move ends it. */
let searchOrigin;

function currentStep() {
  return report.steps[place.phase] ?? NO_STEP;
}

function currentGraph() {
  return graphOf(currentStep().graph, place.stale);
}

function matchingIds(query = place.search) {
  return findNodes(currentStep(), currentGraph(), query).map((node) => node.id);
}

function show() {
  const step = currentStep();
  const graph = currentGraph();
  const view = place.view ?? (graph.isNested && graph.blocks.length > 0 ? "code" : "graph");
  const block = [...graph.blocks, graph.rest].find(({ name }) => name === place.block);
  const ids = matchingIds();
  const matches = new Set(ids);

  document.body.dataset.view = view;
  for (const button of document.querySelectorAll("button[data-view]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-view") === view));
  }
  markStep(place.phase);
  showSearch(ids);
  showMessages(step, graph);
  showCode({ view, step, graph, chosenId: place.node, block, matches });
  if (view !== "code") {
    const node = nodeToDraw(step, graph);
    const isNodeAbsent = place.node !== null && !node;
    const hidesStates = place.stateless;
    showDrawing({ view, step, graph, node, isNodeAbsent, block, matches, hidesStates });
  }
  byId("states").hidden = view !== "graph" || !graph.nodes.some(isState);
  byId("states").textContent = place.stateless ? "Show states" : "Hide states";
  if (block) showBlockDetails(step, block);
  else if (place.node !== null) showNodeDetails(step, graph, place.node);
  else showStepDetails(step, graph);
}

/** @type {(step: Step, graph: Graph) => IrNode | undefined} */
function nodeToDraw(step, graph) {
  if (place.node === null) return undefined;
  const replacement = step.diff?.replacements.find(([removed]) => removed === place.node);
  const node = graph.byId.get(replacement ? replacement[1] : place.node);
  return node ?? ghostsOf(step, graph).byId.get(place.node)?.node;
}

/** @param {number[]} ids */
function showSearch(ids) {
  if (searchBox.value !== place.search) searchBox.value = place.search;
  const position = place.node === null ? -1 : ids.indexOf(place.node);
  const count = `${position >= 0 ? `${position + 1} of ` : ""}${ids.length} found`;
  byId("matches").textContent = place.search.trim() ? count : "";

  const elsewhere = ids.length === 0 ? matchElsewhere() : undefined;
  if (!elsewhere) return;
  const link = html("a", { href: addressWith(elsewhere) }, report.steps[elsewhere.phase].name);
  byId("matches").append(" here; there is a match in ", link);
}

/** The place of the best match in the nearest other phase that has one. */
function matchElsewhere() {
  const phase = findOtherPhase(place.phase, place.search);
  if (phase === undefined) return undefined;
  const step = report.steps[phase];
  const best = findNodes(step, graphOf(step.graph, place.stale), place.search).at(0);
  return { phase, node: best?.id ?? null, block: null };
}

/** @param {number} stride */
function chooseNextMatch(stride) {
  const ids = matchingIds();
  const elsewhere = ids.length === 0 ? matchElsewhere() : undefined;
  if (elsewhere) go(elsewhere);
  else chooseNext(ids, stride);
}

function followSearchBox() {
  const search = searchBox.value;
  const origin = searchOrigin ?? place;
  const best = matchingIds(search).at(0);
  const choice = best === undefined ? origin : { node: best, block: null };
  // The keystrokes of one search make one entry in the history.
  go({ search, node: choice.node, block: choice.block }, searchOrigin !== undefined);
  searchOrigin = origin;
}

/** @type {(step: Step, graph: Graph) => void} */
function showMessages(step, graph) {
  byId("error").textContent = step.error ?? "";
  const lines = [...report.warnings, ...step.warnings].map((text) => html("p", {}, `⚠ ${text}`));
  if (graph.hasStaleBlocks) {
    const shown = place.stale ? "These are the file's blocks." : "So these blocks are computed.";
    const href = addressWith({ stale: !place.stale, block: null });
    const link = html("a", { href }, place.stale ? "Compute them" : "Show the file's");
    lines.at(-1)?.append(`. ${shown} `, link);
  }
  byId("warnings").replaceChildren(...lines);
}

/** @type {(change: Partial<Place>, amends?: boolean) => void} */
function go(change, amends = false) {
  const hadFocus = document.activeElement?.matches("#details :focus-visible");
  searchOrigin = undefined;
  moveTo(change, amends);
  show();
  // The link that had the focus is gone.
  if (hadFocus) byId("details").focus();
}

/** @param {number} phase */
function goToPhase(phase) {
  const step = report.steps[phase];
  if (!step) return;
  // Blocks are numbered anew in each graph, and ids in each compilation.
  const node = step.series === currentStep().series ? place.node : null;
  go({ phase, node, block: null });
}

/** @type {(ids: number[], stride: number, isWanted?: (id: number) => boolean) => void} */
function chooseNext(ids, stride, isWanted = () => true) {
  const ordered = stride > 0 ? ids : ids.toReversed();
  const start = place.node === null ? 0 : ordered.indexOf(place.node) + 1;
  const node = [...ordered.slice(start), ...ordered.slice(0, start)].find(isWanted);
  if (node !== undefined) go({ node, block: null });
}

/** @param {number} id */
function isChanged(id) {
  return statusOf(currentStep(), id) !== "";
}

/** @param {number} stride */
function moveVertically(stride) {
  if (document.activeElement?.matches("#details :focus-visible")) focusNextDetail(stride);
  else goToPhase(place.phase + stride);
}

/** @type {Record<string, () => unknown>} `page.html` lists them for the reader. */
const KEYS = {
  ArrowLeft: () => goToPhase(place.phase - 1),
  ArrowRight: () => goToPhase(place.phase + 1),
  ArrowUp: () => moveVertically(-1),
  ArrowDown: () => moveVertically(1),
  "Shift ArrowLeft": () => pan(PAN_STEP, 0),
  "Shift ArrowRight": () => pan(-PAN_STEP, 0),
  "Shift ArrowUp": () => pan(0, PAN_STEP),
  "Shift ArrowDown": () => pan(0, -PAN_STEP),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  f: fitWholeDrawing,
  j: () => chooseNext(idsInCodeOrder(), 1),
  k: () => chooseNext(idsInCodeOrder(), -1),
  n: () => chooseNext(idsInCodeOrder(), 1, isChanged),
  p: () => chooseNext(idsInCodeOrder(), -1, isChanged),
  "/": () => searchBox.select(),
  "?": () => help.showModal(),
  Escape: () => go({ node: null, block: null }),
};
for (const key of "iushcr") KEYS[key] = () => focusSection(key);
for (const [position, view] of VIEWS.entries()) KEYS[position + 1] = () => go({ view });

/** @type {Record<string, () => unknown>} */
const KEYS_IN_SEARCH = {
  ArrowUp: () => goToPhase(place.phase - 1),
  ArrowDown: () => goToPhase(place.phase + 1),
  Enter: () => chooseNextMatch(1),
  "Shift Enter": () => chooseNextMatch(-1),
  Escape: () => searchBox.blur(),
};

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing || help.open) return;
  const isShifted = event.shiftKey && event.key.length > 1;
  const keys = event.target === searchBox ? KEYS_IN_SEARCH : KEYS;
  const action = keys[isShifted ? `Shift ${event.key}` : event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", (event) => {
  // With a modifier, a link opens in another tab.
  if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey)
    return;
  const target = event.target.closest("[data-node], [data-block], [data-step], button[data-view]");
  if (!(target instanceof HTMLElement || target instanceof SVGElement)) {
    if (event.target === byId("drawing")) go({ node: null, block: null });
    return;
  }
  event.preventDefault();
  const { node, block, step, view } = target.dataset;
  if (node !== undefined) go({ node: Number(node), block: null });
  else if (block !== undefined) go({ node: null, block });
  else if (step !== undefined) goToPhase(Number(step));
  else go({ view: VIEWS.find((name) => name === view) });
});

searchBox.addEventListener("beforeinput", () => {
  const replacesAll =
    searchBox.selectionStart === 0 && searchBox.selectionEnd === searchBox.value.length;
  if (replacesAll && searchBox.value !== "") searchOrigin = undefined;
});
searchBox.addEventListener("input", followSearchBox);
searchBox.addEventListener("blur", () => (searchOrigin = undefined));
byId("fit").addEventListener("click", fitWholeDrawing);
byId("states").addEventListener("click", () => go({ stateless: !place.stateless }));
byId("keys").addEventListener("click", () => help.showModal());
byId("theme").addEventListener("click", switchTheme);
byId("code").addEventListener("scroll", paintLines);
addEventListener("resize", paintLines);
addEventListener("popstate", () => {
  searchOrigin = undefined;
  followAddress();
  show();
});

document.title = report.title;
byId("title").textContent = report.title;
restoreTheme();
listSteps();
listenForPanAndZoom();
show();
