// Finds nodes by id, block, class, caption or value, in this phase or in another.

import { removedNodes } from "./changes.js";
import { nodePositionsOf, printedTitleOf, report } from "./model.js";

/** How well a node matches, the best first. */
const RANK = {
  printedName: 0,
  id: 1,
  wholeName: 2,
  wholeWord: 3,
  partOfName: 4,
  partOfValue: 5,
  none: 6,
};

/** @typedef {{ name: string, caption: string, simpleClass: string, values: string[] }} SearchTexts */

/** @type {WeakMap<PackedNode, SearchTexts>} Graphs share most of their packed nodes. */
const searchTexts = new WeakMap();

/** In lower case and with single spaces, as the page shows it. */
function simplified(/** @type {string} */ text) {
  return text
    .toLowerCase()
    .replace(/[\s‹›]+/g, " ")
    .trim();
}

/** @param {PackedNode} packed */
function searchTextsOf(packed) {
  let texts = searchTexts.get(packed);
  if (!texts) {
    const [, caption, className, , properties, , printed] = packed;
    const values = [className, ...properties.map(([, value]) => value)];
    texts = {
      name: simplified(printed?.name ?? ""),
      caption: simplified(printedTitleOf(packed) ?? report.strings[caption]),
      simpleClass: simplified(report.strings[className].split(".").at(-1) ?? ""),
      values: values.map((value) => simplified(report.strings[value])),
    };
    searchTexts.set(packed, texts);
  }
  return texts;
}

/** A name that was copied from the page may have been cut short there. */
function wantedBy(/** @type {string} */ query) {
  return simplified(query.replace(/(?<=.)…\W*$/, ""));
}

/** @type {(packed: PackedNode, wanted: string) => number} */
function rankOf(packed, wanted) {
  const [id, , , , , , printed] = packed;
  const { name, caption, simpleClass, values } = searchTextsOf(packed);
  if (name === wanted) return RANK.printedName;
  // In a function's text, `%3` is a name and no id.
  const title = printed ? wanted : wanted.replace(/^%/, "");
  if (title === String(id)) return RANK.id;
  if (title.includes(" ") && `${id} ${caption}`.startsWith(title)) return RANK.id;
  if (caption === wanted || simpleClass === wanted) return RANK.wholeName;
  if (` ${caption} `.includes(` ${wanted} `) || values.includes(wanted)) return RANK.wholeWord;
  if (caption.includes(wanted) || simpleClass.includes(wanted)) return RANK.partOfName;
  return values.some((value) => value.includes(wanted)) ? RANK.partOfValue : RANK.none;
}

/**
 * The matches in the graph and among the nodes that the step removed, the best first. The name of
 * a block finds only that block's nodes.
 * @type {(step: Step, graph: Graph, query: string) => IrNode[]}
 */
export function findNodes(step, graph, query) {
  const wanted = wantedBy(query);
  if (!wanted) return [];
  const block = graph.blocks.find(({ name }) => name.toLowerCase() === wanted);
  if (block) return block.owner ? [block.owner, ...block.nodes] : block.nodes;

  /** @type {IrNode[][]} */
  const byRank = Object.values(RANK).map(() => []);
  for (const node of [...graph.nodes, ...removedNodes(step)]) {
    byRank[rankOf(node.packed, wanted)].push(node);
  }
  return byRank.slice(0, RANK.none).flat();
}

/**
 * The nearest other phase whose graph has a match, in the same compilation if possible.
 * @type {(current: number, query: string) => number | undefined}
 */
export function findOtherPhase(current, query) {
  const wanted = wantedBy(query);
  if (!wanted) return undefined;
  const isMatch = report.nodes.map((packed) => rankOf(packed, wanted) !== RANK.none);
  if (!isMatch.includes(true)) return undefined;

  const { steps } = report;
  /** @param {number} phase */
  const distanceOf = (phase) => {
    const isOtherSeries = steps[phase].series !== steps[current].series;
    return Math.abs(phase - current) + (isOtherSeries ? steps.length : 0);
  };
  const others = [...steps.keys()].filter((phase) => phase !== current);
  others.sort((a, b) => distanceOf(a) - distanceOf(b));
  return others.find((phase) => nodePositionsOf(steps[phase].graph).some((at) => isMatch[at]));
}
