// Says which way each successor of a branch is. Where the graph leaves that open, it says nothing.

import { isProjection, propertyOf, topFieldOf } from "./model.js";

/** @typedef {{ to: Block | undefined, label: string }} Way */

/** @type {(block: Block) => Map<Block, string>} By successor. */
export function exitLabels(block) {
  const control = block.nodes.filter((node) => node.isControl);
  const ways = [...projectionWays(block, control), ...control.flatMap(successorWays)];
  const labels = new Map();
  for (const { to, label } of ways) {
    if (to) labels.set(to, labels.has(to) ? `${labels.get(to)}, ${label}` : label);
  }
  return labels;
}

/** @type {(block: Block, control: IrNode[]) => Way[]} Those of a branch of C2's. */
function projectionWays(block, control) {
  /** @param {IrNode} node */
  const controlUsers = (node) => {
    const uses = node.incoming.filter((edge) => edge.kind === "input" && edge.stroke === "control");
    return uses.map((edge) => edge.holder);
  };
  const isBranchProjection = (/** @type {IrNode} */ node) =>
    isProjection(node) && propertyOf(node, "is_block_proj") !== undefined;
  const projections = control.flatMap(controlUsers).filter(isBranchProjection);
  if (projections.length < 2) return [];

  const headed = new Map(block.successors.map((next) => [next.projection, next]));
  const onlyWayTo = onlyWaysFrom(block);
  return projections.map((projection) => {
    const next = projection.block === block ? controlUsers(projection).at(0) : projection;
    const to = headed.get(projection) ?? (next && onlyWayTo.get(next.block));
    return { to, label: projectionLabel(projection) };
  });
}

/**
 * A file's blocks do not say which projection each belongs to, and one without control may stand on
 * the edge. So this gives the successor that leads to a block, unless several do.
 * @param {Block} block
 */
function onlyWaysFrom(block) {
  /** @type {Map<Block, Block | undefined>} */
  const ways = new Map();
  for (const next of block.successors) {
    const isOnEdge = !next.nodes.some((node) => node.isControl);
    for (const target of isOnEdge ? next.successors : [next]) {
      ways.set(target, ways.has(target) ? undefined : next);
    }
  }
  return ways;
}

/** The arms of a switch or of a call all have one name, so they go by their numbers. */
function projectionLabel(/** @type {IrNode} */ projection) {
  const { className } = projection;
  return className.startsWith("If") ? className : `#${propertyOf(projection, "con")}`;
}

/** @type {(branch: IrNode) => Way[]} */
function successorWays(branch) {
  const edges = branch.own.filter((edge) => edge.kind === "successor");
  if (edges.length < 2) return [];
  const printed = branch.printed?.line;
  if (printed) {
    const blocks = new Map(edges.map(({ to }) => [to.id, to.block]));
    return printed.ways.map(([successor, label]) => ({ to: blocks.get(successor), label }));
  }
  const labels = listLabels(branch, edges) ?? distinctParts(edges.map((edge) => edge.label));
  return edges.map((edge, at) => ({ to: edge.to.block, label: labels[at] }));
}

/**
 * For successors that are the items of one list, if something tells more than their positions.
 * @type {(branch: IrNode, edges: Edge[]) => string[] | undefined}
 */
function listLabels(branch, edges) {
  const field = topFieldOf(edges[0]);
  if (!edges.every((edge, at) => edge.label.startsWith(`${field}[${at}]`))) return undefined;
  if (edges.length === 2 && isConditional(branch)) return ["true", "false"];
  const items = partsInside(propertyOf(branch, field) ?? "");
  const data = items.map(dataOf);
  const areTelling = items.length === edges.length && new Set(data).size === edges.length;
  return areTelling && data.every(Boolean) ? data : undefined;
}

/** Whether it calls itself `If`, by its class or by a variant, or has an input `condition`. */
function isConditional(/** @type {IrNode} */ branch) {
  const inputs = branch.own.filter((edge) => edge.kind === "input");
  const fields = new Set(inputs.map(topFieldOf));
  const hasVariant = [...fields].some((field) => /^If\(/.test(propertyOf(branch, field) ?? ""));
  return branch.className === "If" || hasVariant || fields.has("condition");
}

/** `Case(key: 7, block: %2, arguments: [])` gives `key: 7`, and `Default(%3)` gives `Default`. */
function dataOf(/** @type {string} */ item) {
  const holdsEdges = /%\d|(^|: )(\[\]|_)$/;
  const data = partsInside(item).filter((part) => !holdsEdges.test(part.replace(/".*"/, '""')));
  return data.length > 0 ? data.join(" ") : (/^\w*/.exec(item)?.[0] ?? "");
}

/** `[a, B(c, d)]` gives `a` and `B(c, d)`. */
function partsInside(/** @type {string} */ text) {
  const parts = [];
  let depth = 0;
  let start = 0;
  // A string is one token, so that nothing in it is taken for a bracket.
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\])*"|[[\](){},]/g)) {
    const isOpening = "([{".includes(token);
    const isClosing = ")]}".includes(token);
    if (depth === 1 && (isClosing || token === ",")) parts.push(text.slice(start, index).trim());
    if (isOpening) depth += 1;
    if (depth === 1 && (isOpening || token === ",")) start = index + 1;
    if (isClosing) depth -= 1;
  }
  return parts;
}

/**
 * Keeps of each path what tells it from the others: `targets[0].block` gives `#0`, and
 * `otherwise.block` gives `otherwise`.
 * @param {string[]} paths
 */
function distinctParts(paths) {
  const stepsOfEach = paths.map((path) => path.split(/(?=[.[])/));
  /** @type {Map<string, number>} */
  const pathsThrough = new Map();
  for (const start of stepsOfEach.flatMap(startsOf)) {
    pathsThrough.set(start, (pathsThrough.get(start) ?? 0) + 1);
  }
  return stepsOfEach.map((steps) => {
    const counts = startsOf(steps).map((start) => pathsThrough.get(start));
    const shared = counts.filter((count) => count === paths.length).length;
    const end = counts.includes(1) ? counts.indexOf(1) + 1 : steps.length;
    const own = steps.slice(Math.min(shared, end - 1), end).join("");
    return own.replace(/\[(\d+)\]/g, " #$1").replace(/^[. ]|(?<=.)Successor$/g, "");
  });
}

/** @param {string[]} steps */
function startsOf(steps) {
  return steps.map((_, at) => steps.slice(0, at + 1).join(""));
}
