// The panel with the text. Only the lines in sight have elements, so any size is quick.

import { blockLink, nodeLink } from "./address.js";
import { SIGNS, statusOf } from "./changes.js";
import { byId, classes, clipped, html } from "./dom.js";
import { linesOf, operandsOf, operandTextOf, remarksOf } from "./listing.js";
import { graphOf, nodeOf } from "./model.js";

/** @import { Line } from "./listing.js" */

const LINE_HEIGHT = 20;
const SPARE_LINES = 10;
const MOST_LISTED_BLOCKS = 6;
const MOST_PIECES = 400;
const codePanel = byId("code");

/**
 * @typedef {object} Code
 * @property {View} view
 * @property {Step} step
 * @property {Graph} graph
 * @property {number | null} chosenId
 * @property {Block} [block]
 * @property {Set<number>} matches
 */

/** @type {Code | undefined} */
let code;
/** @type {Line[]} */
let codeLines = [];
let idWidth = 0;
/** @type {Set<number>} The nodes whose lines hold a match. */
let matchingLines = new Set();
/** A hidden panel cannot scroll, so that waits until it is shown. */
let isScrollDue = false;

/** @param {Code} next */
export function showCode(next) {
  const isOtherGraph = code?.step !== next.step || code.graph !== next.graph;
  const isOtherChoice = code?.chosenId !== next.chosenId || code.block?.name !== next.block?.name;
  isScrollDue ||= isOtherChoice || isOtherGraph || code?.view !== next.view;
  if (isOtherGraph) setLines(next);
  code = next;
  matchingLines = new Set([...next.matches].map((id) => homeOf(next.graph, id)));
  paintLines();
}

/** The ids of the nodes, in the order of their lines. */
export function idsInCodeOrder() {
  return codeLines.flatMap(({ node }) => (node ? node.id : []));
}

/** @type {(next: Code) => void} The first node in sight that is still there keeps its place. */
function setLines({ step, graph }) {
  const first = Math.floor(codePanel.scrollTop / LINE_HEIGHT);
  const inSight = first > 0 && code?.step.series === step.series ? linesInSight(first) : [];
  const offset = inSight.findIndex(({ node }) => node && graph.byId.has(node.id));
  const anchorId = inSight[offset]?.node?.id;

  codeLines = linesOf(step, graph);
  idWidth = String(graph.nodes.at(-1)?.id ?? 0).length;
  byId("lines").style.height = `${codeLines.length * LINE_HEIGHT}px`;
  const anchor = offset < 0 ? -1 : codeLines.findIndex(({ node }) => node?.id === anchorId);
  codePanel.scrollTop = (anchor - offset) * LINE_HEIGHT;
}

/** @param {number} first */
function linesInSight(first) {
  const count = Math.ceil(codePanel.clientHeight / LINE_HEIGHT) + 2 * SPARE_LINES;
  return codeLines.slice(first, first + count);
}

/** @type {(graph: Graph, id: number) => number} In a text, some nodes are on another's line. */
function homeOf(graph, id) {
  return graph.byId.get(id)?.printed?.home ?? id;
}

/** @type {(line: Line, code: Code) => boolean} */
function isChosenLine(line, { graph, chosenId, block }) {
  if (block && !block.owner) return line.block === block;
  const id = block?.owner?.id ?? chosenId;
  return id !== null && line.node?.id === homeOf(graph, id);
}

/** @param {Code} shown */
function scrollToChoice(shown) {
  const top = codeLines.findIndex((line) => isChosenLine(line, shown)) * LINE_HEIGHT;
  const { scrollTop, clientHeight } = codePanel;
  // The first line in sight may lie under the pinned heading.
  const isInSight = top >= scrollTop + LINE_HEIGHT && top + LINE_HEIGHT <= scrollTop + clientHeight;
  if (top >= 0 && !isInSight) codePanel.scrollTop = top - clientHeight / 2;
}

export function paintLines() {
  const shown = code;
  if (!shown) return;
  const isHidden = codePanel.clientHeight === 0;
  if (isScrollDue && !isHidden) scrollToChoice(shown);
  isScrollDue = isHidden;

  const first = Math.max(0, Math.floor(codePanel.scrollTop / LINE_HEIGHT) - SPARE_LINES);
  const elements = linesInSight(first).map((line) => lineElement(line, shown));
  const stretch = html("div", { style: `top: ${first * LINE_HEIGHT}px` }, elements);
  byId("lines").replaceChildren(stretch, ...pinnedHeading());
  // Tab passes over the code. The keys and the details reach all that it links to.
  for (const link of byId("lines").querySelectorAll("a")) {
    link.tabIndex = -1;
    link.classList.toggle("use", link.dataset.node === String(shown.chosenId));
  }
}

/** The heading of the block at the top, once its own line has scrolled away. */
function pinnedHeading() {
  const line = codeLines.at(Math.ceil(codePanel.scrollTop / LINE_HEIGHT));
  const block = line && !line.block ? line.node?.block : undefined;
  // A removed node's block is one of the graph before.
  if (!block || !code?.graph.blocks.includes(block)) return [];
  return [html("p", { class: "pinned", "data-block": block.name }, " ", blockHeading(block))];
}

/** @type {(line: Line, shown: Code) => Element} */
function lineElement(line, shown) {
  const { node, block, title, depth } = line;
  const status = node ? statusOf(shown.step, node.id) : "";
  const isHeading = node ? block !== undefined : !shown.graph.lines;
  const name = classes(
    "line",
    status,
    isHeading ? "heading" : node?.isControl === true && "control",
    isChosenLine(line, shown) && "chosen",
    node !== undefined && matchingLines.has(node.id) && "match",
  );
  const element = html("div", { class: name }, (SIGNS[status] || " ") + "  ".repeat(depth));
  if (node) element.setAttribute("data-node", String(node.id));
  else if (block) element.setAttribute("data-block", block.name);

  if (node?.printed?.line) element.append(...printedText(node, node.printed.line, shown));
  else if (block) element.append(...blockHeading(block));
  else if (node) element.append(...nodeText(node));
  else element.append(title ?? "");
  return element;
}

/** @type {(items: (Element | string)[]) => (Element | string)[]} */
function withCommas(items) {
  return items.flatMap((item, at) => (at > 0 ? [", ", item] : item));
}

/** @param {Block} block */
function blockHeading(block) {
  const { name, owner } = block;
  const caption = owner && !owner.printed ? ` ${clipped(owner.caption, 60)}` : "";
  return [html("b", {}, name), html("i", {}, caption), ...blockRemarks(block)];
}

/** @param {Block} block */
function blockRemarks(block) {
  /** @type {(arrow: string, blocks: Block[]) => (Element | string)[]} */
  const list = (arrow, blocks) => {
    const links = withCommas(blocks.slice(0, MOST_LISTED_BLOCKS).map(blockLink));
    const end = blocks.length > MOST_LISTED_BLOCKS ? ", …" : "";
    return blocks.length > 0 ? [html("i", {}, arrow), ...links, end] : [];
  };
  return [
    html("i", { class: "loop" }, block.isLoopHeader ? " ↻ loop" : ""),
    ...list("  ← ", block.predecessors),
    ...list("  → ", block.successors),
    html("i", {}, block.loopDepth > 0 ? `  loop depth ${block.loopDepth}` : ""),
  ];
}

/**
 * The line as `ssa::Text` prints it, with a link for each name.
 * @type {(node: IrNode, line: PrintedLine, shown: Code) => Element[]}
 */
function printedText(node, { pieces, faults }, { step, graph }) {
  const isRemoved = graph.byId.get(node.id)?.packed !== node.packed;
  const own = isRemoved && step.diff ? graphOf(step.diff.previous, false) : graph;
  const parts = pieces.slice(0, MOST_PIECES).map((piece) => {
    if (typeof piece === "string") return html("b", {}, piece);
    const [text, id] = piece;
    return nodeLink(nodeOf(own, id), text);
  });
  const end = pieces.length > MOST_PIECES ? " …" : "";
  const errors = faults.map((fault) => `  // error: ${fault}`).join("");
  const text = html("span", { class: "printed" }, parts, end, html("em", {}, errors));
  const isLabel = !isRemoved && node.block.owner === node;
  return isLabel ? [text, html("span", {}, blockRemarks(node.block))] : [text];
}

/** @param {IrNode} node */
function nodeText(node) {
  const parts = [`${String(node.id).padStart(idWidth)} `, html("b", {}, clipped(node.caption, 80))];
  const { operands, isCut } = operandsOf(node);
  for (const operand of operands) {
    parts.push(html("i", {}, ` ${operand.name}${operand.sign}`), ...operand.parts.map(operandPart));
  }
  return [...parts, isCut ? " …" : "", html("i", {}, `  ${remarksOf(node).join("  ")}`)];
}

/** @param {Edge | string} part */
function operandPart(part) {
  if (typeof part === "string") return part;
  const link = nodeLink(part.target, operandTextOf(part));
  link.classList.add(part.stroke);
  return link;
}
