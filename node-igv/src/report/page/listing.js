// A graph as lines of text: block by block, or nested with each node's children under it.

import { removedNodes } from "./changes.js";
import { clipped } from "./dom.js";
import { graphOf, nodeOf, printedTitleOf, propertiesOf, titleOf, topFieldOf } from "./model.js";

const MOST_OPERANDS = 40;
const LONGEST_NESTED = 1000;
const DEEPEST_INDENT = 40;
/** The properties that are worth a place on the line. */
const REMARKS = ["reg", "dump_spec", "stamp", "location"];

/**
 * A heading has a `block` or a `title`. In an IR of blocks, a block's heading is also a node.
 * @typedef {{ depth: number, node?: IrNode, block?: Block, title?: string }} Line
 */

/** @type {(step: Step, graph: Graph) => Line[]} */
export function linesOf(step, graph) {
  const removed = removedNodes(step);
  const isInOwnOrder = graph.isNested || graph.lines !== null;
  if (isInOwnOrder && step.diff && removed.length > 0) {
    return withRemovedLines(graph, graphOf(step.diff.previous, false));
  }
  const lines = isInOwnOrder ? ownLines(graph) : scheduledLines(graph);
  return [...lines, ...section("Removed", removed)];
}

/** @type {(title: string, nodes: IrNode[]) => Line[]} */
function section(title, nodes) {
  if (nodes.length === 0) return [];
  return [{ depth: 0, title }, ...nodes.map((node) => ({ depth: 1, node }))];
}

/** @type {(graph: Graph) => Line[]} */
function scheduledLines({ blocks, rest }) {
  /** @type {Line[]} */
  const lines = [];
  for (const block of blocks) {
    lines.push({ depth: 0, block });
    for (const node of block.nodes) lines.push({ depth: 1, node });
  }
  return [...lines, ...section(blocks.length > 0 ? rest.name : "Nodes", rest.nodes)];
}

/** @type {(graph: Graph) => Line[]} Those of its text, if it has one. */
function ownLines(graph) {
  if (!graph.lines) return nestedLines(graph);
  return graph.lines.map(([depth, content]) => {
    if (typeof content === "string") return { depth, title: content };
    const node = nodeOf(graph, content);
    return { depth, node, block: node.block.owner === node ? node.block : undefined };
  });
}

/** @param {IrNode} node */
function childrenOf(node) {
  return node.own.filter((edge) => edge.kind === "child").map((edge) => edge.target);
}

/** @type {(graph: Graph) => Line[]} */
function nestedLines({ nodes }) {
  /** @type {Line[]} */
  const lines = [];
  // A dump, unlike a graph, can give a node several parents.
  const listed = new Set();
  const roots = nodes.filter((node) => !node.parent && childrenOf(node).length > 0);
  const pending = roots.reverse().map((node) => ({ node, depth: 0 }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, depth } = next;
    if (listed.has(node)) continue;
    listed.add(node);
    const block = node.block.owner === node ? node.block : undefined;
    lines.push({ node, block, depth: Math.min(depth, DEEPEST_INDENT) });
    for (const child of childrenOf(node).reverse()) pending.push({ node: child, depth: depth + 1 });
  }
  const others = nodes.filter((node) => !listed.has(node));
  return [...lines, ...section("Without a parent", others)];
}

/**
 * Puts each removed node where it was: after the last line before it that has kept its parent.
 * @type {(graph: Graph, previous: Graph) => Line[]}
 */
function withRemovedLines(graph, previous) {
  /** @type {Map<number | undefined, Line[]>} */
  const removedAfter = new Map();
  let lastKept;
  for (const { node, depth } of ownLines(previous)) {
    if (!node) continue;
    const survivor = graph.byId.get(node.id);
    if (!survivor) {
      if (!removedAfter.has(lastKept)) removedAfter.set(lastKept, []);
      removedAfter.get(lastKept)?.push({ node, depth });
    } else if (survivor.parent?.id === node.parent?.id) {
      lastKept = node.id;
    }
  }
  const merged = ownLines(graph).flatMap((line) => {
    const removed = line.node && removedAfter.get(line.node.id);
    return removed ? [line, ...removed] : line;
  });
  return [...(removedAfter.get(undefined) ?? []), ...merged];
}

/**
 * One field of a node on its line: edges, with the text that stands between them.
 * @typedef {{ name: string, sign: string, parts: (Edge | string)[] }} Operand
 */

/**
 * The inputs and successors, with those of one list or `#[edges]` field together.
 * @type {(node: IrNode) => { operands: Operand[], isCut: boolean }}
 */
export function operandsOf(node) {
  const edges = node.own.filter((edge) => edge.kind !== "child");
  const nestedTexts = nestedTextsOf(node);
  const told = new Set();
  /** @type {Operand[]} */
  const operands = [];
  for (const edge of edges.slice(0, MOST_OPERANDS)) {
    if (!nestedTexts.has(topFieldOf(edge))) addPlainOperand(operands, edge);
    else if (!told.has(topFieldOf(edge)))
      operands.push(nestedOperand(node, topFieldOf(edge), nestedTexts));
    told.add(topFieldOf(edge));
  }
  for (const name of nestedTexts.keys()) {
    if (!told.has(name)) operands.push(nestedOperand(node, name, nestedTexts));
  }
  return { operands, isCut: edges.length > MOST_OPERANDS };
}

/** @type {(operands: Operand[], edge: Edge) => void} */
function addPlainOperand(operands, edge) {
  const last = operands.at(-1);
  const lengthOfLast = last?.parts.filter((part) => typeof part !== "string").length;
  const sign = edge.kind === "input" ? ":" : "→";
  if (last?.parts[0] === "[" && edge.label === `${last.name}[${lengthOfLast}]`) {
    last.parts.splice(-1, 0, ", ", edge);
  } else if (edge.label.endsWith("[0]")) {
    operands.push({ name: edge.label.slice(0, -"[0]".length), sign, parts: ["[", edge, "]"] });
  } else {
    operands.push({ name: edge.label, sign, parts: [edge] });
  }
}

/** By field, the texts of the `#[edges]` fields that have edges, as in `[Value(%2), Small(3)]`. */
function nestedTextsOf(/** @type {IrNode} */ node) {
  const texts = new Map();
  for (const [key, text] of propertiesOf(node).filter(([, text]) => /%\d/.test(text))) {
    const name = key.replace(/^data\./, "");
    if (node.own.some((edge) => topFieldOf(edge) === name)) texts.set(name, text);
  }
  return texts;
}

/** @type {(node: IrNode, name: string, texts: Map<string, string>) => Operand} */
function nestedOperand(node, name, texts) {
  const inside = node.own.filter((edge) => topFieldOf(edge) === name);
  const edges = new Map(inside.map((edge) => [`%${edge.target.id}`, edge]));
  // A string is one piece, so that nothing in it is taken for an id.
  const pieces = clipped(texts.get(name) ?? "", LONGEST_NESTED).split(/("(?:\\.|[^"\\])*"|%\d+…?)/);
  return { name, sign: ":", parts: pieces.map((piece) => edges.get(piece) ?? piece) };
}

/** A block goes by its name. A constant outside the code is spelled out, as it has no line near. */
export function operandTextOf(/** @type {Edge} */ { holder, target }) {
  if (target.block.owner === target) return target.block.name;
  const isLoose = holder.parent && !target.parent && target.own.length === 0;
  return isLoose ? `${target.id}‹${clipped(target.caption, 24)}›` : String(target.id);
}

/** @type {(node: IrNode) => string} Without the names of its fields, for where room is short. */
export function plainLineOf(node) {
  const printed = printedTitleOf(node.packed);
  if (printed) return printed;
  const operands = operandsOf(node).operands.map(({ parts }) => {
    return parts.map((part) => (typeof part === "string" ? part : operandTextOf(part))).join("");
  });
  return operands.length > 0 ? `${titleOf(node)} (${operands.join(", ")})` : titleOf(node);
}

/** @type {(node: IrNode) => string[]} Its class, and such things as its type and its source. */
export function remarksOf(node) {
  const simpleClass = node.className.replace(/^.*[.$]|(?<=.)Node$/g, "");
  const values = propertiesOf(node).filter(([name]) => REMARKS.includes(name));
  const remarks = [simpleClass, ...values.map(([, value]) => value)];
  const telling = remarks.filter(
    (text) => !["void", "N/A"].includes(text) && !node.caption.includes(text),
  );
  return telling.map((text) => clipped(text, 100));
}
