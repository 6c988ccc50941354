// Pans and zooms the drawing. A point of the scene is on the screen at `point * scale + offset`.

import { byId } from "./dom.js";

const MARGIN = 24;
const frame = byId("drawing");
export const camera = { x: 0, y: 0, scale: 1, isReaders: false };

/** Gets a "move" event whenever the camera has moved. */
export const cameraMoves = new EventTarget();

/** @type {(x: number, y: number, scale: number) => void} */
function moveCamera(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  byId("scene").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  cameraMoves.dispatchEvent(new Event("move"));
}

/** @type {(x: number, y: number) => void} */
export function pan(x, y) {
  camera.isReaders = true;
  moveCamera(camera.x + x, camera.y + y, camera.scale);
}

/** Around a point of the frame, by default its middle. */
export function zoom(factor = 1, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
  const scale = Math.min(4, Math.max(0.01, camera.scale * factor));
  const change = scale / camera.scale;
  camera.isReaders = true;
  moveCamera(x - (x - camera.x) * change, y - (y - camera.y) * change, scale);
}

/** @type {(box: Box) => { x: number, y: number }} Where the middle of its top is in the frame. */
export function onScreen({ x, y, width }) {
  return { x: (x + width / 2) * camera.scale + camera.x, y: y * camera.scale + camera.y };
}

/** @type {(box: Box, point: { x: number, y: number }) => void} The inverse of `onScreen`. */
export function putAt(box, point) {
  const now = onScreen(box);
  moveCamera(camera.x + point.x - now.x, camera.y + point.y - now.y, camera.scale);
}

/** @param {Box} box */
export function distanceFromMiddle(box) {
  const { x, y } = onScreen(box);
  return Math.hypot(x - frame.clientWidth / 2, y - frame.clientHeight / 2);
}

/**
 * Shows all of the picture, unless that takes less than `leastScale`; then it starts from `first`.
 * @type {(picture: Size, leastScale: number, first?: Box) => void}
 */
export function fit(picture, leastScale, first) {
  const width = frame.clientWidth - 2 * MARGIN;
  const height = frame.clientHeight - 2 * MARGIN;
  const scale = Math.max(leastScale, Math.min(1.1, width / picture.width, height / picture.height));
  const spareWidth = width - picture.width * scale;
  const spareHeight = height - picture.height * scale;
  /** Centres the picture if it fits, and else leaves no empty space at either side. */
  const offset = (/** @type {number} */ spare, /** @type {number} */ wanted) =>
    MARGIN + (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, wanted)));
  const wantedX = first ? width / 2 - (first.x + first.width / 2) * scale : 0;
  const wantedY = first ? height / 2 - first.y * scale : 0;
  camera.isReaders = false;
  moveCamera(offset(spareWidth, wantedX), offset(spareHeight, wantedY), scale);
}

/** @type {(box: Box) => void} Brings it to the middle if it is out of sight. */
export function reveal(box) {
  const { x, y } = onScreen(box);
  const isInWidth = x > 2 * MARGIN && x < frame.clientWidth - 2 * MARGIN;
  const isInHeight = y > MARGIN / 2 && y < frame.clientHeight - 2 * MARGIN;
  if (isInWidth && isInHeight) return;
  putAt(box, { x: frame.clientWidth / 2, y: frame.clientHeight / 2 });
}

export function listenForPanAndZoom() {
  const LONGEST_CLICK = 4;
  let travelled = 0;
  frame.addEventListener("pointerdown", () => (travelled = 0));
  frame.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    travelled += Math.abs(event.movementX) + Math.abs(event.movementY);
    pan(event.movementX, event.movementY);
  });
  frame.addEventListener("click", (event) => {
    if (travelled > LONGEST_CLICK) event.stopPropagation();
  });
  /** @param {WheelEvent} event */
  const zoomByWheel = (event) => {
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    const pixels = isInPixels ? event.deltaY : 30 * event.deltaY;
    zoom(Math.exp(-pixels / 500), event.clientX - left, event.clientY - top);
  };
  frame.addEventListener("wheel", zoomByWheel, { passive: false });
}
