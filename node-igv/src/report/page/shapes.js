// What the drawings of nodes and of blocks have in common.

import { svg } from "./dom.js";

const ARROWHEAD = "m-3 -5l3 5l3 -5";
const CHARACTER_WIDTH = 7.25;
/** From here on, most characters are twice as wide. */
const FIRST_WIDE_CHARACTER = "\u2e80";

/** @type {(text: string) => number} In the drawing's font, which is monospaced. */
export function textWidth(text) {
  let columns = 0;
  for (const character of text) columns += character < FIRST_WIDE_CHARACTER ? 1 : 2;
  return Math.ceil(columns * CHARACTER_WIDTH);
}

/** @type {(size: Size) => Picture} */
export function emptyPicture({ width, height }) {
  const element = svg("g", {});
  return {
    width,
    height,
    element,
    places: new Map(),
    blockPlaces: new Map(),
    paths: new Map(),
    notes: [],
  };
}

/**
 * The path of an arrow that leaves `start` downwards, and arrives at `end` from above.
 * @type {(start: { x: number, y: number }, route: Route, end: { x: number, y: number }) => string}
 */
export function pathAlong(start, { isBack, startY, passes }, end) {
  const TURN = 16;
  let path = `M${start.x} ${start.y}V${startY}`;
  let last = { x: start.x, y: startY };
  /** Each heading is 1 for downwards and -1 for upwards. */
  let lastHeading = 1;
  /** @type {(x: number, y: number, heading: number) => void} */
  const curveTo = (x, y, heading) => {
    const pull = Math.max(TURN, Math.min(80, Math.abs(y - last.y) / 2));
    path += `C${last.x} ${last.y + lastHeading * pull} ${x} ${y - heading * pull} ${x} ${y}`;
    lastHeading = heading;
  };
  for (const { x, fromY, toY } of passes) {
    curveTo(x, fromY, isBack ? -1 : 1);
    path += `V${toY}`;
    last = { x, y: toY };
  }
  curveTo(end.x, end.y, 1);
  return path + ARROWHEAD;
}

/** @type {(start: { x: number, y: number }, end: { x: number, y: number }) => string} */
export function directPath(start, end) {
  return pathAlong(start, { isBack: false, startY: start.y, passes: [] }, end);
}

/** @type {(box: Box, index: number, count: number) => number} The x of one of several ports. */
export function portX(box, index, count) {
  return Math.round(box.x + ((index + 0.5) / count) * box.width);
}
