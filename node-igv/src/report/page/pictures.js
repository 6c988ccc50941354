// The three drawings of a graph. Each holds a bounded part of it, and says what it left out.

import { counted } from "./dom.js";
import { drawBlocks, drawInstructions, drawSummary } from "./draw_blocks.js";
import { drawNodes } from "./draw_nodes.js";
import { blocksNear, MOST_FURTHER_OUT, MOST_NEIGHBOURS, neighbourhoodOf } from "./excerpt.js";
import { nodesNear, stretchAround } from "./excerpt.js";
import { ghostsOf, withGhosts } from "./ghosts.js";
import { isState } from "./model.js";
import { emptyPicture } from "./shapes.js";

/** @import { Ghost } from "./ghosts.js" */

const MOST_NODES = 800;
const MOST_NODES_OF_A_BLOCK = 150;
const MOST_BLOCKS = 400;
const MOST_GHOSTS_OF_A_BLOCK = 24;
/** In pixels. */
const WIDEST_ROW = 2000;
const WIDEST_AROUND_NODE = 900;
const WIDEST_IN_BLOCK = 640;

/**
 * What a drawing must have in it, and whether it leaves Graal's other frame states out.
 * @typedef {{ node: IrNode, block: Block, hidesStates: boolean }} Focus
 */

/** @type {(view: View, step: Step, graph: Graph, focus: Focus | undefined) => Picture} */
export function drawView(view, step, graph, focus) {
  if (!focus) return noPicture("This graph has no nodes.");
  if (view === "near") return drawNeighbourhood(step, graph, focus.node);
  if (view === "blocks") return drawControlFlow(step, graph, focus.block);
  if (graph.blocks.length === 0) return drawWithoutBlocks(step, graph, focus.node);
  return drawInBlocks(step, graph, focus);
}

/** @param {string} reason */
function noPicture(reason) {
  return { ...emptyPicture({ width: 0, height: 0 }), notes: [reason] };
}

/** @type {(step: Step, graph: Graph, centre: IrNode) => Picture} */
function drawNeighbourhood(step, graph, centre) {
  const { nodes, omitted } = neighbourhoodOf(centre);
  const picture = drawNodes(step, nodes, {
    widestRow: WIDEST_AROUND_NODE,
    showsBlocks: graph.blocks.length > 0,
  });
  const limits = `${MOST_NEIGHBOURS} each way, then ${MOST_FURTHER_OUT} a step`;
  const reason = `, without ${counted(omitted, "neighbour")}: it shows ${limits}`;
  picture.notes.push(`Around node ${centre.id}${omitted > 0 ? reason : ""}.`);
  return picture;
}

/** @type {(step: Step, graph: Graph, focus: Block) => Picture} */
function drawControlFlow(step, graph, focus) {
  if (graph.blocks.length === 0) return noPicture("Nothing to draw: this graph has no blocks.");
  const centre = focus === graph.rest ? graph.blocks[0] : focus;
  const blocks = blocksNear(graph.blocks, centre, () => 1, MOST_BLOCKS);
  const { byHome } = ghostsOf(step, graph);
  const picture = drawBlocks(step, blocks, (block) => {
    const removed = (byHome.get(block) ?? []).map(({ node }) => node);
    return drawSummary(step, block, removed);
  });
  if (blocks.length < graph.blocks.length) {
    picture.notes.push(partNote(blocks.length, graph, centre, counted(MOST_BLOCKS, "block")));
  }
  return picture;
}

/** @type {(drawn: number, graph: Graph, centre: Block, limit: string) => string} */
function partNote(drawn, graph, centre, limit) {
  const all = counted(graph.blocks.length, "block");
  const part = `Only ${drawn} of ${all} are drawn, around ${centre.name}`;
  return `${part}: a drawing holds at most ${limit}.`;
}

/** @type {(step: Step, graph: Graph, focus: IrNode) => Picture} */
function drawWithoutBlocks(step, graph, focus) {
  const centre = graph.byId.has(focus.id) ? focus : survivorNear(focus, graph);
  const nodes = nodesNear(graph.nodes, centre, MOST_NODES);
  const widestRow = graph.isNested ? Infinity : WIDEST_ROW;
  const ghosts = ghostsToDraw(step, graph, graph.rest, focus);
  const picture = drawNodes(step, withGhosts(nodes, ghosts), { widestRow, showsBlocks: false });
  noteUndrawnGhosts(picture, step, graph, [graph.rest]);
  if (nodes.length < graph.nodes.length) {
    const part = `Only ${nodes.length} of ${counted(graph.nodes.length, "node")} are drawn`;
    picture.notes.push(`${part}, around node ${focus.id}: a drawing holds ${MOST_NODES} nodes.`);
  }
  return picture;
}

/** @type {(ghost: IrNode, graph: Graph) => IrNode} */
function survivorNear({ own, incoming }, graph) {
  const neighbours = [...own.map((edge) => edge.target), ...incoming.map((edge) => edge.holder)];
  return neighbours.flatMap(({ id }) => graph.byId.get(id) ?? []).at(0) ?? graph.nodes[0];
}

/** @type {(step: Step, graph: Graph, block: Block, focus: IrNode) => Ghost[]} */
function ghostsToDraw(step, graph, block, focus) {
  const { byId, byHome } = ghostsOf(step, graph);
  return stretchAround(byHome.get(block) ?? [], byId.get(focus.id), MOST_GHOSTS_OF_A_BLOCK);
}

/** @type {(picture: Picture, step: Step, graph: Graph, blocks: Block[]) => void} */
function noteUndrawnGhosts(picture, step, graph, blocks) {
  const { byHome } = ghostsOf(step, graph);
  const ghosts = blocks.flatMap((block) => byHome.get(block) ?? []);
  const count = ghosts.filter(({ node }) => !picture.places.has(node.id)).length;
  if (count === 0) return;
  const limit = `a block shows ${MOST_GHOSTS_OF_A_BLOCK}`;
  picture.notes.push(`Without ${counted(count, "removed node")}: ${limit}.`);
}

/** @param {IrNode} node */
function servesOnlyStates(node) {
  if (node.isControl || node.incoming.length === 0) return false;
  return isState(node) || node.incoming.every((edge) => isState(edge.holder));
}

/** @type {(step: Step, graph: Graph, focus: Focus) => Picture} */
function drawInBlocks(step, graph, focus) {
  // In an IR of blocks the rest is functions and constants, and the latter are named where used.
  /** @param {Block} block */
  const ghostsIn = (block) => ghostsToDraw(step, graph, block, focus.node);
  const hasRest = graph.rest.nodes.length + ghostsIn(graph.rest).length > 0;
  const showsRest = graph.isNested ? focus.block === graph.rest : hasRest;
  const all = showsRest ? [...graph.blocks, graph.rest] : graph.blocks;
  /** @param {Block} block */
  const costOf = (block) =>
    Math.min(Math.max(block.nodes.length, 2), MOST_NODES_OF_A_BLOCK) + ghostsIn(block).length;
  const blocks = blocksNear(all, focus.block, costOf, MOST_NODES);
  const picture = drawBlocks(step, blocks, (block) => {
    const ghosts = ghostsIn(block);
    const wanted = withGhosts(block.nodes, ghosts).filter((node) => {
      return !focus.hidesStates || node === focus.node || !servesOnlyStates(node);
    });
    const nodes = stretchAround(wanted, focus.node, MOST_NODES_OF_A_BLOCK + ghosts.length);
    if (graph.isNested) return drawInstructions(step, nodes);
    if (nodes.length === 0) return emptyPicture({ width: 0, height: 0 });
    return drawNodes(step, nodes, {
      widestRow: all.length > 1 ? WIDEST_IN_BLOCK : WIDEST_ROW,
      showsBlocks: false,
    });
  });

  if (!focus.hidesStates) noteUndrawnGhosts(picture, step, graph, blocks);
  if (blocks.length < all.length) {
    const drawn = blocks.filter((block) => block !== graph.rest).length;
    picture.notes.push(partNote(drawn, graph, focus.block, counted(MOST_NODES, "node")));
  }
  const cut = blocks.filter((block) => block.nodes.length > MOST_NODES_OF_A_BLOCK);
  if (cut.length > 0) {
    const names = cut.map((block) => block.name).join(", ");
    picture.notes.push(
      `Part of ${names} is left out: a block holds ${MOST_NODES_OF_A_BLOCK} nodes.`,
    );
  }
  return picture;
}
