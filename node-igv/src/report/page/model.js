// The report's graphs. Each is unpacked when it is first shown.

import { byId, clipped } from "./dom.js";

/** @type {PackedReport} */
export const report = JSON.parse(byId("index").textContent);

/** By their numbers in `node_table.rs`. */
const KINDS = ["input", "successor", "child"];
const STROKES = ["data", "control", "child", "memory", "guard", "other"];
const GRAPHS_KEPT = 8;
const LONGEST_TITLE = 200;

/** @type {Map<string, Graph>} The most recently used is last. */
const unpacked = new Map();

/** @type {(number: number | null, wantsStale: boolean) => Graph} */
export function graphOf(number, wantsStale) {
  const key = `${number} ${wantsStale}`;
  const graph = unpacked.get(key) ?? unpack(packedGraph(number), wantsStale);
  unpacked.delete(key);
  unpacked.set(key, graph);
  if (unpacked.size > GRAPHS_KEPT) {
    const [oldest] = unpacked.keys();
    unpacked.delete(oldest);
  }
  return graph;
}

/** @type {(number: number | null) => PackedGraph} */
function packedGraph(number) {
  if (number === null) {
    return { nodes: [], blocks: [], staleBlocks: null, lines: null, isCaptured: false };
  }
  return JSON.parse(byId(`graph-${number}`).textContent);
}

/** @type {Map<number | null, Uint32Array>} */
const nodePositions = new Map();

/** Where a graph's nodes are in the report's `nodes`. It does not unpack the graph. */
export function nodePositionsOf(/** @type {number | null} */ number) {
  const positions = nodePositions.get(number) ?? Uint32Array.from(packedGraph(number).nodes);
  nodePositions.set(number, positions);
  return positions;
}

/** @type {(packed: PackedGraph, wantsStale: boolean) => Graph} */
function unpack(packed, wantsStale) {
  const rest = emptyBlock("(no block)");
  const nodes = packed.nodes.map((position) => {
    return unpackNode(report.nodes[position], rest, packed.isCaptured);
  });
  /** @type {Graph} */
  const graph = {
    nodes,
    byId: new Map(nodes.map((node) => [node.id, node])),
    edgeCount: 0,
    blocks: [],
    rest,
    isNested: false,
    hasStaleBlocks: packed.staleBlocks !== null,
    lines: packed.lines,
  };
  for (const node of nodes) {
    linkEdges(graph, node);
  }
  addBlocks(graph, wantsStale && packed.staleBlocks ? packed.staleBlocks : packed.blocks);
  rest.nodes = nodes.filter((node) => node.block === rest);
  const isScheduled = graph.blocks.some((block) => !block.owner);
  graph.isNested = !isScheduled && nodes.some((node) => node.parent);
  return graph;
}

/** @type {(packed: PackedNode, block: Block, isCaptured: boolean) => IrNode} */
function unpackNode(packed, block, isCaptured) {
  const [id, caption, className, isControl, , , printed] = packed;
  return {
    id,
    caption: report.strings[caption],
    className: report.strings[className],
    isControl: isControl === 1,
    isC2Root: !isCaptured && report.strings[className] === "Root",
    packed,
    printed,
    own: [],
    incoming: [],
    block,
    parent: undefined,
  };
}

/** @type {(graph: Graph, id: number) => IrNode} For an id that the graph is known to have. */
export function nodeOf(graph, id) {
  return /** @type {IrNode} */ (graph.byId.get(id));
}

/** @type {(graph: Graph, holder: IrNode) => void} */
function linkEdges(graph, holder) {
  const [, , , , , edges] = holder.packed;
  for (const [targetId, kindNumber, stroke, label, type] of edges) {
    const target = nodeOf(graph, targetId);
    const kind = KINDS[kindNumber];
    const edge = {
      holder,
      target,
      from: kind === "input" ? target : holder,
      to: kind === "input" ? holder : target,
      kind,
      stroke: STROKES[stroke],
      label: report.strings[label],
      type: report.strings[type],
    };
    holder.own.push(edge);
    target.incoming.push(edge);
    if (kind === "child") target.parent ??= holder;
  }
  graph.edgeCount += edges.length;
}

/** @type {(name: string) => Block} */
function emptyBlock(name) {
  return { name, nodes: [], successors: [], predecessors: [], loopDepth: 0, isLoopHeader: false };
}

/** @type {(graph: Graph, packedBlocks: PackedBlock[]) => void} */
function addBlocks(graph, packedBlocks) {
  const blocks = packedBlocks.map((packed) => emptyBlock(packed.name));
  for (const [position, packed] of packedBlocks.entries()) {
    const block = blocks[position];
    block.nodes = packed.nodes.map((id) => nodeOf(graph, id));
    block.successors = [...new Set(packed.successors)].map((next) => blocks[next]);
    block.loopDepth = packed.loopDepth;
    block.isLoopHeader = packed.isLoopHeader;
    if (packed.dominator !== null) block.dominator = blocks[packed.dominator];
    if (packed.projection !== null) block.projection = nodeOf(graph, packed.projection);
    if (packed.owner !== null) {
      block.owner = nodeOf(graph, packed.owner);
      block.owner.block = block;
    }
    for (const node of block.nodes) {
      node.block = block;
    }
    for (const next of block.successors) {
      next.predecessors.push(block);
    }
  }
  graph.blocks = blocks;
}

/** @type {(node: IrNode) => [name: string, value: string][]} */
export function propertiesOf(node) {
  const [, , , , properties] = node.packed;
  return properties.map(([name, value]) => [report.strings[name], report.strings[value]]);
}

/** @type {(node: IrNode, wanted: string) => string | undefined} */
export function propertyOf(node, wanted) {
  const [, , , , properties] = node.packed;
  const found = properties.find(([name]) => report.strings[name] === wanted);
  return found && report.strings[found[1]];
}

/** @type {(node: IrNode) => boolean} In C2, a part of a tuple or an arm of a branch. */
export function isProjection(node) {
  return propertyOf(node, "con") !== undefined;
}

/** `cases[2].block` gives `cases`. */
export function topFieldOf(/** @type {Edge} */ edge) {
  return edge.label.split(/[.[]/, 1)[0];
}

/** @type {(node: IrNode) => boolean} Graal keeps these only to deoptimize. */
export function isState(node) {
  return node.incoming.length > 0 && node.incoming.every((edge) => /^state$/i.test(edge.type));
}

/** @param {IrNode} node */
export function titleOf(node) {
  return `${node.id} ${printedTitleOf(node.packed) ?? node.caption}`;
}

/** @type {(line: PrintedLine) => string} */
export function printedTextOf({ pieces }) {
  return pieces.map((piece) => (typeof piece === "string" ? piece : piece[0])).join("");
}

/** @type {(packed: PackedNode) => string | undefined} An instruction's line, or else a name. */
export function printedTitleOf([, , , , , , printed]) {
  if (!printed?.line || printed.name?.startsWith("^")) return printed?.name;
  return clipped(printedTextOf(printed.line), LONGEST_TITLE);
}

/** @param {Block} block */
export function loopNoteOf(block) {
  if (block.isLoopHeader) return `↻ loop header, depth ${block.loopDepth}`;
  return block.loopDepth > 0 ? `loop depth ${block.loopDepth}` : "";
}
