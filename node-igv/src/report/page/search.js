// Finds nodes by id, block, class, caption or value.

import { removedNodes } from "./changes.js";
import { propertiesOf } from "./model.js";

/** @type {WeakMap<PackedNode, { name: string, values: string }>} */
const searchTexts = new WeakMap();

/** In lower case. Graphs share most of their packed nodes, and so these. */
function searchTextOf(/** @type {IrNode} */ node) {
  let texts = searchTexts.get(node.packed);
  if (!texts) {
    const values = propertiesOf(node).map(([, value]) => value);
    const simpleClass = node.className.split(".").at(-1);
    texts = {
      name: `${node.caption}\n${simpleClass}`.toLowerCase(),
      values: [node.className, ...values].join("\n").toLowerCase(),
    };
    searchTexts.set(node.packed, texts);
  }
  return texts;
}

/**
 * The matches in the graph and among the nodes that the step removed, the best first. The name of
 * a block finds only that block's nodes.
 * @type {(step: Step, graph: Graph, query: string) => IrNode[]}
 */
export function findNodes(step, graph, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const block = graph.blocks.find(({ name }) => name.toLowerCase() === wanted);
  if (block) return block.owner ? [block.owner, ...block.nodes] : block.nodes;

  const wantedId = /^%?-?\d+$/.test(wanted) ? Number(wanted.replace("%", "")) : null;
  const withId = [];
  const withName = [];
  const withValue = [];
  for (const node of [...graph.nodes, ...removedNodes(step)]) {
    const { name, values } = searchTextOf(node);
    if (node.id === wantedId) withId.push(node);
    else if (name.includes(wanted)) withName.push(node);
    else if (values.includes(wanted)) withValue.push(node);
  }
  return [...withId, ...withName, ...withValue];
}
