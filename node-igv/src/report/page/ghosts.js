// Ghosts are the nodes that a step removed and nothing replaced. They are drawn where they were.

import { removedNodes } from "./changes.js";
import { graphOf } from "./model.js";

/**
 * @typedef {object} Ghost
 * @property {IrNode} node As it was in the graph before.
 * @property {Block} home The block of this graph that it is drawn in.
 * @property {IrNode} [after] The last node before it that is still in that block.
 *
 * @typedef {{ byId: Map<number, Ghost>, byHome: Map<Block, Ghost[]> }} Ghosts
 */

/** @type {{ step: Step, graph: Graph, ghosts: Ghosts } | undefined} */
let lastGhosts;

/** @type {(step: Step, graph: Graph) => Ghosts} */
export function ghostsOf(step, graph) {
  if (lastGhosts?.step !== step || lastGhosts.graph !== graph) {
    lastGhosts = { step, graph, ghosts: findGhosts(step, graph) };
  }
  return lastGhosts.ghosts;
}

/** @type {(step: Step, graph: Graph) => Ghosts} */
function findGhosts(step, graph) {
  /** @type {Ghosts} */
  const ghosts = { byId: new Map(), byHome: new Map() };
  if (!step.diff) return ghosts;
  const replaced = new Set(step.diff.replacements.map(([removed]) => removed));
  const unreplaced = new Set(removedNodes(step).filter(({ id }) => !replaced.has(id)));
  if (unreplaced.size === 0) return ghosts;

  const previous = graphOf(step.diff.previous, false);
  for (const [block, home] of homesOf(previous, graph)) {
    const inHome = ghosts.byHome.get(home) ?? [];
    ghosts.byHome.set(home, inHome);
    let after = block.owner && home.owner?.id !== block.owner.id ? home.nodes.at(-1) : undefined;
    for (const node of membersOf(block)) {
      const survivor = graph.byId.get(node.id);
      if (survivor?.block === home && survivor !== home.owner) after = survivor;
      if (!unreplaced.has(node)) continue;
      const ghost = { node, home, after };
      inHome.push(ghost);
      ghosts.byId.set(node.id, ghost);
    }
  }
  return ghosts;
}

/** @param {Block} block */
function membersOf({ owner, nodes }) {
  return owner ? [owner, ...nodes] : nodes;
}

/**
 * For each block of `previous`, the block that has its control now. One that is gone goes with its
 * nearest dominator that is not.
 * @type {(previous: Graph, graph: Graph) => Map<Block, Block>}
 */
function homesOf(previous, graph) {
  const homes = new Map([[previous.rest, graph.rest]]);
  for (const block of previous.blocks) {
    const survivors = membersOf(block).flatMap(({ id }) => graph.byId.get(id) ?? []);
    const placed = survivors.filter((node) => node.block !== graph.rest);
    const heir = placed.find((node) => node.isControl || node === node.block.owner);
    if (heir) homes.set(block, heir.block);
  }
  for (const block of previous.blocks) {
    const gone = [];
    /** @type {Block | undefined} */
    let above = block;
    for (; above && !homes.has(above); above = above.dominator) gone.push(above);
    const home = (above && homes.get(above)) ?? graph.rest;
    for (const each of gone) homes.set(each, home);
  }
  return homes;
}

/** @type {(nodes: IrNode[], ghosts: Ghost[]) => IrNode[]} Each ghost in its old place. */
export function withGhosts(nodes, ghosts) {
  const present = new Set(nodes);
  /** @type {Map<IrNode | undefined, IrNode[]>} */
  const following = new Map();
  for (const { node, after } of ghosts) {
    const before = after && present.has(after) ? after : undefined;
    if (!following.has(before)) following.set(before, []);
    following.get(before)?.push(node);
  }
  const rest = nodes.flatMap((node) => [node, ...(following.get(node) ?? [])]);
  return [...(following.get(undefined) ?? []), ...rest];
}
