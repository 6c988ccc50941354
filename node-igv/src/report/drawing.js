// The drawing: a whole graph as layout.rs placed it, or one node's neighbourhood. It pans and zooms.
/* global element, statusOf, SIGNS */
/* exported draw, highlight, fitDrawing, reveal, enablePanAndZoom */

const svg = document.getElementById("drawing");
const scene = document.getElementById("scene");
const HALF_HEIGHT = 12;
const camera = { x: 0, y: 0, scale: 1 };
let drawn = { boxes: new Map(), arrows: [], extras: null };

function wholeGraph({ nodes, edges, drawing }) {
  const point = (vertex) => ({ x: drawing.points[3 * vertex], y: drawing.points[3 * vertex + 1], width: drawing.points[3 * vertex + 2] });
  const arrows = edges.map((edge) => ({ edge, bends: drawing.routes[edge.index]?.map(point) }));
  return { boxes: new Map(nodes.map((node) => [node, point(node.index)])), arrows, omitted: 0 };
}

/** Three rows above the centre and three below. A row keeps its nearest few, since a hub has thousands of uses. */
function neighbourhood(centre) {
  const ROW_LIMIT = 7;
  const around = (node) => [...node.own, ...node.incoming];
  const boxes = new Map();
  const placeRow = (nodes, row) => {
    const widths = nodes.map((node) => `${node.id} ${node.caption}`.length * 7.25 + 18);
    let x = -widths.reduce((sum, width) => sum + width + 16, -16) / 2;
    nodes.forEach((node, at) => {
      boxes.set(node, { x: x + widths[at] / 2, y: row * 84, width: widths[at] });
      x += widths[at] + 16;
    });
  };
  placeRow([centre], 0);
  let omitted = 0;
  const fronts = { from: [centre], to: [centre] };
  for (let distance = 1; distance <= 3; distance++) {
    for (const [end, direction] of [["from", -1], ["to", 1]]) {
      const limit = distance === 1 ? 2 * ROW_LIMIT : ROW_LIMIT;
      const fanOuts = fronts[end].map((node) => [...new Set(around(node).map((edge) => edge[end]))].filter((it) => !boxes.has(it)));
      const found = [...new Set(fanOuts.filter((nodes) => distance === 1 || nodes.length <= ROW_LIMIT).flat())];
      if (distance === 1) omitted += Math.max(0, found.length - limit);
      fronts[end] = found.slice(0, limit);
      placeRow(fronts[end], direction * distance);
    }
  }
  const edges = [...boxes.keys()].flatMap((node) => node.own.filter((edge) => boxes.has(edge.target)));
  const isNear = (edge) => Math.abs(boxes.get(edge.from).y - boxes.get(edge.to).y) === 84;
  return { boxes, arrows: edges.map((edge) => ({ edge, bends: isNear(edge) ? [] : undefined })), omitted };
}

/** Inputs arrive side by side, in the order of their fields. */
function arrival(edge, box) {
  const inputs = edge.kind === "input" ? edge.to.own.filter((it) => it.kind === "input") : [edge];
  return box.x + ((inputs.indexOf(edge) + 1) / (inputs.length + 1) - 0.5) * box.width;
}

function curve(edge, bends) {
  const [from, to] = [drawn.boxes.get(edge.from), drawn.boxes.get(edge.to)];
  const down = to.y >= from.y ? 1 : -1;
  const tip = { x: arrival(edge, to), y: to.y - down * HALF_HEIGHT };
  let last = { x: from.x, y: from.y + down * HALF_HEIGHT };
  let path = `M${last.x} ${last.y}`;
  for (const next of [...bends, tip]) {
    const pull = down * Math.max(14, Math.abs(next.y - last.y) / 2);
    path += `C${last.x} ${last.y + pull} ${next.x} ${next.y - pull} ${next.x} ${next.y}`;
    last = next;
  }
  return `${path}m-3 ${-5 * down}l3 ${5 * down}l3 ${-5 * down}`;
}

/** Draws the whole graph, or with a `centre` its neighbourhood. Returns how many neighbours were left out. */
function draw(step, graph, centre) {
  const picture = centre ? neighbourhood(centre) : graph.drawing ? wholeGraph(graph) : { boxes: new Map(), arrows: [], omitted: 0 };
  drawn = { ...picture, extras: element("g", {}) };
  for (const arrow of drawn.arrows) {
    const { edge, bends } = arrow;
    const to = drawn.boxes.get(edge.to);
    const stub = `M${arrival(edge, to)} ${to.y - HALF_HEIGHT}v-9`;
    arrow.element = element("path", { class: `edge ${edge.stroke} ${bends ? "" : "far"}`, d: bends ? curve(edge, bends) : stub });
  }
  for (const [node, box] of drawn.boxes) {
    const status = statusOf(step, node.id);
    box.element = element(
      "g",
      { class: `node ${status} ${node.isControl ? "control" : ""}`, transform: `translate(${box.x} ${box.y})`, "data-node": node.id },
      element("rect", { x: -box.width / 2, y: -HALF_HEIGHT, width: box.width, height: 2 * HALF_HEIGHT, rx: node.isControl ? 2 : 11 }),
      element("text", { y: 4 }, `${node.id} ${node.caption}`),
      status ? element("text", { class: "sign", x: box.width / 2 + 3, y: -HALF_HEIGHT }, SIGNS[status]) : [],
    );
  }
  const layer = (items) => element("g", {}, [...items].map((item) => item.element));
  scene.replaceChildren(layer(drawn.arrows), drawn.extras, layer(drawn.boxes.values()));
  return picture.omitted;
}

/** Marks the matches and the chosen node, whose edges get their labels and are drawn however long they are. */
function highlight(chosen, matches) {
  scene.classList.toggle("has-choice", drawn.boxes.has(chosen));
  for (const [node, box] of drawn.boxes) {
    box.element.classList.toggle("chosen", node === chosen);
    box.element.classList.toggle("match", matches.has(node));
  }
  drawn.extras.replaceChildren();
  for (const { edge, bends, element: path } of drawn.arrows) {
    const isLit = edge.from === chosen || edge.to === chosen;
    path.classList.toggle("lit", isLit);
    if (!isLit) continue;
    if (!bends) drawn.extras.append(element("path", { class: `edge far lit ${edge.stroke}`, d: curve(edge, []) }));
    // At the far end, since at the chosen node the labels would overlap.
    const [from, to] = [drawn.boxes.get(edge.from), drawn.boxes.get(edge.to)];
    const [box, other, x] = edge.to === chosen ? [from, to, from.x] : [to, from, arrival(edge, to)];
    const y = other.y < box.y ? box.y - HALF_HEIGHT - 5 : box.y + HALF_HEIGHT + 11;
    drawn.extras.append(element("text", { class: "edge-label", x: x + 4, y }, edge.label));
  }
}

function moveCamera(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
}

/** Shows all of the drawing, unless that would take less than `leastScale`; then it shows the top. */
function fitDrawing(leastScale) {
  const boxes = [...drawn.boxes.values()];
  if (boxes.length === 0) return;
  const range = (values) => [Math.min(...values) - 30, Math.max(...values) + 30];
  const [left, right] = range(boxes.flatMap((box) => [box.x - box.width / 2, box.x + box.width / 2]));
  const [top, bottom] = range(boxes.map((box) => box.y));
  const [width, height] = [svg.clientWidth, svg.clientHeight - 36];
  const scale = Math.max(leastScale, Math.min(1.15, width / (right - left), height / (bottom - top)));
  const visible = boxes.filter((box) => (box.y - top) * scale < height).map((box) => box.x).sort((a, b) => a - b);
  const middle = (right - left) * scale <= width + 1 ? (left + right) / 2 : visible[visible.length >> 1];
  moveCamera(width / 2 - middle * scale, Math.max(0, (height - (bottom - top) * scale) / 2) - top * scale, scale);
}

/** Centres a node that is out of sight. */
function reveal(node) {
  const box = drawn.boxes.get(node);
  if (!box) return;
  const [x, y] = [box.x * camera.scale + camera.x, box.y * camera.scale + camera.y];
  if (x > 40 && x < svg.clientWidth - 40 && y > 20 && y < svg.clientHeight - 50) return;
  moveCamera(svg.clientWidth / 2 - box.x * camera.scale, svg.clientHeight / 2 - box.y * camera.scale, camera.scale);
}

function enablePanAndZoom() {
  let travelled = 0;
  svg.addEventListener("pointerdown", () => (travelled = 0));
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    travelled += Math.abs(event.movementX) + Math.abs(event.movementY);
    moveCamera(camera.x + event.movementX, camera.y + event.movementY, camera.scale);
  });
  // The end of a drag is no click.
  svg.addEventListener("click", (event) => travelled > 4 && event.stopPropagation());
  const zoom = (event) => {
    event.preventDefault();
    const frame = svg.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    const factor = Math.min(4, Math.max(0.02, camera.scale * Math.exp(-pixels / 500))) / camera.scale;
    moveCamera(x - (x - camera.x) * factor, y - (y - camera.y) * factor, camera.scale * factor);
  };
  svg.addEventListener("wheel", zoom, { passive: false });
}
