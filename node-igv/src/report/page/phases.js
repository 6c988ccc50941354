// The list of steps, nested in the phases or groups that they belong to.

import { SIGNS } from "./changes.js";
import { byId, classes, counted, html, milliseconds } from "./dom.js";
import { report } from "./model.js";

/** With more scopes than this, all start closed but those around the current step. */
const MOST_OPEN_SCOPES = 12;

export function listSteps() {
  /** @type {Element[]} A scope comes after its parent. */
  const scopes = report.scopes.map(({ name }) => {
    const scope = html("details", { class: "scope" }, html("summary", {}, name || "(no name)"));
    scope.toggleAttribute("open", report.scopes.length <= MOST_OPEN_SCOPES);
    return scope;
  });
  const slowest = slowestStep();
  for (const [phase, step] of report.steps.entries()) {
    let entry = stepButton(phase, step, step === slowest);
    let scope = step.scope;
    // A scope takes its place in the list with its first step.
    while (scope !== null && !scopes[scope].isConnected) {
      scopes[scope].append(entry);
      entry = scopes[scope];
      scope = report.scopes[scope].parent;
    }
    (scope === null ? byId("steps") : scopes[scope]).append(entry);
  }
}

/** By its own time, since a phase that runs others would else always be the one. */
function slowestStep() {
  const timed = report.steps.filter((step) => step.stats);
  /** @param {Step} step */
  const timeOf = (step) => step.stats?.selfTime ?? 0;
  if (timed.length < 2) return undefined;
  return timed.reduce((slowest, step) => (timeOf(step) > timeOf(slowest) ? step : slowest));
}

/** @type {(phase: number, step: Step, isSlowest: boolean) => Element} */
function stepButton(phase, step, isSlowest) {
  const figures = html("small", {}, counted(step.nodes, "node"));
  if (step.stats) figures.append(`, ${milliseconds(step.stats.time)}`);
  if (isSlowest) figures.append(" ", html("span", { class: "slowest" }, "slowest"));
  if (step.diff) {
    const counts = {
      added: step.diff.added.length,
      removed: step.diff.removed.length,
      changed: new Set(step.diff.changes.map(([id]) => id)).size,
    };
    for (const status of /** @type {const} */ (["added", "removed", "changed"])) {
      if (counts[status] === 0) continue;
      figures.append(" ", html("span", { class: status }, SIGNS[status] + counts[status]));
    }
  }
  if (step.warnings.length > 0) figures.append(" ", html("span", { title: "has warnings" }, "⚠"));
  const name = classes("step", step.error ? "fault" : !step.changed && "idle");
  const attributes = { class: name, type: "button", tabindex: -1, "data-step": phase };
  return html("button", attributes, step.error ? `! ${step.name}` : step.name, figures);
}

/** @param {number} phase */
export function markStep(phase) {
  const former = document.querySelector(".step[aria-current]");
  const button = document.querySelector(`.step[data-step="${phase}"]`);
  if (!button || button === former) return;
  former?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "step");
  for (let around = button.parentElement; around; around = around.parentElement) {
    if (around instanceof HTMLDetailsElement) around.open = true;
  }
  button.scrollIntoView({ block: "nearest" });
}
