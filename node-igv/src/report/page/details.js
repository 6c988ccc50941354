// The panel that tells all about a step, a block or a node.

import { blockLink, nodeLink, phaseLink } from "./address.js";
import { changesOf, historyOf, removedNodes, SIGNS, statusesOf, statusOf } from "./changes.js";
import { byId, counted, html, milliseconds } from "./dom.js";
import { exitLabels } from "./exits.js";
import { graphOf, loopNoteOf, nodeOf, propertiesOf, titleOf } from "./model.js";

/** @import { Piece } from "./changes.js" */

const ROWS_AT_ONCE = 200;

/** @typedef {Element | string | (Element | string)[]} Cell */

/**
 * Fills `list` with the first items, and gives a button that adds more if there are any.
 * @type {<T>(list: Element, items: T[], rowOf: (item: T) => Element) => Element[]}
 */
function fillInParts(list, items, rowOf) {
  const button = html("button", { type: "button", class: "more" });
  const addPart = () => {
    const start = list.childElementCount;
    const rows = items.slice(start, start + ROWS_AT_ONCE).map(rowOf);
    list.append(...rows);
    const left = items.length - list.childElementCount;
    button.textContent =
      left > ROWS_AT_ONCE ? `Show ${ROWS_AT_ONCE} of ${left} more` : `Show ${left} more`;
    if (left === 0) button.remove();
    return rows;
  };
  button.addEventListener("click", () => {
    const hadFocus = button.matches(":focus-visible");
    const [first] = addPart();
    if (hadFocus) first.querySelector("a")?.focus();
  });
  addPart();
  return items.length > ROWS_AT_ONCE ? [button] : [];
}

/**
 * `key` names the section for the keyboard.
 * @type {<T>(heading: string, items: T[], cellsOf: (item: T) => Cell[], key?: string) => Element[]}
 */
function table(heading, items, cellsOf, key = "") {
  if (items.length === 0) return [];
  const rows = html("table", {});
  const more = fillInParts(rows, items, (item) => {
    const cells = cellsOf(item).map((cell) => html("td", {}, cell));
    return html("tr", {}, cells);
  });
  const title = html("h3", {}, heading, key ? html("kbd", {}, key) : []);
  return [html("section", { "data-key": key }, title, rows, more)];
}

/** @type {(heading: string, rows: Cell[][]) => Element[]} */
function plainTable(heading, rows) {
  return table(heading, rows, (cells) => cells);
}

/** @type {(heading: string, nodes: IrNode[]) => Element[]} */
function nodeTable(heading, nodes) {
  return table(heading, nodes, (node) => [nodeLink(node), node.block.name]);
}

/** @type {(step: Step, graph: Graph) => void} */
export function showStepDetails(step, graph) {
  const faults = html("div", {});
  const moreFaults = fillInParts(faults, step.faults ?? [], ([id, message]) => {
    const node = graph.byId.has(id) ? nodeLink(nodeOf(graph, id)) : String(id);
    return html("p", { class: "fault" }, "! ", node, `: ${message}`);
  });
  const size = [
    counted(graph.nodes.length, "node"),
    counted(graph.edgeCount, "edge"),
    counted(graph.blocks.length, "block"),
    counted(graph.blocks.filter((block) => block.isLoopHeader).length, "loop"),
  ];
  /** @param {Status} wanted */
  const nodesThatAre = (wanted) => {
    const entries = [...statusesOf(step)].filter(([, status]) => status === wanted);
    return entries.map(([id]) => nodeOf(graph, id));
  };
  byId("details").replaceChildren(
    html("h2", {}, step.name),
    html("p", {}, size.join(", ")),
    faults,
    ...moreFaults,
    ...plainTable("Statistics", statisticsOf(step)),
    ...nodeTable("+ Added", nodesThatAre("added")),
    ...nodeTable("~ Changed", nodesThatAre("changed")),
    ...nodeTable("− Removed", removedNodes(step)),
  );
}

/** @param {Step} step */
function statisticsOf({ stats }) {
  if (!stats) return [];
  return [
    ["time", milliseconds(stats.time)],
    ["self time", milliseconds(stats.selfTime)],
    ["nodes on entry", String(stats.nodesIn)],
    ["nodes added", String(stats.added)],
    ["nodes removed", String(stats.removed)],
    ["bytes allocated", String(stats.bytes ?? "not measured")],
  ];
}

/** @param {Block} block */
function blockTables(block) {
  /** @param {Block} other */
  const cellsOf = (other) => [blockLink(other), loopNoteOf(other)];
  const ways = exitLabels(block);
  /** @param {Block} next */
  const cellsOfExit = (next) => [blockLink(next), ways.get(next) ?? loopNoteOf(next)];
  return [
    ...table("Predecessors", block.predecessors, cellsOf, "i"),
    ...table("Successors", block.successors, cellsOfExit, "u"),
    ...table("Dominator", block.dominator ? [block.dominator] : [], cellsOf),
  ];
}

/** @type {(step: Step, block: Block) => void} */
export function showBlockDetails(step, block) {
  const nodes = block.owner ? [block.owner, ...block.nodes] : block.nodes;
  byId("details").replaceChildren(
    html("h2", {}, block.name),
    html("p", {}, loopNoteOf(block)),
    ...blockTables(block),
    ...table("Nodes", nodes, (node) => [nodeLink(node), statusOf(step, node.id)]),
  );
}

/** @type {(step: Step, graph: Graph, id: number) => void} */
export function showNodeDetails(step, graph, id) {
  const { diff } = step;
  const live = graph.byId.get(id);
  const node = live ?? (diff && graphOf(diff.previous, false).byId.get(id));
  const faults = (step.faults ?? []).filter(([other]) => other === id);
  const history = table(
    "Through the phases",
    historyOf(step, id),
    ({ phase, status }) => [`${SIGNS[status]} ${status}`, phaseLink(phase)],
    "h",
  );
  byId("details").replaceChildren(
    html("h2", {}, node ? titleOf(node) : String(id)),
    html(
      "p",
      { class: "faint" },
      node && !node.caption.startsWith(node.className) ? node.className : "",
    ),
    html(
      "p",
      {},
      live ? whereabouts(graph, live) : node ? "This phase removed it." : "Not in this graph.",
    ),
    ...faults.map(([, message]) => html("p", { class: "fault" }, `! ${message}`)),
    ...replacementTables(step, graph, id),
    ...changeTable(step, graph, id),
    ...(node ? edgeTables(node) : []),
    ...history,
    ...plainTable("Fields", node ? propertiesOf(node) : []),
  );
}

/** @type {(step: Step, graph: Graph, id: number) => Element[]} */
function changeTable(step, graph, id) {
  const changes = changesOf(step, id);
  if (!step.diff || changes.length === 0) return [];
  const previous = graphOf(step.diff.previous, false);
  /** @param {Piece} piece */
  const contentOf = (piece) => {
    if (typeof piece === "string") return piece;
    const node = graph.byId.get(piece.id) ?? previous.byId.get(piece.id);
    if (!node) return piece.text;
    const link = nodeLink(node, node.printed?.name ?? piece.text);
    link.setAttribute("title", titleOf(node));
    return link;
  };
  return table("Changes", changes, ({ what, pieces }) => [what, pieces.map(contentOf)]);
}

/** @type {(graph: Graph, node: IrNode) => (Element | string)[]} */
function whereabouts(graph, { block }) {
  if (block === graph.rest) return graph.blocks.length > 0 ? ["In no block."] : [];
  const loop = loopNoteOf(block);
  return ["In block ", blockLink(block), loop ? `, ${loop}.` : "."];
}

/** @type {(step: Step, graph: Graph, id: number) => Element[]} */
function replacementTables({ diff }, graph, id) {
  if (!diff) return [];
  const successors = diff.replacements.filter(([removed]) => removed === id);
  const forerunners = diff.replacements.filter(([, successor]) => successor === id);
  return [
    ...table(
      "Replaced by",
      successors,
      ([, successor, uses]) => [`in ${counted(uses, "use")}`, nodeLink(nodeOf(graph, successor))],
      "r",
    ),
    ...table(
      "Replaces",
      forerunners,
      ([removed, , uses]) => {
        const node = nodeOf(graphOf(diff.previous, false), removed);
        return [`in ${counted(uses, "use")}`, nodeLink(node)];
      },
      "r",
    ),
  ];
}

/** @param {IrNode} node */
function edgeTables(node) {
  /** @type {(heading: string, kind: string, end: "target" | "holder", key: string) => Element[]} */
  const edges = (heading, kind, end, key) => {
    const all = end === "target" ? node.own : node.incoming;
    /** @param {Edge} edge */
    const cellsOf = (edge) => {
      const hasOwnType = edge.kind === "input" && edge.type !== "" && edge.stroke !== "data";
      const link = nodeLink(edge[end]);
      link.classList.add(edge.stroke);
      return [hasOwnType ? `${edge.label} (${edge.type})` : edge.label, link];
    };
    const ofKind = all.filter((edge) => edge.kind === kind);
    return table(heading, ofKind, cellsOf, key);
  };
  return [
    ...edges("Inputs", "input", "target", "i"),
    ...edges("Uses", "input", "holder", "u"),
    ...edges("Successors", "successor", "target", "s"),
    ...edges("Predecessors", "successor", "holder", "s"),
    ...edges("Parent", "child", "holder", "c"),
    ...edges("Children", "child", "target", "c"),
  ];
}

/** @type {(key: string) => void} Focuses the next link in the sections with this key. */
export function focusSection(key) {
  focusNext([...byId("details").querySelectorAll(`[data-key="${key}"] :is(a, button)`)], 1);
}

/** @param {number} stride */
export function focusNextDetail(stride) {
  focusNext([...byId("details").querySelectorAll("a, button")], stride);
}

/** @type {(links: Element[], stride: number) => void} */
function focusNext(links, stride) {
  const current = links.findIndex((link) => link === document.activeElement);
  const next = links.at((current + stride) % links.length);
  if (next instanceof HTMLElement) next.focus();
}
