// Places boxes of any sizes in rows, with the arrows between them running downwards.
//
//   row 0   [ a ]      [ b ]     Cycles are cut, and each box gets a row.
//             |  \       |       An arrow gets a bend, o, in each row that it passes.
//   row 1   [ c ]  o   [ d ]     Each row is ordered so that few links cross.
//                \ |  /          Then all are pulled towards their neighbours.
//   row 2        [ e ]
//
// Invariant: a link joins two adjacent rows. Nothing recurses, and the limits bound the bends.

/** Arrows past these limits get no route, and nor does data that runs upwards. */
export const MOST_ARROWS = 4000;
const LONGEST_DATA_ARROW = 8;
const LONGEST_CONTROL_ARROW = 60;
const SWEEPS = 10;
const BEND_GAP = 10;
/** How much wider than its widest row a drawing may be. */
const SLACK = 1.15;
/** How much harder control pulls than data, and a link between bends. That keeps them straight. */
const CONTROL_WEIGHT = 6;
const BEND_WEIGHT = 4;

/**
 * A box or a bend in its row. `x` is its middle, and `position` its place from the left.
 * @typedef {{ width: number, row: number, x: number, position: number } & Links} Item
 * @typedef {{ above: Link[], below: Link[] }} Links
 * @typedef {{ item: Item, weight: number }} Link
 */

/**
 * Cycles are cut where a search that starts at the first vertex finds them.
 * @type {(vertices: Vertex[], arrows: Arrow[], spacing: Spacing) => Layout}
 */
export function layOut(vertices, allArrows, spacing) {
  const arrows = allArrows.slice(0, MOST_ARROWS);
  const rowNumbers = chooseRows(vertices, arrows, spacing);
  const items = vertices.map(({ width }, at) => newItem(width + spacing.columnGap, rowNumbers[at]));
  const chains = linkThroughBends(items, arrows, spacing.sharedEnd);
  const rows = firstOrder(items);
  reduceCrossings(rows);
  const width = pullTogether(rows);

  const heights = rows.map(() => 0);
  for (const [at, { height }] of vertices.entries()) {
    heights[rowNumbers[at]] = Math.max(heights[rowNumbers[at]], height);
  }
  const tops = [0];
  for (const [row, height] of heights.entries()) {
    tops.push(tops[row] + height + spacing.rowGap);
  }
  const boxes = vertices.map(({ width, height }, at) => {
    return { x: items[at].x - width / 2, y: tops[items[at].row], width, height };
  });
  const routes = arrows.map(({ from, to }, at) => {
    const isBack = rowNumbers[to] < rowNumbers[from];
    const passes = chains[at]?.map(({ x, row }) => {
      const bottom = tops[row] + heights[row];
      return { x, fromY: isBack ? bottom : tops[row], toY: isBack ? tops[row] : bottom };
    });
    const startY = tops[rowNumbers[from]] + heights[rowNumbers[from]];
    return passes && { isBack, startY, passes };
  });
  return { boxes, routes, width, height: Math.max(0, tops[rows.length] - spacing.rowGap) };
}

/** @type {(width: number, row: number) => Item} */
function newItem(width, row) {
  return { width, row, x: 0, position: 0, above: [], below: [] };
}

/**
 * The search follows control first, so that a cycle is cut at a data arrow if it has one.
 * @type {(vertices: Vertex[], arrows: Arrow[]) => number[]}
 */
function reversePostorder(vertices, arrows) {
  /** @type {number[][]} The next to follow is last. */
  const unfollowed = vertices.map(() => []);
  for (const isControl of [false, true]) {
    for (const arrow of arrows) {
      if (arrow.isControl === isControl) unfollowed[arrow.from].push(arrow.to);
    }
  }
  const all = [...vertices.keys()];
  const seen = new Set();
  const postorder = [];
  for (const start of [...all.filter((at) => vertices[at].isControl), ...all]) {
    const path = seen.has(start) ? [] : [start];
    while (path.length > 0) {
      const vertex = path[path.length - 1];
      seen.add(vertex);
      const next = unfollowed[vertex].pop();
      if (next === undefined) {
        postorder.push(vertex);
        path.pop();
      } else if (!seen.has(next)) {
        path.push(next);
      }
    }
  }
  return postorder.reverse();
}

/**
 * Control goes as high as it can, and a value just above its first use.
 * @type {(vertices: Vertex[], arrows: Arrow[], spacing: Spacing) => number[]}
 */
function chooseRows(vertices, arrows, { widestRow, columnGap }) {
  const order = reversePostorder(vertices, arrows);
  const turns = vertices.map(() => 0);
  for (const [turn, vertex] of order.entries()) turns[vertex] = turn;
  /** @type {number[][]} */
  const below = vertices.map(() => []);
  for (const { from, to } of arrows) {
    if (turns[from] < turns[to]) below[from].push(to);
  }

  const rows = vertices.map(() => 0);
  /** @param {number} vertex */
  const pushDownAfter = (vertex) => {
    for (const next of below[vertex]) rows[next] = Math.max(rows[next], rows[vertex] + 1);
  };
  for (const vertex of order) pushDownAfter(vertex);
  for (const vertex of order.toReversed()) {
    if (vertices[vertex].isControl || below[vertex].length === 0) continue;
    rows[vertex] = Math.min(...below[vertex].map((next) => rows[next])) - 1;
  }

  // What does not fit in its row moves down. A box without arrows takes the room that is left.
  const linked = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const byRow = order.toSorted((a, b) => rows[a] - rows[b] || a - b);
  const loose = byRow.filter((vertex) => !linked.has(vertex));
  /** @type {number[]} */
  const taken = [];
  for (const vertex of [...byRow.filter((vertex) => linked.has(vertex)), ...loose]) {
    const width = vertices[vertex].width + columnGap;
    while (taken[rows[vertex]] > 0 && taken[rows[vertex]] + width > widestRow) rows[vertex] += 1;
    taken[rows[vertex]] = (taken[rows[vertex]] ?? 0) + width;
    pushDownAfter(vertex);
  }
  return rows;
}

/** @type {(upper: Item, lower: Item, weight: number) => void} */
function link(upper, lower, weight) {
  if (lower.above.some(({ item }) => item === upper)) return;
  upper.below.push({ item: lower, weight });
  lower.above.push({ item: upper, weight });
}

/**
 * Appends bends to `items`, and gives those of each arrow. An arrow that runs upwards also passes
 * the rows of its ends, since it leaves at a bottom and arrives at a top like any other.
 * @type {(items: Item[], arrows: Arrow[], sharedEnd: "from" | "to") => (Item[] | undefined)[]}
 */
function linkThroughBends(items, arrows, sharedEnd) {
  /** @type {Map<string, Item>} */
  const bends = new Map();
  return arrows.map((arrow) => {
    const isBack = items[arrow.to].row < items[arrow.from].row;
    const upper = items[isBack ? arrow.to : arrow.from];
    const lower = items[isBack ? arrow.from : arrow.to];
    const span = lower.row - upper.row;
    const longest = arrow.isControl ? LONGEST_CONTROL_ARROW : LONGEST_DATA_ARROW;
    if (span === 0 || span > longest || (isBack && !arrow.isControl)) return undefined;

    const chain = [];
    const inset = isBack ? 0 : 1;
    for (let row = upper.row + inset; row <= lower.row - inset; row++) {
      const key = `${arrow[sharedEnd]} ${row} ${isBack} ${arrow.isControl}`;
      const bend = bends.get(key) ?? newItem(BEND_GAP, row);
      if (!bends.has(key)) items.push(bend);
      bends.set(key, bend);
      chain.push(bend);
    }
    const path = isBack ? chain : [upper, ...chain, lower];
    for (let at = 1; at < path.length; at++) {
      const joinsBends = isBack || (at > 1 && at < path.length - 1);
      const weight = (arrow.isControl ? CONTROL_WEIGHT : 1) * (joinsBends ? BEND_WEIGHT : 1);
      link(path[at - 1], path[at], weight);
    }
    if (!isBack) return chain;
    link(upper, chain[1], 1);
    link(chain[span - 1], lower, 1);
    return chain.reverse();
  });
}

/** @type {(items: Item[]) => Item[][]} Depth first, which draws a tree with no crossing. */
function firstOrder(items) {
  const rowCount = items.reduce((count, { row }) => Math.max(count, row + 1), 0);
  /** @type {Item[][]} */
  const rows = Array.from({ length: rowCount }, () => []);
  const seen = new Set();
  const pending = items.filter((item) => item.above.length === 0).reverse();
  for (let item = pending.pop(); item; item = pending.pop()) {
    if (seen.has(item)) continue;
    seen.add(item);
    item.position = rows[item.row].length;
    rows[item.row].push(item);
    for (const next of item.below.toReversed()) pending.push(next.item);
  }
  return rows;
}

/** @type {(links: Link[], key: "x" | "position") => number} */
function weightedMean(links, key) {
  let sum = 0;
  for (const { item, weight } of links) sum += item[key] * weight;
  return sum / totalWeight(links);
}

/** @param {Link[]} links */
function totalWeight(links) {
  return links.reduce((sum, { weight }) => sum + weight, 0);
}

/** @param {Item[][]} rows */
function reduceCrossings(rows) {
  let best = rows.slice();
  let fewest = countCrossings(rows);
  for (let sweep = 0; sweep < SWEEPS && fewest > 0; sweep++) {
    const isDownwards = sweep % 2 === 0;
    const numbers = [...rows.keys()];
    for (const number of isDownwards ? numbers : numbers.reverse()) {
      rows[number] = sortedByNeighbours(rows[number], isDownwards ? "above" : "below");
    }
    const crossings = countCrossings(rows);
    if (crossings < fewest) {
      fewest = crossings;
      best = rows.slice();
    }
  }
  for (const [number, row] of best.entries()) rows[number] = row;
}

/**
 * An item that has no neighbour on that side stays where it is.
 * @type {(row: Item[], side: "above" | "below") => Item[]}
 */
function sortedByNeighbours(row, side) {
  const linked = row.filter((item) => item[side].length > 0);
  const keyed = linked.map((item) => ({ item, key: weightedMean(item[side], "position") }));
  keyed.sort((a, b) => a.key - b.key);
  let next = 0;
  const sorted = row.map((item) => (item[side].length > 0 ? keyed[next++].item : item));
  for (const [position, item] of sorted.entries()) item.position = position;
  return sorted;
}

/** @param {Item[][]} rows */
function countCrossings(rows) {
  let crossings = 0;
  for (let number = 1; number < rows.length; number++) {
    // By position in the lower row, the links that arrive from items further left.
    const arrived = rows[number].map(() => 0);
    for (const { below } of rows[number - 1]) {
      for (const { item } of below) {
        for (let at = item.position + 1; at < arrived.length; at++) crossings += arrived[at];
      }
      for (const { item } of below) arrived[item.position] += 1;
    }
  }
  return crossings;
}

/** @param {Item[]} row */
function widthOf(row) {
  return row.reduce((sum, { width }) => sum + width, 0);
}

/** @type {(rows: Item[][]) => number} Sets every `x`, from 0 on, and gives the width of all. */
function pullTogether(rows) {
  // Left to themselves, rows would slide apart until the drawing is mostly empty.
  const room = SLACK * Math.max(0, ...rows.map(widthOf));
  for (const item of rows.flat()) item.x = room / 2;
  const upwards = rows.toReversed();
  // Following one side alone carries a position through all rows at once. Both sides then even out.
  for (const row of rows) placeRow(row, room, (item) => item.above);
  for (const row of upwards) placeRow(row, room, (item) => item.below);
  for (const row of rows) placeRow(row, room, (item) => item.above);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of [...upwards, ...rows])
      placeRow(row, room, (item) => [...item.above, ...item.below]);
  }
  const items = rows.flat();
  const left = items.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity);
  for (const item of items) item.x = Math.round(item.x - left);
  return items.reduce((most, { x, width }) => Math.max(most, x + width / 2), 0);
}

/**
 * Puts each item as near its neighbours as the order allows. Items that would overlap join in a
 * run, which moves as one by the mean of the shifts that they want.
 * @type {(row: Item[], room: number, linksOf: (item: Item) => Link[]) => void}
 */
function placeRow(row, room, linksOf) {
  /** @type {{ length: number, weight: number, shift: number }[]} */
  const runs = [];
  let width = 0;
  for (const item of row) {
    const links = linksOf(item);
    const wanted = links.length > 0 ? weightedMean(links, "x") : item.x;
    item.x = width + item.width / 2;
    width += item.width;
    const run = { length: 1, weight: totalWeight(links) || 0.1, shift: wanted - item.x };
    for (let left = runs.at(-1); left && left.shift > run.shift; left = runs.at(-1)) {
      const weight = left.weight + run.weight;
      run.shift = (left.shift * left.weight + run.shift * run.weight) / weight;
      run.weight = weight;
      run.length += left.length;
      runs.pop();
    }
    runs.push(run);
  }
  let start = 0;
  for (const { length, shift } of runs) {
    const allowed = Math.max(0, Math.min(room - width, shift));
    for (const item of row.slice(start, start + length)) item.x += allowed;
    start += length;
  }
}
