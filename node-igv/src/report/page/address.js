// Keeps the reader's place in the address, as in `#phase=3&node=12&search=phi&view=blocks`.

import { html } from "./dom.js";
import { report, titleOf } from "./model.js";

/** @type {View[]} */
export const VIEWS = ["code", "graph", "blocks", "near"];

/** @type {Place} */
export let place = readAddress();

/** A failure if there is one, else the first graph that has nodes. */
function openingPhase() {
  const failure = report.steps.findIndex((step) => step.error);
  const firstFilled = report.steps.findIndex((step) => step.nodes > 0);
  return failure >= 0 ? failure : Math.max(0, firstFilled);
}

/** @param {string | null} text */
function integerOf(text) {
  return /^-?\d+$/.test(text ?? "") ? Number(text) : null;
}

/** @returns {Place} */
function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const phase = integerOf(parts.get("phase"));
  return {
    phase: phase !== null && phase in report.steps ? phase : openingPhase(),
    node: integerOf(parts.get("node")),
    block: parts.get("block"),
    search: parts.get("search") ?? "",
    view: VIEWS.find((view) => view === parts.get("view")) ?? null,
    stale: parts.has("stale"),
    stateless: parts.has("stateless"),
  };
}

/** @param {Partial<Place>} change */
export function addressWith(change) {
  const parts = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...place, ...change })) {
    if (value !== null && value !== "" && value !== false) parts.set(name, String(value));
  }
  return `#${parts}`;
}

/** Takes the place from the address, after the browser has changed that. */
export function followAddress() {
  place = readAddress();
}

/**
 * @param {Partial<Place>} change
 * @param {boolean} amends The move adds nothing to the browser's history.
 */
export function moveTo(change, amends) {
  const address = addressWith(change);
  if (amends || address === addressWith({})) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  place = { ...place, ...change };
}

/** @type {(node: IrNode, text?: string) => Element} */
export function nodeLink(node, text = titleOf(node)) {
  const href = addressWith({ node: node.id, block: null });
  return html("a", { href, "data-node": node.id }, text);
}

/** @type {(block: Block) => Element} */
export function blockLink({ name }) {
  return html("a", { href: addressWith({ node: null, block: name }), "data-block": name }, name);
}

/** @type {(phase: number) => Element} */
export function phaseLink(phase) {
  return html("a", { href: addressWith({ phase }), "data-step": phase }, report.steps[phase].name);
}
