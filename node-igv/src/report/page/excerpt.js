// Chooses the part of a graph to draw, so that the layout's input is bounded.

export const MOST_NEIGHBOURS = 24;
export const MOST_FURTHER_OUT = 8;
const NEIGHBOURHOOD_DEPTH = 3;

/**
 * Breadth first from `start`, while the budget lasts. It has at least `start`.
 * @template T
 * @param {T} start
 * @param {(item: T) => T[]} neighboursOf
 * @param {(item: T) => number} costOf
 * @param {number} budget
 */
function nearest(start, neighboursOf, costOf, budget) {
  const found = new Set([start]);
  let spent = costOf(start);
  for (const item of found) {
    for (const next of neighboursOf(item)) {
      if (found.has(next)) continue;
      spent += costOf(next);
      if (spent > budget) return found;
      found.add(next);
    }
  }
  return found;
}

/**
 * All blocks if they fit the budget, and else those nearest `focus`.
 * @type {(all: Block[], focus: Block, costOf: (block: Block) => number, budget: number) => Block[]}
 */
export function blocksNear(all, focus, costOf, budget) {
  if (all.reduce((sum, block) => sum + costOf(block), 0) <= budget) return all;
  /** @param {Block} block */
  const neighboursOf = (block) =>
    [block.successors, block.predecessors].flatMap((list) => {
      // All cases of a large switch would crowd out what lies nearer in the code.
      const most = block === focus ? MOST_NEIGHBOURS : MOST_FURTHER_OUT;
      return block === focus || list.length <= most ? list.slice(0, most) : list.slice(0, 1);
    });
  const chosen = nearest(focus, neighboursOf, costOf, budget);
  return all.filter((block) => chosen.has(block));
}

/** @type {(all: IrNode[], focus: IrNode, most: number) => IrNode[]} */
export function nodesNear(all, focus, most) {
  if (all.length <= most) return all;
  /** @param {IrNode} node */
  const neighboursOf = (node) => [
    ...node.own.map((edge) => edge.target),
    ...node.incoming.map((edge) => edge.holder),
  ];
  const chosen = nearest(focus, neighboursOf, () => 1, most);
  return all.filter((node) => chosen.has(node));
}

/** @type {<T>(list: T[], focus: T | undefined, most: number) => T[]} Without `focus`, the end. */
export function stretchAround(list, focus, most) {
  const middle = focus && list.includes(focus) ? list.indexOf(focus) : list.length;
  const start = Math.max(0, Math.min(middle - Math.floor(most / 2), list.length - most));
  return list.slice(start, start + most);
}

/**
 * What leads to the node and what it leads to, a few steps each way. Past the first step, a node
 * with many edges is not followed.
 * @param {IrNode} centre
 */
export function neighbourhoodOf(centre) {
  const nodes = new Set([centre]);
  const met = new Set([centre]);
  const fronts = { from: [centre], to: [centre] };
  for (let distance = 1; distance <= NEIGHBOURHOOD_DEPTH; distance++) {
    for (const end of /** @type {const} */ (["from", "to"])) {
      const most = distance === 1 ? MOST_NEIGHBOURS : MOST_FURTHER_OUT;
      const found = new Set();
      for (const node of fronts[end]) {
        const ends = new Set([...node.own, ...node.incoming].map((edge) => edge[end]));
        const unseen = [...ends].filter((other) => !nodes.has(other));
        for (const other of unseen) met.add(other);
        if (distance > 1 && found.size + unseen.length > most) continue;
        for (const other of unseen.slice(0, most)) found.add(other);
      }
      fronts[end] = [...found];
      for (const node of found) nodes.add(node);
    }
  }
  return { nodes: [...nodes], omitted: met.size - nodes.size };
}
