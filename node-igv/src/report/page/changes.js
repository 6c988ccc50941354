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

/** @type {(step: Step, id: number) => [what: string, change: string][]} */
export function changesOf(step, id) {
  /** @param {number | null} number */
  const text = (number) => (number === null ? "(none)" : report.strings[number]);
  const own = step.diff?.changes.filter(([node]) => node === id) ?? [];
  return own.map(([, what, before, after]) => [text(what), `${text(before)} → ${text(after)}`]);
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
