// The panel with the drawing: when to draw again, where to look, and what to mark.

import { camera, cameraMoves, distanceFromMiddle, fit, onScreen, putAt, reveal } from "./camera.js";
import { byId, classes, svg } from "./dom.js";
import { arrivalOf, departureOf, pathBetween } from "./draw_nodes.js";
import { ghostsOf } from "./ghosts.js";
import { drawView } from "./pictures.js";
import { pinBlockNames } from "./pinned_names.js";
import { emptyPicture } from "./shapes.js";

const READABLE_SCALE = 0.85;
const MOST_LIT_EDGES = 100;

/**
 * @typedef {object} Shown What the page is showing.
 * @property {View} view
 * @property {Step} step
 * @property {Graph} graph
 * @property {IrNode} [node] The chosen node, or if that is gone, its replacement or its ghost.
 * @property {boolean} isNodeAbsent A node is chosen, but nothing here stands for it.
 * @property {Block} [block] The chosen block.
 * @property {Set<number>} matches
 * @property {boolean} hidesStates
 */

/** @type {Shown | undefined} */
let drawn;
let picture = emptyPicture({ width: 0, height: 0 });
const overlay = svg("g", { class: "overlay" });
cameraMoves.addEventListener("move", () => pinBlockNames(picture));

/** @param {Shown} shown */
export function showDrawing(shown) {
  const isSameView = drawn?.view === shown.view && drawn.step.series === shown.step.series;
  const isSameGraph = isSameView && drawn?.step === shown.step && drawn.graph === shown.graph;
  const isSameChoice = drawn?.node?.id === shown.node?.id && drawn?.block === shown.block;
  const isChosen = shown.node !== undefined || shown.block !== undefined;
  const needsOtherPart =
    isChosen && !isSameChoice && (shown.view === "near" || !placeOfChoice(shown));
  const isSameFilter = drawn?.hidesStates === shown.hidesStates;
  if (!isSameGraph || !isSameFilter || needsOtherPart) redraw(shown, isSameView);

  const box = placeOfChoice(shown);
  if (box && !isSameChoice) reveal(box);
  mark(shown);
  pinBlockNames(picture);
  drawn = shown;
}

export function fitWholeDrawing() {
  fit(picture, 0);
  camera.isReaders = true;
}

/** @param {Shown} shown */
function placeOfChoice({ node, block }) {
  return node ? picture.places.get(node.id) : block && picture.blockPlaces.get(block);
}

/**
 * The node that is to stay where it is on the screen: the chosen one, or else the one nearest the
 * middle that the next graph has too.
 * @param {Shown} shown
 */
function anchorFor({ graph, node }) {
  const chosenBox = node && picture.places.get(node.id);
  if (chosenBox) return { node, point: onScreen(chosenBox) };
  let anchor;
  let least = Infinity;
  for (const [id, box] of picture.places) {
    const survivor = graph.byId.get(id);
    if (survivor && distanceFromMiddle(box) < least) {
      least = distanceFromMiddle(box);
      anchor = { node: survivor, point: onScreen(box) };
    }
  }
  return anchor;
}

/** @param {Graph} graph */
function firstNodeOf(graph) {
  const first = graph.blocks.find((block) => block.nodes.length > 0);
  return first?.nodes[0] ?? graph.nodes.at(0);
}

/** @type {(shown: Shown, isSameView: boolean) => void} */
function redraw(shown, isSameView) {
  const { view, step, graph, hidesStates } = shown;
  const keepsPlace = isSameView && (camera.isReaders || shown.isNodeAbsent);
  const anchor = keepsPlace ? anchorFor(shown) : undefined;
  const node = shown.node ?? shown.block?.nodes[0] ?? anchor?.node ?? firstNodeOf(graph);
  const focus = node && { node, block: shown.block ?? blockOf(node, shown), hidesStates };
  picture = drawView(view, step, graph, focus);
  byId("scene").replaceChildren(picture.element, overlay);
  byId("note").textContent = [...new Set(picture.notes)].join(" ");

  const anchorBox = anchor && picture.places.get(anchor.node.id);
  const firstBox = focus && (picture.blockPlaces.get(focus.block) ?? picture.places.get(node.id));
  const focusBox = placeOfChoice(shown) ?? firstBox;
  if (anchorBox) putAt(anchorBox, anchor.point);
  else if (!isSameView || !camera.isReaders) fit(picture, READABLE_SCALE, focusBox);
  else if (focusBox) reveal(focusBox);
}

/** @type {(node: IrNode, shown: Shown) => Block} The block that it is drawn in. */
function blockOf(node, { step, graph }) {
  return ghostsOf(step, graph).byId.get(node.id)?.home ?? node.block;
}

/** @param {Shown} shown */
function mark(shown) {
  const { view, graph, node, block, matches } = shown;
  for (const shape of picture.element.querySelectorAll(".node")) {
    const id = Number(shape.getAttribute("data-node"));
    shape.classList.toggle("chosen", id === node?.id);
    shape.classList.toggle("match", matches.has(id));
  }
  const isOwner = node !== undefined && blockOf(node, shown).owner === node;
  const isBlockChosen = view === "blocks" || isOwner;
  const chosenBlock = block ?? (isBlockChosen && node ? blockOf(node, shown) : undefined);
  const matchingNodes = view === "blocks" ? [...matches].map((id) => graph.byId.get(id)) : [];
  const matchingBlocks = new Set(matchingNodes.map((match) => match?.block.name));
  for (const shape of picture.element.querySelectorAll(".block")) {
    const name = shape.getAttribute("data-block") ?? "";
    shape.classList.toggle("chosen", name === chosenBlock?.name);
    shape.classList.toggle("match", matchingBlocks.has(name));
  }

  for (const [edge, path] of picture.paths) {
    path.classList.toggle("lit", edge.from === node || edge.to === node);
  }
  overlay.replaceChildren();
  if (!node || view === "blocks") return;
  const isListing = view === "graph" && graph.isNested && graph.blocks.length > 0;
  const edges = [...node.own, ...node.incoming].filter(({ from, to }) => {
    return from !== to && picture.places.has(from.id) && picture.places.has(to.id);
  });
  for (const edge of edges.slice(0, MOST_LIT_EDGES)) {
    overlay.append(...(isListing ? markInstruction(edge, node) : lightEdge(edge, node)));
  }
}

/** @param {IrNode} node */
function boxOf(node) {
  return /** @type {Box} */ (picture.places.get(node.id));
}

/** @type {(edge: Edge, chosen: IrNode) => Element[]} However long, and with its label. */
function lightEdge(edge, chosen) {
  const from = boxOf(edge.from);
  const to = boxOf(edge.to);
  // At the far end, since at the chosen node the labels would overlap.
  const isAtStart = edge.to === chosen;
  const { x, y } = isAtStart ? departureOf(from) : arrivalOf(edge, to);
  const text = edge.stroke === "other" ? `${edge.label} (${edge.type})` : edge.label;
  const label = svg("text", { class: "edge-label", x: x + 5, y: y + (isAtStart ? 11 : -15) }, text);
  if (picture.paths.has(edge)) return [label];
  const name = classes("edge far lit", edge.stroke);
  return [svg("path", { class: name, d: pathBetween(edge, from, to) }), label];
}

/** @type {(edge: Edge, chosen: IrNode) => Element[]} Frames an operand or a user in a listing. */
function markInstruction(edge, chosen) {
  if (edge.kind !== "input") return [];
  const box = boxOf(edge.to === chosen ? edge.from : edge.to);
  return [svg("rect", { ...box, class: `edge lit ${edge.stroke}` })];
}
