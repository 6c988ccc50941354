// Draws blocks as a control-flow graph, each around a picture of what is in it.

import { SIGNS, statusOf } from "./changes.js";
import { classes, clipped, counted, svg } from "./dom.js";
import { exitLabels } from "./exits.js";
import { layOut } from "./layout.js";
import { plainLineOf } from "./listing.js";
import { isProjection, loopNoteOf } from "./model.js";
import { emptyPicture, pathAlong, portX, textWidth } from "./shapes.js";

const HEADING_HEIGHT = 20;
const ROW_HEIGHT = 17;
const PADDING = 8;
const LONGEST_INSTRUCTION = 56;
const MOST_NAMED_EXITS = 5;
const LONGEST_EXIT_LABEL = 16;
/** In the font of the labels. */
const EXIT_CHARACTER_WIDTH = 6.5;
const WIDEST_EXITS = 900;
/** @type {Spacing} */
const BLOCK_SPACING = { rowGap: 38, columnGap: 28, widestRow: Infinity, sharedEnd: "to" };

/** @param {Block} block */
export function headingOf(block) {
  return `${clipped(block.name, 24)}${block.isLoopHeader ? " ↻ loop" : ""}`;
}

/** @type {(step: Step, blocks: Block[], insideOf: (block: Block) => Picture) => Picture} */
export function drawBlocks(step, blocks, insideOf) {
  const insides = blocks.map(insideOf);
  const labels = blocks.map(exitLabels);
  const vertices = insides.map(({ width, height }, at) => ({
    width: Math.max(
      Math.max(width, textWidth(headingOf(blocks[at]))) + 2 * PADDING,
      widthForExits(blocks[at], labels[at]),
    ),
    height: HEADING_HEIGHT + height + (height > 0 ? PADDING : 0),
    isControl: true,
  }));
  const positions = new Map(blocks.map((block, position) => [block, position]));
  /** @type {Arrow[]} */
  const arrows = [];
  for (const [from, block] of blocks.entries()) {
    for (const to of block.successors.map((next) => positions.get(next))) {
      if (to !== undefined) arrows.push({ from, to, isControl: true });
    }
  }
  const layout = layOut(vertices, arrows, BLOCK_SPACING);

  const picture = emptyPicture(layout);
  const drawnExits = drawArrows(picture, blocks, labels, arrows, layout);
  for (const [at, block] of blocks.entries()) {
    const box = layout.boxes[at];
    const undrawn = block.successors.filter((next) => !drawnExits[at].has(next));
    picture.element.append(blockShape(step, block, box), namedExits(undrawn, box));
    picture.blockPlaces.set(block, box);
    if (block.owner) picture.places.set(block.owner.id, { ...box, height: HEADING_HEIGHT });
    insert(
      picture,
      insides[at],
      box.x + (box.width - insides[at].width) / 2,
      box.y + HEADING_HEIGHT,
    );
  }
  return picture;
}

/** @type {(block: Block, labels: Map<Block, string>) => number} */
function widthForExits({ successors }, labels) {
  const longest = [...labels.values()].reduce((most, { length }) => Math.max(most, length), 0);
  const each = (Math.min(longest, LONGEST_EXIT_LABEL) + 1) * EXIT_CHARACTER_WIDTH;
  return longest > 0 ? Math.min(Math.ceil(successors.length * each) + 1, WIDEST_EXITS) : 0;
}

/** @type {(picture: Picture, part: Picture, x: number, y: number) => void} */
function insert(picture, part, x, y) {
  part.element.setAttribute("transform", `translate(${x} ${y})`);
  picture.element.append(part.element);
  for (const [id, box] of part.places)
    picture.places.set(id, { ...box, x: box.x + x, y: box.y + y });
  for (const [edge, path] of part.paths) picture.paths.set(edge, path);
  picture.notes.push(...part.notes);
}

/**
 * Gives, for each block, the successors to which an arrow was drawn.
 * @param {Picture} picture
 * @param {Block[]} blocks
 * @param {Map<Block, string>[]} labels
 * @param {Arrow[]} arrows
 * @param {Layout} layout
 */
function drawArrows(picture, blocks, labels, arrows, { boxes, routes }) {
  /** @type {{ to: number, route: Route, towards: number }[][]} */
  const exits = blocks.map(() => []);
  for (const [at, { from, to }] of arrows.entries()) {
    const route = from === to ? routeToItself(boxes[from]) : routes[at];
    const towards = route?.passes[0]?.x ?? boxes[to].x + boxes[to].width / 2;
    if (route) exits[from].push({ to, route, towards });
  }
  for (const [from, own] of exits.entries()) {
    const box = boxes[from];
    // From left to right, so that they do not cross.
    own.sort((a, b) => a.towards - b.towards);
    for (const [index, { to, route }] of own.entries()) {
      const start = { x: portX(box, index, own.length), y: box.y + box.height };
      const end = { x: boxes[to].x + boxes[to].width / 2, y: boxes[to].y };
      const name = classes("edge control flow", route.isBack && "back");
      picture.element.append(svg("path", { class: name, d: pathAlong(start, route, end) }));
      const label = labels[from].get(blocks[to]) ?? "";
      const room = Math.floor(box.width / own.length / EXIT_CHARACTER_WIDTH) - 1;
      if (label === "" || room < Math.min(label.length, 4)) continue;
      const place = { x: start.x, y: start.y + 11, "data-to": blocks[to].name };
      picture.element.append(svg("text", { class: "exit", ...place }, clipped(label, room)));
    }
  }
  return exits.map((own) => new Set(own.map(({ to }) => blocks[to])));
}

/** @type {(box: Box) => Route} */
function routeToItself({ x, y, width, height }) {
  const passes = [{ x: x + width + 10, fromY: y + height, toY: y }];
  return { isBack: true, startY: y + height, passes };
}

/** @type {(successors: Block[], box: Box) => Element} */
function namedExits(successors, { x, y, width, height }) {
  const text = svg("text", { class: "port control", x: x + width / 2, y: y + height + 23 });
  for (const { name } of successors.slice(0, MOST_NAMED_EXITS)) {
    text.append(svg("tspan", { "data-block": name }, ` →${clipped(name, 10)}`));
  }
  if (successors.length > MOST_NAMED_EXITS) text.append(" …");
  return text;
}

/** @type {(step: Step, block: Block, box: Box) => Element} */
function blockShape(step, block, box) {
  const status = block.owner ? statusOf(step, block.owner.id) : "";
  const depth = `depth-${Math.min(block.loopDepth, 3)}`;
  return svg(
    "g",
    { class: classes("block", depth, block.isLoopHeader && "header"), "data-block": block.name },
    svg("title", {}, `${block.name} ${loopNoteOf(block)}`),
    svg("rect", { ...box, rx: 5 }),
    svg("text", { x: box.x + PADDING, y: box.y + 14 }, headingOf(block)),
    svg("text", { x: box.x + box.width - 12, y: box.y + 14 }, SIGNS[status]),
  );
}

/** @type {(step: Step, nodes: IrNode[]) => Picture} An instruction on each line. */
export function drawInstructions(step, nodes) {
  const lines = nodes.map((node) => {
    const sign = SIGNS[statusOf(step, node.id)] || " ";
    return sign + clipped(plainLineOf(node), LONGEST_INSTRUCTION);
  });
  const width = Math.max(0, ...lines.map(textWidth)) + 4;
  const picture = emptyPicture({ width, height: nodes.length * ROW_HEIGHT });
  for (const [at, node] of nodes.entries()) {
    const box = { x: 0, y: at * ROW_HEIGHT, width, height: ROW_HEIGHT };
    const name = classes("node instruction", statusOf(step, node.id), node.isControl && "control");
    const text = svg("text", { x: 2, y: box.y + 13 }, lines[at]);
    picture.element.append(svg("g", { class: name, "data-node": node.id }, svg("rect", box), text));
    picture.places.set(node.id, box);
  }
  return picture;
}

/**
 * Its size, its changes and how it ends. `removed` are its ghosts.
 * @type {(step: Step, block: Block, removed: IrNode[]) => Picture}
 */
export function drawSummary(step, block, removed) {
  let size = counted(block.nodes.length, "node");
  for (const status of /** @type {const} */ (["fault", "added", "changed"])) {
    const count = block.nodes.filter((node) => statusOf(step, node.id) === status).length;
    if (count > 0) size += ` ${SIGNS[status]}${count}`;
  }
  if (removed.length > 0) size += ` ${SIGNS.removed}${removed.length}`;
  const control = block.nodes.filter((node) => node.isControl);
  // C2 lists a branch's projections after it.
  const last = control.findLast((node) => !isProjection(node));
  const lines = last ? [size, clipped(last.caption, 20)] : [size];

  const width = Math.max(...lines.map(textWidth));
  const picture = emptyPicture({ width, height: lines.length * ROW_HEIGHT - 4 });
  for (const [at, line] of lines.entries()) {
    picture.element.append(svg("text", { class: "summary", y: at * ROW_HEIGHT + 11 }, line));
  }
  for (const { id } of [...block.nodes, ...removed]) {
    picture.places.set(id, { x: 0, y: 0, width, height: 0 });
  }
  return picture;
}
