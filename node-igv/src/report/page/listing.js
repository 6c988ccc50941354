// A graph as lines of text: block by block, or nested with each node's children under it.

import { removedNodes } from "./changes.js";
import { clipped } from "./dom.js";
import { graphOf, propertiesOf, titleOf } from "./model.js";

const MOST_OPERANDS = 40;
const DEEPEST_INDENT = 40;
/** The properties of C2 and Graal that are worth a place on the line. */
const REMARKS = ["reg", "dump_spec", "stamp"];

/**
 * A heading has a `block` or a `title`. In an IR of blocks, a block's heading is also a node.
 * @typedef {{ depth: number, node?: IrNode, block?: Block, title?: string }} Line
 */

/** @type {(step: Step, graph: Graph) => Line[]} */
export function linesOf(step, graph) {
  const removed = removedNodes(step);
  if (graph.isNested && step.diff && removed.length > 0) {
    return withRemovedLines(graph, graphOf(step.diff.previous, false));
  }
  const lines = graph.isNested ? nestedLines(graph) : scheduledLines(graph);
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
  for (const { node, depth } of nestedLines(previous)) {
    if (!node) continue;
    const survivor = graph.byId.get(node.id);
    if (!survivor) {
      if (!removedAfter.has(lastKept)) removedAfter.set(lastKept, []);
      removedAfter.get(lastKept)?.push({ node, depth });
    } else if (survivor.parent?.id === node.parent?.id) {
      lastKept = node.id;
    }
  }
  const merged = nestedLines(graph).flatMap((line) => {
    const removed = line.node && removedAfter.get(line.node.id);
    return removed ? [line, ...removed] : line;
  });
  return [...(removedAfter.get(undefined) ?? []), ...merged];
}

/**
 * The inputs and successors, with those of one list together: `values: [3, 4]`.
 * @param {IrNode} node
 */
export function operandsOf(node) {
  /** @type {{ name: string, isList: boolean, edges: Edge[] }[]} */
  const groups = [];
  const edges = node.own.filter((edge) => edge.kind !== "child");
  for (const edge of edges.slice(0, MOST_OPERANDS)) {
    const last = groups.at(-1);
    if (last?.isList && edge.label === `${last.name}[${last.edges.length}]`) {
      last.edges.push(edge);
    } else {
      const isList = edge.label.endsWith("[0]");
      const name = isList ? edge.label.slice(0, -"[0]".length) : edge.label;
      groups.push({ name, isList, edges: [edge] });
    }
  }
  return { groups, isCut: edges.length > MOST_OPERANDS };
}

/** A block goes by its name. A constant outside the code is spelled out, as it has no line near. */
export function operandTextOf(/** @type {Edge} */ { holder, target }) {
  if (target.block.owner === target) return target.block.name;
  const isLoose = holder.parent && !target.parent && target.own.length === 0;
  return isLoose ? `${target.id}‹${clipped(target.caption, 24)}›` : String(target.id);
}

/** @type {(node: IrNode) => string} Without the names of its fields, for where room is short. */
export function plainLineOf(node) {
  const operands = operandsOf(node).groups.map(({ isList, edges }) => {
    const targets = edges.map(operandTextOf).join(", ");
    return isList ? `[${targets}]` : targets;
  });
  return operands.length > 0 ? `${titleOf(node)} (${operands.join(", ")})` : titleOf(node);
}

/** @type {(node: IrNode) => string[]} Its class, and what C2 or Graal says of its value. */
export function remarksOf(node) {
  const simpleClass = node.className.replace(/^.*[.$]|(?<=.)Node$/g, "");
  const values = propertiesOf(node).filter(([name]) => REMARKS.includes(name));
  const remarks = [simpleClass, ...values.map(([, value]) => value)];
  const telling = remarks.filter(
    (text) => !["void", "N/A"].includes(text) && !node.caption.includes(text),
  );
  return telling.map((text) => clipped(text, 100));
}
