// What each step did to each node.

import { graphOf, nodeOf, report } from "./model.js";

export const SIGNS = { added: "+", changed: "~", removed: "−", fault: "!", "": "" };

/** @type {WeakMap<Step, Map<number, Status>>} */
const statusesByStep = new WeakMap();

/** @param {Step} step */
export function statusesOf(step) {
  const known = statusesByStep.get(step);
  if (known) return known;
  /** @type {Map<number, Status>} */
  const statuses = new Map();
  for (const [id] of step.diff?.changes ?? []) statuses.set(id, "changed");
  for (const id of step.diff?.added ?? []) statuses.set(id, "added");
  for (const id of step.diff?.removed ?? []) statuses.set(id, "removed");
  for (const [id] of step.faults ?? []) statuses.set(id, "fault");
  statusesByStep.set(step, statuses);
  return statuses;
}

/** @type {(step: Step, id: number) => Status} */
export function statusOf(step, id) {
  return statusesOf(step).get(id) ?? "";
}

/** @type {(step: Step) => IrNode[]} They are as they were in the graph before. */
export function removedNodes({ diff }) {
  if (!diff?.removed.length) return [];
  const previous = graphOf(diff.previous, false);
  return diff.removed.map((id) => nodeOf(previous, id));
}

/**
 * By their numbers in `changes.rs`, the patterns that find ids in a changed value. A string is one
 * piece, so that nothing in it is taken for an id.
 */
const MENTIONS = [null, /(-?\d+)/, /("(?:\\.|[^"\\])*"|%\d+)/];

/** @typedef {string | { id: number, text: string }} Piece Text, or the mention of a node. */

/** @type {(step: Step, id: number) => { what: string, pieces: Piece[] }[]} */
export function changesOf(step, id) {
  const own = step.diff?.changes.filter(([node]) => node === id) ?? [];
  return own.map(([, what, before, after, mentions]) => ({
    what: report.strings[what],
    pieces: [...piecesOf(before, mentions), " → ", ...piecesOf(after, mentions)],
  }));
}

/** @type {(value: number | null, mentions: number) => Piece[]} */
function piecesOf(value, mentions) {
  if (value === null) return ["(none)"];
  const pattern = MENTIONS[mentions];
  if (!pattern) return [report.strings[value]];
  return report.strings[value].split(pattern).map((text, at) => {
    const isId = at % 2 === 1 && !text.startsWith('"');
    return isId ? { id: Number(text.replace("%", "")), text } : text;
  });
}

/** The steps of the same compilation in which something happened to the node. */
export function historyOf(/** @type {Step} */ current, /** @type {number} */ id) {
  const events = [];
  for (const [phase, step] of report.steps.entries()) {
    const status = step.series === current.series ? statusOf(step, id) : "";
    if (status) events.push({ phase, step, status });
  }
  return events;
}
