// The panels of text: the phases, the graph line by line, and the details of a phase or a node.
/* global report, element, graphOf, statusOf, historyOf, SIGNS */
/* exported listSteps, setLines, paintLines, scrollToLine, showStepDetails, showNodeDetails */

const textPanel = document.getElementById("text");
const details = document.getElementById("details");
const LINE_HEIGHT = 20;
const MAX_ROWS = 200;
let lines = [];

const milliseconds = (seconds) => `${(seconds * 1000).toFixed(3)} ms`;
const link = (node, text = `${node.id} ${node.caption}`) => element("a", { "data-node": node.id }, text);

function listSteps() {
  const entries = report.steps.flatMap((step, number) => {
    const counts = ["added", "removed", "changed"].flatMap((status, at) =>
      step.counts?.[at] ? element("span", { class: status }, SIGNS[status] + step.counts[at]) : [],
    );
    const figures = element("small", {}, `${step.nodes} nodes${step.stats ? `, ${milliseconds(step.stats.time)}` : ""} `, counts);
    const classes = `step ${step.error ? "fault" : step.changed ? "" : "idle"}`;
    const style = `padding-left: ${12 + 12 * Math.min(step.depth ?? 0, 6)}px`;
    const enclosesLast = (report.steps[number - 1]?.depth ?? 0) > (step.depth ?? 0);
    const name = `${step.error ? "! " : ""}${enclosesLast ? "end of " : ""}${step.name}`;
    const button = element("button", { class: classes, style, type: "button", "data-step": number }, name, figures);
    return step.group && step.group !== report.steps[number - 1]?.group ? [element("h2", {}, step.group), button] : button;
  });
  document.getElementById("steps").append(element("div", {}, entries));
}

function setLines(step, graph) {
  const section = (heading, nodes) => [{ heading }, ...nodes.map((node) => ({ node }))];
  const title = (block) => block.name + (block.successors.length ? ` → ${block.successors.join(", ")}` : "");
  const removed = step.previous === undefined ? [] : [...graph.removed].map((id) => graphOf(step.previous).byId.get(id));
  lines = [
    ...graph.blocks.flatMap((block) => section(title(block), block.nodes)),
    ...(graph.unplaced.length ? section(graph.blocks.length ? "(no block)" : "Nodes", graph.unplaced) : []),
    ...(removed.length ? section("Removed", removed) : []),
  ];
  document.getElementById("lines").style.height = `${lines.length * LINE_HEIGHT}px`;
}

/** Makes elements only for the lines in sight, which keeps a graph of any size quick. */
function paintLines(step, chosenId, matches) {
  const first = Math.max(0, Math.floor(textPanel.scrollTop / LINE_HEIGHT) - 10);
  const inSight = lines.slice(first, first + Math.ceil(textPanel.clientHeight / LINE_HEIGHT) + 20);
  const made = inSight.map(({ heading, node }, at) => {
    const style = `top: ${(first + at) * LINE_HEIGHT}px`;
    if (!node) return element("div", { class: "line heading", style }, heading);
    const status = statusOf(step, node.id);
    const classes = [status, node.isControl && "control", node.id === chosenId && "chosen", matches.has(node) && "match"];
    const edges = node.own.slice(0, 40).flatMap((edge) => [
      element("i", {}, ` ${edge.label}${edge.kind === "input" ? ":" : "→"}`),
      link(edge.target, String(edge.target.id)),
    ]);
    return element(
      "div",
      { class: ["line", ...classes.filter(Boolean)].join(" "), style, "data-node": node.id },
      `${SIGNS[status] ?? " "}${String(node.id).padStart(4)} `,
      element("b", {}, node.caption.replace(/\s/g, " ")),
      edges,
      node.own.length > 40 ? " …" : [],
    );
  });
  document.getElementById("lines").replaceChildren(...made);
}

function scrollToLine(id) {
  const top = lines.findIndex(({ node }) => node?.id === id) * LINE_HEIGHT;
  const isInSight = top >= textPanel.scrollTop && top + LINE_HEIGHT <= textPanel.scrollTop + textPanel.clientHeight;
  if (top >= 0 && !isInSight) textPanel.scrollTop = top - textPanel.clientHeight / 2;
}

function table(heading, items, toCells = (cells) => cells) {
  if (items.length === 0) return [];
  const rows = items.slice(0, MAX_ROWS).map((item) => element("tr", {}, toCells(item).map((cell) => element("td", {}, cell))));
  const rest = items.length > MAX_ROWS ? [element("p", {}, `and ${items.length - MAX_ROWS} more`)] : [];
  return [element("h3", {}, heading), element("table", {}, rows), ...rest];
}

function showStepDetails(step, graph) {
  const { stats } = step;
  const size = [["nodes", graph.nodes.length], ["edges", graph.edges.length], ["blocks", graph.blocks.length]];
  const figures = stats && [
    ["time", milliseconds(stats.time)],
    ["self time", milliseconds(stats.selfTime)],
    ["nodes on entry", stats.nodesIn],
    ["nodes added", stats.added],
    ["nodes removed", stats.removed],
    ["bytes allocated", stats.bytes ?? "not measured"],
  ];
  const nodes = (heading, ids, source) =>
    step.previous === undefined ? [] : table(heading, [...ids], (id) => [source.byId.get(id).block ?? "", link(source.byId.get(id))]);
  details.replaceChildren(
    element("h2", {}, step.name),
    element("p", {}, "Click a node to inspect it. Arrow keys step through the phases."),
    ...table("Faults", step.faults ?? [], ([id, message]) => [graph.byId.has(id) ? link(graph.byId.get(id)) : String(id), message]),
    ...table("Statistics", figures ?? []),
    ...table("Graph", size),
    ...nodes("+ Added", graph.added, graph),
    ...nodes("~ Changed", graph.changes.keys(), graph),
    ...(graph.removed.size ? nodes("− Removed", graph.removed, graphOf(step.previous)) : []),
  );
}

function showNodeDetails(step, graph, id) {
  const status = statusOf(step, id);
  const node = graph.byId.get(id) ?? (status === "removed" ? graphOf(step.previous).byId.get(id) : undefined);
  const edges = (heading, list, kind, end) => table(heading, list.filter((edge) => edge.kind === kind), (edge) => [edge.label, link(edge[end])]);
  const faults = (step.faults ?? []).filter(([other]) => other === id);
  const about = node && [
    ...table("Changes", step.previous === undefined ? [] : (graph.changes.get(id) ?? [])),
    ...edges("Inputs", node.own, "input", "target"),
    ...edges("Uses", node.incoming, "input", "holder"),
    ...edges("Successors", node.own, "successor", "target"),
    ...edges("Predecessors", node.incoming, "successor", "holder"),
    ...edges("Children", node.own, "child", "target"),
    ...edges("Parent", node.incoming, "child", "holder"),
    ...table("Fields", node.properties()),
  ];
  const place = graph.byId.has(id) ? (node.block ? `In block ${node.block}.` : "") : node ? "This phase removed it." : "Not in this graph.";
  details.replaceChildren(
    element("h2", {}, `${id} ${node?.caption ?? ""}`),
    element("p", {}, place),
    ...faults.map(([, message]) => element("p", { class: "fault" }, `! ${message}`)),
    ...table("Through the phases", historyOf(step, id), (it) => [`${SIGNS[it.status]} ${it.status}`, element("a", { "data-step": it.number }, it.step.name)]),
    ...(about ?? []),
  );
}
