// Has Graphviz draw our DOT for graphs that are hard for it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { graphXml, randomFrom } from "./ir.js";
import { nodeIgv } from "./programs.js";

const NODES = 249;

/**
 * A chain whose nodes also have random inputs from up to `reach` away, in blocks of ten.
 * @type {(inputs: number, reach: number) => string}
 */
function tangledGraph(inputs, reach) {
  const random = randomFrom(inputs + reach);
  const ids = [...Array(NODES).keys()];
  const lines = ids.map((id) => {
    const near = () => Math.abs(id - reach + random(2 * reach)) % NODES;
    return `${id} Add : ${Math.max(0, id - 1)} ${Array.from({ length: inputs }, near).join(" ")}`;
  });
  const blocks = [];
  for (let start = 0; start < NODES; start += 10) {
    const members = ids.slice(start, start + 10).map((id) => `<node id="${id}"/>`);
    blocks.push(`<block name="${start}"><nodes>${members.join("")}</nodes></block>`);
  }
  return graphXml("g", lines.join("\n"), `<controlFlow>${blocks.join("")}</controlFlow>`);
}

for (const inputs of [1, 3, 30]) {
  for (const reach of [15, NODES]) {
    test(`Graphviz draws ${inputs} more inputs a node, from up to ${reach} away`, () => {
      const input = nodeIgv(tangledGraph(inputs, reach), "show", "-", "--dot");
      const dot = spawnSync("dot", ["-Tplain"], { input, encoding: "utf8", maxBuffer: Infinity });
      assert.equal(dot.stderr, "");
      assert.equal(dot.status, 0);
      assert.equal(dot.stdout.match(/^node /gm)?.length, NODES);
    });
  }
}
