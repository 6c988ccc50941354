// Draws nodes and the edges among them: one block's, a neighbourhood, or a graph without blocks.

import { SIGNS, statusOf } from "./changes.js";
import { classes, clipped, counted, svg } from "./dom.js";
import { layOut, MOST_ARROWS } from "./layout.js";
import { titleOf } from "./model.js";
import { directPath, emptyPicture, pathAlong, portX, textWidth } from "./shapes.js";

const NODE_HEIGHT = 22;
const LONGEST_NODE_TITLE = 34;
const LEAST_PORT_WIDTH = 26;
/** In the font of the ports. */
const DIGIT_WIDTH = 6.5;
const PORT_GAP = 10;
/** A node with more inputs has no room to name them. */
const MOST_NAMED_PORTS = 16;
/** Above the first row, for the names of inputs. */
const HEADROOM = 16;

/** @type {WeakMap<IrNode, Map<Edge, number>>} */
const portsByNode = new WeakMap();

/** C2's regions are inputs of themselves, and its constants hang from the root. */
function saysNothing(/** @type {Edge} */ { kind, from, to }) {
  return from === to || (kind === "input" && from.isC2Root && !to.isControl);
}

/** The position of each edge that arrives at the node: one from control, then its inputs. */
function portsOf(/** @type {IrNode} */ node) {
  let ports = portsByNode.get(node);
  if (!ports) {
    const control = node.incoming.filter((edge) => edge.kind !== "input").slice(0, 1);
    const inputs = node.own.filter((edge) => edge.kind === "input" && !saysNothing(edge));
    ports = new Map([...control, ...inputs].map((edge, position) => [edge, position]));
    portsByNode.set(node, ports);
  }
  return ports;
}

/** Edges arrive side by side, in the order of their fields. */
export function arrivalOf(/** @type {Edge} */ edge, /** @type {Box} */ box) {
  const ports = portsOf(edge.to);
  const position = ports.get(edge);
  const x = position === undefined ? box.x + box.width / 2 : portX(box, position, ports.size);
  return { x, y: box.y };
}

/** @param {Box} box */
export function departureOf(box) {
  return { x: box.x + box.width / 2, y: box.y + box.height };
}

/** @type {(edge: Edge, from: Box, to: Box) => string} */
export function pathBetween(edge, from, to) {
  const { x, y } = arrivalOf(edge, to);
  // It ends above the name that stands at its port.
  return directPath(departureOf(from), { x, y: y - HEADROOM + 2 });
}

/** Whether it brings a value round a loop to a phi, or an exit to C2's root. */
function closesCycle(/** @type {Edge} */ { kind, from, to }) {
  if (kind !== "input") return false;
  if (to.isC2Root) return true;
  const isLoopPhi = to.block.isLoopHeader && /Phi(Node)?$/.test(to.className);
  const isMerge = from.isControl && from.block === to.block && from === to.own[0].target;
  return isLoopPhi && !isMerge && from.block.loopDepth >= to.block.loopDepth;
}

/** @type {(node: IrNode, showsBlock: boolean) => string} */
function labelOf(node, showsBlock) {
  const title = clipped(titleOf(node), LONGEST_NODE_TITLE);
  return showsBlock ? `${title} · ${clipped(node.block.name, 10)}` : title;
}

/** @type {(node: IrNode, label: string) => Vertex} */
function vertexOf(node, label) {
  const ports = [...portsOf(node).keys()].slice(0, MOST_NAMED_PORTS);
  const digits = Math.max(0, ...ports.map(({ from }) => String(from.id).length));
  const portWidth = Math.max(LEAST_PORT_WIDTH, digits * DIGIT_WIDTH + PORT_GAP);
  const width = Math.max(textWidth(label) + 16, ports.length * portWidth);
  return { width, height: NODE_HEIGHT, isControl: node.isControl };
}

/**
 * An input that has no route, such as one from another block, is named by its id at its port.
 * @param {Step} step
 * @param {IrNode[]} nodes
 * @param {{ widestRow: number, showsBlocks: boolean }} options
 * @returns {Picture}
 */
export function drawNodes(step, nodes, { widestRow, showsBlocks }) {
  const positions = new Map(nodes.map((node, position) => [node, position]));
  const edges = [];
  const arrows = [];
  for (const edge of nodes.flatMap((node) => node.own)) {
    const from = positions.get(edge.from);
    const to = positions.get(edge.to);
    if (from === undefined || to === undefined || saysNothing(edge) || closesCycle(edge)) continue;
    edges.push(edge);
    arrows.push({ from, to, isControl: edge.stroke === "control" || edge.stroke === "child" });
  }
  const labels = nodes.map((node) => labelOf(node, showsBlocks));
  const vertices = nodes.map((node, at) => vertexOf(node, labels[at]));
  const layout = layOut(vertices, arrows, {
    rowGap: 26,
    columnGap: 12,
    widestRow,
    sharedEnd: "from",
  });

  const picture = emptyPicture({ width: layout.width, height: layout.height + HEADROOM });
  const content = svg("g", { transform: `translate(0 ${HEADROOM})` });
  picture.element.append(content);
  for (const [at, route] of layout.routes.entries()) {
    if (!route) continue;
    const edge = edges[at];
    const start = departureOf(layout.boxes[arrows[at].from]);
    const d = pathAlong(start, route, arrivalOf(edge, layout.boxes[arrows[at].to]));
    const path = svg("path", { class: `edge ${edge.stroke}`, d });
    picture.paths.set(edge, path);
    content.append(path);
  }
  for (const [at, node] of nodes.entries()) {
    const box = layout.boxes[at];
    content.append(...namedInputs(node, box, picture), nodeShape(step, node, box, labels[at]));
    picture.places.set(node.id, { ...box, y: box.y + HEADROOM });
  }
  if (arrows.length > MOST_ARROWS) {
    picture.notes.push(`Not all edges are drawn: a drawing holds ${counted(MOST_ARROWS, "edge")}.`);
  }
  return picture;
}

/** @type {(node: IrNode, box: Box, picture: Picture) => Element[]} */
function namedInputs(node, box, picture) {
  const ports = portsOf(node);
  const unrouted = [...ports.keys()].filter((edge) => !picture.paths.has(edge));
  if (ports.size > MOST_NAMED_PORTS && unrouted.length > 0) {
    const attributes = { class: "port data", x: box.x + box.width / 2, y: box.y - 4 };
    return [svg("text", attributes, `${counted(unrouted.length, "input")} not drawn`)];
  }
  return unrouted.map((edge) => {
    const { x, y } = arrivalOf(edge, box);
    const attributes = { class: `port ${edge.stroke}`, x, y: y - 4, "data-node": edge.from.id };
    const tip = svg("title", {}, `${edge.label}: ${titleOf(edge.from)}`);
    return svg("text", attributes, String(edge.from.id), tip);
  });
}

/** @type {(step: Step, node: IrNode, box: Box, label: string) => Element} */
function nodeShape(step, node, { x, y, width, height }, label) {
  const status = statusOf(step, node.id);
  return svg(
    "g",
    { class: classes("node", status, node.isControl && "control"), "data-node": node.id },
    svg("title", {}, `${titleOf(node)}\n${node.className}`),
    svg("rect", { x, y, width, height, rx: node.isControl ? 2 : height / 2 }),
    svg("text", { x: x + width / 2, y: y + 15 }, label),
    status ? svg("text", { class: "sign", x: x + width + 2, y: y + 3 }, SIGNS[status]) : [],
  );
}
