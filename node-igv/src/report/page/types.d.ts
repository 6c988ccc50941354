// What the page's scripts pass to each other. The `Packed` types are what the Rust side writes.

type Status = "added" | "changed" | "removed" | "fault" | "";
type View = "code" | "graph" | "blocks" | "near";

/** Where the reader is. All of it is in the address. */
interface Place {
  phase: number;
  node: number | null;
  block: string | null;
  search: string;
  view: View | null;
  /** Show the file's blocks although they are out of date. */
  stale: boolean;
  /** Draw no frame states. */
  stateless: boolean;
}

interface PackedReport {
  title: string;
  warnings: string[];
  /** The groups of a dump, or the phases that others ran inside. */
  scopes: { name: string; parent: number | null }[];
  steps: Step[];
  strings: string[];
  nodes: PackedNode[];
}

/** A graph of a dump, or a run of a phase. */
interface Step {
  name: string;
  scope: number | null;
  /** Steps with the same series are states of one compilation. */
  series: number;
  graph: number | null;
  nodes: number;
  changed: boolean;
  warnings: string[];
  diff?: PackedDiff;
  error?: string;
  faults?: [node: number, message: string][];
  stats?: {
    time: number;
    selfTime: number;
    nodesIn: number;
    added: number;
    removed: number;
    bytes: number | null;
  };
}

/** Texts are positions in `strings`. */
type PackedNode = [
  id: number,
  caption: number,
  className: number,
  isControl: 0 | 1,
  properties: [name: number, value: number][],
  edges: [target: number, kind: number, stroke: number, label: number, type: number][],
  printed?: PrintedNode,
];

/** What the text of a function of the ready classes says of a node. */
interface PrintedNode {
  /** Such as `%next`, `^loop` or `int(1)`. */
  name?: string;
  /** The node whose line defines it, or first spells it out. */
  home?: number;
  line?: PrintedLine;
}

interface PrintedLine {
  pieces: (string | [text: string, node: number])[];
  ways: [successor: number, label: string][];
  faults: string[];
}

interface PackedGraph {
  /** Positions in the report's `nodes`. */
  nodes: number[];
  blocks: PackedBlock[];
  /** The file's blocks, if they are out of date and `blocks` were computed in their place. */
  staleBlocks: PackedBlock[] | null;
  /** If it has a text: for each line, the node that holds it or else the line itself. */
  lines: [depth: number, content: number | string][] | null;
  /** Whether it is a user's own graph, where no class's name has a meaning. */
  isCaptured: boolean;
}

interface PackedBlock {
  name: string;
  /** In an IR of blocks, the node that is this block. */
  owner: number | null;
  /** C2's projection that leads here, if that is known. */
  projection: number | null;
  nodes: number[];
  successors: number[];
  dominator: number | null;
  loopDepth: number;
  isLoopHeader: boolean;
}

interface PackedDiff {
  previous: number;
  added: number[];
  removed: number[];
  changes: [
    node: number,
    what: number,
    before: number | null,
    after: number | null,
    mentions: number,
  ][];
  replacements: [removed: number, successor: number, uses: number][];
}

interface Graph {
  nodes: IrNode[];
  byId: Map<number, IrNode>;
  edgeCount: number;
  blocks: Block[];
  /** The nodes that are in no block. */
  rest: Block;
  /** Whether nodes are listed under their parents, and not by a schedule. */
  isNested: boolean;
  hasStaleBlocks: boolean;
  lines: PackedGraph["lines"];
}

interface IrNode {
  id: number;
  caption: string;
  className: string;
  isControl: boolean;
  isC2Root: boolean;
  packed: PackedNode;
  printed?: PrintedNode;
  own: Edge[];
  incoming: Edge[];
  block: Block;
  parent?: IrNode;
}

interface Edge {
  holder: IrNode;
  target: IrNode;
  /** The ends as drawn: from a value to its user, and from a node to its successor or child. */
  from: IrNode;
  to: IrNode;
  kind: string;
  stroke: string;
  label: string;
  type: string;
}

interface Block {
  name: string;
  owner?: IrNode;
  projection?: IrNode;
  nodes: IrNode[];
  successors: Block[];
  predecessors: Block[];
  dominator?: Block;
  loopDepth: number;
  isLoopHeader: boolean;
}

interface Size {
  width: number;
  height: number;
}

/** `x` and `y` are its top left corner. */
interface Box extends Size {
  x: number;
  y: number;
}

interface Vertex extends Size {
  isControl: boolean;
}

interface Arrow {
  from: number;
  to: number;
  isControl: boolean;
}

interface Spacing {
  rowGap: number;
  columnGap: number;
  widestRow: number;
  /** Long arrows with this end in common run together. */
  sharedEnd: "from" | "to";
}

interface Route {
  /** It closes a cycle, and so runs upwards. */
  isBack: boolean;
  /** The bottom of the row that it starts in. */
  startY: number;
  /** Where it passes through each row, in order. */
  passes: { x: number; fromY: number; toY: number }[];
}

interface Layout extends Size {
  boxes: Box[];
  /** For each arrow. One that is too long has none. */
  routes: (Route | undefined)[];
}

/** A drawing, or the inside of one block in it. */
interface Picture extends Size {
  element: Element;
  /** By id, where each node is: its own box, or its block's. */
  places: Map<number, Box>;
  blockPlaces: Map<Block, Box>;
  paths: Map<Edge, Element>;
  /** What was left out, and why. */
  notes: string[];
}
