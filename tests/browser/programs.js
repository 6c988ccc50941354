// Runs the release builds of node-igv and of the examples.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

const target = process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target");
const release = resolve(target, "release");
export const optimize = join(release, "examples/optimize");
export const folder = mkdtempSync(join(tmpdir(), "report-"));
const file = join(folder, "out.html");
after(() => rmSync(folder, { recursive: true }));

/** @type {(variable: string, names: string[]) => string | undefined} */
export function findProgram(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env[variable] ?? candidates.find(existsSync);
}

/** @type {(input: string, ...words: string[]) => Buffer} */
export function nodeIgv(input, ...words) {
  return execFileSync(join(release, "node-igv"), words, { input, stdio: "pipe" });
}

/** @type {(xml: string) => string} Gives the report's address. */
export function reportOnDump(input) {
  nodeIgv(input, "report", "-", "-o", file);
  return pathToFileURL(file).href;
}

/** @type {(...options: string[]) => string} Gives the report's address, also after a failure. */
export function reportOnExample(...options) {
  rmSync(file, { force: true });
  try {
    execFileSync(optimize, [...options, "--report", file], { stdio: "ignore" });
  } catch (error) {
    if (!existsSync(file)) throw error;
  }
  return pathToFileURL(file).href;
}

/**
 * Gives the address of the report on the module's function 0, and the IR after the passes.
 * @type {(text: string) => { address: string, output: string }}
 */
export function reportOnWasm(text) {
  const source = join(folder, "in.wat");
  const binary = join(folder, "in.wasm");
  writeFileSync(source, text);
  execFileSync("wat2wasm", [source, "-o", binary]);
  const options = [binary, "--print-ir", "--report", file, "--function", "0"];
  const output = execFileSync(join(release, "wasm-optimizer"), options, { encoding: "utf8" });
  return { address: pathToFileURL(file).href, output };
}

/** @type {(passes: string, input: string) => { address: string, output: string }} */
export function reportOnText(passes, input) {
  const program = join(release, "dialect-report");
  const output = execFileSync(program, [passes, file], { input, encoding: "utf8" });
  return { address: pathToFileURL(file).href, output };
}
