// The report's data, as graph_data.rs wrote it, and the helper that makes elements.
/* exported report, graphOf, statusOf, historyOf, findNodes, element, SIGNS */

const parse = (id) => JSON.parse(document.getElementById(id).textContent);
const report = parse("index");
const graphs = new Map();
const SIGNS = { added: "+", changed: "~", removed: "−", fault: "!" };

/** Strings become text nodes, so no name from the data is ever read as markup. */
function element(tag, attributes, ...children) {
  const isSvg = ["g", "path", "rect", "text"].includes(tag);
  const made = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children.flat()) made.append(child);
  return made;
}

function decode(data) {
  const text = (number) => (number === null ? "(none)" : report.strings[number]);
  const nodes = data.nodes.map(([id, caption, isControl, packed], index) => ({
    id,
    index,
    caption: text(caption),
    isControl: isControl === 1,
    properties: () => packed.flatMap((key, at) => (at % 2 ? [] : [[text(key), text(packed[at + 1])]])),
    own: [],
    incoming: [],
  }));
  const edges = [];
  for (let at = 0; at < data.edges.length; at += 5) {
    const [holder, target, kind, stroke, label] = data.edges.slice(at, at + 5);
    const edge = { holder: nodes[holder], target: nodes[target], label: text(label), index: edges.length };
    edge.kind = ["input", "successor", "child"][kind];
    edge.stroke = ["data", "control", "child"][stroke] ?? "data";
    [edge.from, edge.to] = edge.kind === "input" ? [edge.target, edge.holder] : [edge.holder, edge.target];
    edge.holder.own.push(edge);
    edge.target.incoming.push(edge);
    edges.push(edge);
  }
  const blocks = data.blocks.map(([name, successors, members]) => {
    for (const member of members) nodes[member].block = name;
    return { name, successors: successors.map((next) => data.blocks[next][0]), nodes: members.map((it) => nodes[it]) };
  });
  const changes = new Map();
  for (const [id, what, before, after] of data.changes) {
    if (!changes.has(id)) changes.set(id, []);
    changes.get(id).push([text(what), `${text(before)} → ${text(after)}`]);
  }
  return {
    nodes,
    edges,
    blocks,
    changes,
    byId: new Map(nodes.map((node) => [node.id, node])),
    unplaced: data.unplaced.map((it) => nodes[it]),
    drawing: data.drawing,
    added: new Set(data.added),
    removed: new Set(data.removed),
  };
}

const EMPTY = { nodes: [], edges: [], blocks: [], unplaced: [], changes: [], drawing: null };

/** Decodes a graph when it is first needed. */
function graphOf(number) {
  if (!graphs.has(number)) graphs.set(number, decode(Number.isInteger(number) ? parse(`graph-${number}`) : EMPTY));
  return graphs.get(number);
}

function statusOf(step, id) {
  if (step.faults?.some(([node]) => node === id)) return "fault";
  if (step.previous === undefined) return "";
  const { added, removed, changes } = graphOf(step.graph);
  return added.has(id) ? "added" : removed.has(id) ? "removed" : changes.has(id) ? "changed" : "";
}

/** The steps of the current compilation in which something happened to the node. */
function historyOf(current, id) {
  const steps = report.steps.map((step, number) => ({ step, number })).filter(({ step }) => step.group === current.group);
  return steps.map((entry) => ({ ...entry, status: statusOf(entry.step, id) })).filter(({ status }) => status);
}

/** A node with exactly this id comes first, then those whose caption matches, then those with a matching value. */
function findNodes(graph, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const has = (text) => text.toLowerCase().includes(wanted);
  const exact = graph.nodes.filter((node) => String(node.id) === wanted.replace(/^%/, ""));
  const named = graph.nodes.filter((node) => has(node.caption));
  const valued = graph.nodes.filter((node) => node.properties().some(([, value]) => has(value)));
  return [...new Set([...exact, ...named, ...valued])];
}
