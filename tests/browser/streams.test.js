// The `optimize` example as a process, which Cargo gives its own tests no way to start.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { folder, optimize } from "./programs.js";

/** @type {(closed: "stdout" | "stderr", source: string, ...options: string[]) => Promise<number>} */
async function exitCodeWith(closed, source, ...options) {
  const child = spawn(optimize, ["-", ...options]);
  child[closed].destroy();
  await once(child[closed], "close");
  child.stdin.end(source);
  const [code] = await once(child, "exit");
  return code;
}

test("the graph is saved although nothing reads the listing", async () => {
  const saved = join(folder, "saved.bin");
  assert.equal(await exitCodeWith("stdout", "return 7;", "--save", saved), 0);
  const result = execFileSync(optimize, ["--load", saved, "--quiet", "--arg=0"]);
  assert.equal(String(result), "7\n");
});

test("an error that nothing reads is no panic", async () => {
  assert.equal(await exitCodeWith("stderr", "return"), 1);
});

test("a graph that is saved to standard output has nothing mixed into it", () => {
  const input = execFileSync(optimize, ["--save", "-"], { stdio: "pipe" });
  const result = execFileSync(optimize, ["--load", "-", "--quiet", "--arg=2"], { input });
  assert.equal(String(result), "225\n");
});
