// Small dumps for the tests, and a large IR of blocks as `Snapshot::capture` would describe it.

/**
 * XML for a graph with a node on each line, such as `7 Region is_block_start : 7 5 _ 6`.
 *
 * After the id and the name come properties, and after the colon the edges. A bare id is an input
 * in the slot of its position, `_` an empty slot, `x=3` a labelled input, `x=3/Memory` one with a
 * type, `then>3` a successor and `code[0]+3` a child.
 * @type {(name: string, lines: string, more?: string) => string}
 */
export function graphXml(name, lines, more = "") {
  const nodes = [];
  const edges = [];
  for (const line of lines.trim().split("\n")) {
    const [head, targets = ""] = line.split(" : ");
    const [id, nodeName, ...words] = head.trim().split(/\s+/);
    const properties = [`name=${nodeName}`, ...words].map((word) => {
      const [key, value = "true"] = word.split("=");
      return `<p name="${key}">${value}</p>`;
    });
    nodes.push(`<node id="${id}"><properties>${properties.join("")}</properties></node>`);
    for (const [slot, word] of targets.split(/\s+/).entries()) {
      edges.push(edgeXml(id, slot, word));
    }
  }
  const body = `<nodes>${nodes.join("")}</nodes><edges>${edges.join("")}</edges>`;
  return `<graph name="${name}">${body}${more}</graph>`;
}

/** @type {(holder: string, slot: number, word: string) => string} */
function edgeXml(holder, slot, word) {
  const parts = /^(?:(.*)([=>+]))?(\d+)(?:\/(\w+))?$/.exec(word);
  if (!parts) return "";
  const [, label = "", sign = "=", target, inputType = ""] = parts;
  const ends =
    sign === "="
      ? `from="${target}" to="${holder}" index="${slot}"`
      : `from="${holder}" to="${target}" fromIndex="${slot + 1}"`;
  const type = { ">": "Successor", "+": "Child" }[sign] ?? inputType;
  return `<edge ${ends} label="${label}" type="${type}"/>`;
}

/** @type {(name: string, ...parts: string[]) => string} */
export function groupXml(name, ...parts) {
  return `<group><properties><p name="name">${name}</p></properties>${parts.join("")}</group>`;
}

export const OURS = '<properties><p name="generator">node-igv</p></properties>';

/** The ids of block `n` of `interpreterLoop` start at `BLOCK_STRIDE * (n + 1)`. */
export const BLOCK_STRIDE = 20;

/**
 * A function like a bytecode interpreter: a loop around a switch, whose cases are chains of
 * diamonds. Each block has seven instructions, of which `isFolded` takes out the `Mul` by one.
 * @type {(cases: number, diamonds: number, isFolded: boolean) => string}
 */
export function interpreterLoop(cases, diamonds, isFolded) {
  const caseLength = 3 * diamonds;
  const count = 2 + cases * caseLength;
  /** @param {number} number */
  const idOf = (number) => BLOCK_STRIDE * (number + 1);
  /** @type {(number: number, value: number) => string} */
  const terminator = (number, value) => {
    if (number === 0) return `Jump : target>${idOf(1)} arguments[0]=${value}`;
    if (number === 1) {
      const targets = [...Array(cases).keys()].map(
        (n) => `cases[${n}]>${idOf(2 + n * caseLength)}`,
      );
      return `Switch : on=${value} ${targets.join(" ")}`;
    }
    const inCase = (number - 2) % caseLength;
    if (inCase % 3 === 0) {
      return `Branch : condition=${value} then>${idOf(number + 1)} otherwise>${idOf(number + 2)}`;
    }
    const next = inCase >= caseLength - 2 ? 1 : number + 3 - (inCase % 3);
    return `Jump : target>${idOf(next)} arguments[0]=${value}`;
  };

  const blocks = [...Array(count).keys()];
  const lines = [
    `0 Function symbol=execute : ${blocks.map((n) => `blocks[${n}]+${idOf(n)}`).join(" ")}`,
    "1 Const value=1",
    "2 Const value=8",
  ];
  for (const number of blocks) {
    const id = idOf(number);
    // The order of the code is not that of the ids.
    const code = [
      `${id + 7} Param type=I32`,
      `${id + 1} Load offset=${4 * number} : address=${id + 7}`,
      ...(isFolded ? [] : [`${id + 2} Binary op=Mul : x=${id + 1} y=1`]),
      `${id + 3} Binary op=Add : x=${id + (isFolded ? 1 : 2)} y=2`,
      `${id + 4} Store offset=0 : address=${id + 7} value=${id + 3}`,
      `${id + 5} Compare op=LtS : x=${id + 3} y=${idOf(0) + 7}`,
      `${id + 6} ${terminator(number, id + 5)}`,
    ];
    const children = code.map((line, at) => `code[${at}]+${parseInt(line)}`);
    lines.push(`${id} Block : ${children.join(" ")}`, ...code);
  }
  return graphXml(isFolded ? "After Fold" : "Start", lines.join("\n"), OURS);
}

/** @type {(seed: number) => (bound: number) => number} Lehmer's generator. */
export function randomFrom(seed) {
  return (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
}
