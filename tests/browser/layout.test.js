// The layout, on random graphs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut, MOST_ARROWS } from "../../node-igv/src/report/page/layout.js";
import { randomFrom } from "./ir.js";

/** @type {Spacing} */
const SPACING = { rowGap: 20, columnGap: 10, widestRow: 500, sharedEnd: "from" };

test("no boxes overlap, and a route passes beside them, row by row", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const random = randomFrom(seed);
    const vertices = Array.from({ length: 1 + random(40) }, () => {
      return { width: 20 + random(200), height: 10 + random(60), isControl: random(2) === 0 };
    });
    const arrows = Array.from({ length: random(80) }, () => {
      const from = random(vertices.length);
      return { from, to: random(vertices.length), isControl: vertices[from].isControl };
    });
    const { boxes, routes, width, height } = layOut(vertices, arrows, SPACING);

    for (const [index, box] of boxes.entries()) {
      assert.ok(box.x >= 0 && box.x + box.width <= width && box.y + box.height <= height);
      for (const other of boxes.slice(0, index)) {
        const isBeside = other.x + other.width <= box.x || box.x + box.width <= other.x;
        assert.ok(isBeside || other.y + other.height <= box.y || box.y + box.height <= other.y);
      }
    }
    for (const [index, { from, to, isControl }] of arrows.entries()) {
      const route = routes[index];
      assert.ok(route || !isControl || from === to, `seed ${seed}`);
      if (route) assert.equal(route.isBack, boxes[to].y < boxes[from].y);
      for (const { x, fromY, toY } of route?.passes ?? []) {
        const inRow = boxes.filter((box) => box.y === Math.min(fromY, toY));
        assert.ok(inRow.every((box) => x < box.x || x > box.x + box.width));
      }
    }
  }
});

test("a long chain needs no stack, and arrows past the limit get no route", () => {
  const vertices = Array(20_000).fill({ width: 10, height: 10, isControl: true });
  const arrows = vertices.slice(1).map((_, from) => ({ from, to: from + 1, isControl: true }));
  const { routes } = layOut(vertices, arrows, { ...SPACING, widestRow: Infinity });
  assert.equal(routes.filter(Boolean).length, MOST_ARROWS);
});
