// Keeps a block's name in sight while the block is, although its heading has left the frame.

import { camera } from "./camera.js";
import { byId, svg } from "./dom.js";
import { headingOf } from "./draw_blocks.js";
import { textWidth } from "./shapes.js";

const PIN_HEIGHT = 20;
const PIN_PADDING = 6;

/** @param {Picture} picture */
export function pinBlockNames({ blockPlaces }) {
  const { clientWidth, clientHeight } = byId("drawing");
  const pins = [];
  for (const [block, box] of blockPlaces) {
    const left = box.x * camera.scale + camera.x;
    const top = box.y * camera.scale + camera.y;
    const isHeadingCut = left < -PIN_PADDING || top < -PIN_PADDING;
    const x = Math.max(0, left);
    const y = Math.max(0, top);
    const widthInSight = Math.min(clientWidth, left + box.width * camera.scale) - x;
    const heightInSight = Math.min(clientHeight, top + box.height * camera.scale) - y;
    const width = textWidth(headingOf(block)) + 2 * PIN_PADDING;
    if (isHeadingCut && widthInSight >= width && heightInSight >= PIN_HEIGHT) {
      pins.push(pinShape(block, { x, y, width, height: PIN_HEIGHT }));
    }
  }
  byId("pins").replaceChildren(...pins);
}

/** @type {(block: Block, box: Box) => Element} */
function pinShape(block, box) {
  const text = svg("text", { x: box.x + PIN_PADDING, y: box.y + 14 }, headingOf(block));
  return svg("g", { class: "pin", "data-block": block.name }, svg("rect", { ...box, rx: 4 }), text);
}
