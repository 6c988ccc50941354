#!/usr/bin/env python3
"""Runs the workloads on node-runtime and on its peers in one go, and prints ratios as Markdown.

Graal and Truffle need GraalVM 23.0 for JDK 17:

    micromamba create -y -p graal -c conda-forge graalpy-graalvm=23.0.0
    benches/compare.py --jvm graal/lib/jvm

Without --jvm they are left out. With it the run takes about a quarter of an hour.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RUST_PEERS = ("pliron", "petgraph", "floor")
# Rows on which some peer is quadratic. They would swamp a mean.
CLIFFS = ("hub_delete_shuffled", "wide_replace", "unique_dense")
# Where Java has two ways to do what we have one for: the end of the second's name, and the first's.
SECOND_WAYS = {
    "inputs_visitor": "inputs_iter",
    "verify_edges": "verify_default",
    "tree_replace_raw": "tree_replace",
}
# A ratio below this prints as less than 1.00.
LOSS = 0.995
# A workload slower than this, in ns an operation, is not launched a second time.
TOO_SLOW_TO_REPEAT = 1e5
# How many structs the compile times are for.
CLASSES = 200
# Likewise how many rules, and on how many classes.
RULES = 1000
RULE_CLASSES = 10
# The fields of those structs, in turn: each one's attribute, name, type and value.
SHAPES = (
    (("#[input]", "x", "Edge", "x"), ("#[input]", "y", "Edge", "x")),
    (("#[input]", "x", "Edge", "x"), ("", "offset", "i64", "8")),
    (("#[input]", "x", "Edge", "x"), ("#[input]", "args", "Vec<Edge>", "vec![x]")),
    (("#[input]", "x", "Edge", "x"), ("#[successor]", "next", "Option<Edge>", "None")),
)
OUR_PRELUDE = """
use node_runtime::{prelude::*, NodeId as Edge};
type State = Graph;
#[derive(Node)] struct Start;
fn start(graph: &mut Graph) -> Edge { graph.add(Start).unwrap().into() }
"""
# What a class may declare of its meaning, for each of the shapes, and what that needs.
MEANINGS = (
    "pure, commutative(x, y), types(x = Word, y = x), result = Word, "
    "fold = |_, x: &Int, y: &Int| Some(Int(x.0 ^ y.0))",
    "value_number, effects(may_trap), types(x = Word), result = x, "
    "fold = |it, x: &Int| x.0.checked_div(it.offset).map(Int)",
    "value_number, effects = reads, types(x = Word, args = x), result = Word, "
    "fold = |_, _: &Int, args: &[Int]| Some(Int(args.len() as i64))",
    "terminator, types(x = Word), taken = |_, x: &Int| usize::from(x.0 == 0)",
)
MEANING_PRELUDE = """
use node_runtime::{Effects, Type};
#[derive(Type, Clone, Debug, PartialEq, Eq, Hash)] struct Word;
#[derive(Node)] #[node(constant, result = Word)] struct Int(i64);
fn reads<T>(_: &T, _: &Graph) -> Effects { Effects::READS }
"""
OUR_USE = """
let id = state.unique(value).unwrap();
state.set(id, CLASS::X, black_box(x)).unwrap();
black_box(&state[id]);
"""
STANDARD_PRELUDE = """
use std::hash::Hash;
type Edge = u32;
type State = std::hash::DefaultHasher;
fn start(_: &mut State) -> Edge { 0 }
"""
STANDARD_USE = """
if value == black_box(value.clone()) { value.hash(state); }
println!("{value:?}");
"""


class Row(NamedTuple):
    name: str
    n: int


# Nanoseconds an operation, or bytes a node.
Figures = dict[Row, float]


def output(*command: str | Path) -> list[list[str]]:
    """The columns of each line that the command prints."""
    print("running", *command[:7], file=sys.stderr, flush=True)
    process = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return [line.split("\t") for line in process.stdout.splitlines()]


def rust(library: str, *words: str) -> Figures:
    """Runs the rows whose names contain a word, or all. The program checks its own checksums."""
    if library == "ours":
        arguments = ["bench", "-q", "--bench", "workloads", "--"]
    else:
        manifest = "benches/peers/Cargo.toml"
        arguments = ["run", "-q", "--release", "--manifest-path", manifest, library]
    lines = output("cargo", *arguments, *words)
    return {Row(name, int(n)): float(figure) for name, n, figure, _checksum in lines}


def keep_best(figures: Figures, row: Row, figure: float) -> None:
    figures[row] = min(figure, figures.get(row, figure))


def launch_again(library: str, figures: Figures) -> None:
    """Like Java, a library gets the better of two launches, so one busy minute decides nothing."""
    names = {row.name for row in figures}
    slow = {row.name for row, figure in figures.items() if figure > TOO_SLOW_TO_REPEAT}
    for row, figure in rust(library, *sorted(names - slow)).items():
        keep_best(figures, row, figure)


def java(home: Path) -> Figures:
    """The better of the Graal JIT and C2. A run that hit its time cap counts as finished then."""
    expected = (ROOT / "benches/expected.tsv").read_text().splitlines()
    figures: Figures = {}
    for jit in ("graal", "c2"):
        _heading, *lines = output("sh", "benches/peers/java/run.sh", home.resolve(), jit)
        for _jit, name, n, _operations, best, *_others, checksum in lines:
            if name == "chain_adopt":
                continue
            if f"{name}\t{n}\t{checksum}" not in expected:
                sys.exit(f"Java's checksum for {name} at {n} is wrong")
            keep_best(figures, Row(name, int(n)), float(best.lstrip(">")))
    return figures


def many_classes(is_ours: bool, has_meaning: bool = False) -> str:
    """A program that declares many structs, and uses all that is derived for each."""
    lines = ["use std::hint::black_box;", OUR_PRELUDE if is_ours else STANDARD_PRELUDE]
    if has_meaning:
        lines.append(MEANING_PRELUDE)
    for number in range(CLASSES):
        name = f"S{number}"
        shape = SHAPES[number % len(SHAPES)]
        if has_meaning:
            lines.append(f"#[derive(Node)] #[node({MEANINGS[number % len(SHAPES)]})]")
        elif is_ours:
            is_pure = all(mark != "#[successor]" for mark, *_ in shape)
            lines.append("#[derive(Node)]" + (" #[node(value_number)]" if is_pure else ""))
        else:
            lines.append("#[derive(Debug, Clone, PartialEq, Eq, Hash)]")
        fields = [f"{mark if is_ours else ''} {field}: {kind}" for mark, field, kind, _ in shape]
        values = [f"{field}: {value}" for _, field, _, value in shape]
        lines += [
            f"struct {name} {{ {', '.join(fields)} }}",
            f"fn use_{number}(state: &mut State, x: Edge) {{",
            f"let value = black_box({name} {{ {', '.join(values)} }});",
            OUR_USE.replace("CLASS", name) if is_ours else STANDARD_USE,
            "}",
        ]
    uses = ", ".join(f"use_{number}" for number in range(CLASSES))
    lines += [
        "fn main() { let mut state = State::default(); let x = start(&mut state);",
        f"for run in black_box([{uses}]) {{ run(&mut state, x); }} }}",
    ]
    return "\n".join(lines)


def classes_with_meaning(is_ours: bool) -> str:
    """Likewise, but each of our classes declares its effects, its types and how it folds."""
    return many_classes(is_ours, has_meaning=is_ours)


def many_rules(as_arms: bool) -> str:
    """A program of rules on two levels of commutative nodes, as arms or as closures."""
    lines = ["use node_runtime::prelude::*;", "#[derive(Node)] #[node(constant)] struct Int(i64);"]
    for number in range(RULE_CLASSES):
        lines.append("#[derive(Node)] #[node(pure, commutative(0, 1))]")
        lines.append(f"struct S{number}(#[input] NodeId, #[input] NodeId);")
    if as_arms:
        lines.append("#[node_runtime::rules] fn rules(node: NodeId) { match node {")
    else:
        lines.append("fn rules() -> node_runtime::Rewriter<'static> {")
        lines.append('let mut rules = node_runtime::Rewriter::new("rules");')
    for number in range(RULES):
        outer = f"S{number % RULE_CLASSES}"
        inner = f"S{number // RULE_CLASSES % RULE_CLASSES}"
        arm = f"{outer}({inner}(x, Int({number})), Int(b)) => {inner}(x, Int(b + {number})),"
        closure = f"""rules = rules.rule("{number}", |graph, id: Id<{outer}>| {{
            let {outer}(p, q) = graph[id];
            for (p, q) in [(p, q), (q, p)] {{
                let (Some(&{inner}(x, y)), Some(&Int(b))) = (graph.get(p), graph.get(q))
                else {{ continue }};
                for (x, y) in [(x, y), (y, x)] {{
                    if let Some(Int({number})) = graph.get(y) {{
                        let y = graph.unique(Int(b + {number}))?.into();
                        let new = graph.unique({inner}(x, y))?;
                        return Ok(graph.replace(id, new)?);
            }} }} }}
            Ok(()) }});"""
        lines.append(arm if as_arms else closure)
    lines.append("} }" if as_arms else "rules }")
    lines.append("fn main() { Context::new().run(&mut rules(), &mut Graph::new()).unwrap(); }")
    return "\n".join(lines)


def cpu_seconds() -> float:
    """What the finished child processes have used."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build_seconds(crate: Path, source: str, command: str) -> float:
    """The least CPU time of a Cargo command on a program, its dependencies being built."""
    environment = os.environ | {"CARGO_INCREMENTAL": "0"}
    times = []
    for _ in range(3):
        # Writing the file again makes Cargo build it again.
        (crate / "src/main.rs").write_text(source)
        start = cpu_seconds()
        subprocess.run(["cargo", "-q", *command.split()], cwd=crate, check=True, env=environment)
        times.append(cpu_seconds() - start)
    return min(times)


def print_build_times() -> None:
    package = '[package]\nname = "many"\nedition = "2024"\n[workspace]\n[dependencies]\n'
    dependency = f"node-runtime = {{ path = '{ROOT / 'node-runtime'}' }}"
    tables = (
        (many_classes, [f"{CLASSES} classes", "Node, s", "five standard derives, s"]),
        (classes_with_meaning, [f"{CLASSES} classes with meaning", "Node, s", "five, s"]),
        (many_rules, [f"{RULES:,} rules", "arms, s", "closures, s"]),
    )
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder)
        (crate / "src").mkdir()
        (crate / "Cargo.toml").write_text(package + dependency)
        for program, heading in tables:
            print()
            print_cells([*heading, "ratio"])
            print("|---" * 4 + "|")
            for command in ("check", "build", "build --release"):
                ours = build_seconds(crate, program(True), command)
                theirs = build_seconds(crate, program(False), command)
                figures = [f"{ours:.2f}", f"{theirs:.2f}", show_ratio(theirs / ours)]
                print_cells([f"`cargo {command}`", *figures])


def show_size(n: int) -> str:
    if n >= 1_000_000:
        return f"{n // 1_000_000}M"
    if n >= 1000:
        return f"{n // 1000}k"
    return str(n)


def show_figure(figure: float) -> str:
    return f"{figure:.3g}" if figure < 100 else f"{figure:.0f}"


def show_ratio(ratio: float) -> str:
    """A loss is bold."""
    if ratio >= 20:
        return f"{ratio:,.0f}"
    if ratio >= 2:
        return f"{ratio:.1f}"
    if ratio >= LOSS:
        return f"{ratio:.2f}"
    return f"**{ratio:.2f}**"


def print_cells(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |")


def print_table(ours: Figures, peers: dict[str, Figures], names: list[str]) -> None:
    """One line for each workload. A cell has an entry for each size."""
    heading = ["workload", "n", "ours", *peers]
    print_cells(heading)
    print("|---" * len(heading) + "|")
    for name in names:
        rows = [row for row in ours if row.name == name]
        cells = [
            [name],
            [show_size(row.n) for row in rows],
            [show_figure(ours[row]) for row in rows],
        ]
        for theirs in peers.values():
            cells.append([show_ratio(theirs[row] / ours[row]) for row in rows if row in theirs])
        print_cells([" / ".join(entries) for entries in cells])
    print()


def by_our_operation(figures: Figures) -> Figures:
    """Where a peer has two ways to do one of our operations, its quicker one counts."""
    merged: Figures = {}
    for row, figure in figures.items():
        name = row.name
        for second, first in SECOND_WAYS.items():
            name = name.replace(second, first)
        keep_best(merged, Row(name, row.n), figure)
    return merged


def print_summary(ours: Figures, peer: str, theirs: Figures) -> None:
    theirs = by_our_operation(theirs)
    ordinary = [row for row in theirs if "bytes" not in row.name and row.name not in CLIFFS]
    ratios = [theirs[row] / ours[row] for row in ordinary]
    mean = geometric_mean(ratios)
    losses = sum(ratio < LOSS for ratio in ratios)
    print(f"- {peer}: geometric mean {mean:.2f}; we lose {losses} of {len(ratios)} ordinary rows")


def print_results(ours: Figures, peers: dict[str, Figures]) -> None:
    names = list(dict.fromkeys(row.name for row in ours))
    shared = {row.name for theirs in peers.values() for row in theirs}
    print_table(ours, peers, [name for name in names if name in shared])
    print_table(ours, {}, [name for name in names if name not in shared])
    for peer, theirs in peers.items():
        print_summary(ours, peer, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--jvm", type=Path, help="the home of GraalVM 23.0")
    parser.add_argument("--builds", action="store_true", help="give only the build times")
    arguments = parser.parse_args()
    if arguments.builds:
        return print_build_times()
    jvm = arguments.jvm

    libraries = {library: rust(library) for library in ("ours", *RUST_PEERS)}
    peers = {"Graal, Truffle": java(jvm)} if jvm else {}
    for library, figures in libraries.items():
        launch_again(library, figures)
    ours = libraries.pop("ours")
    print_results(ours, peers | libraries)
    print_build_times()


if __name__ == "__main__":
    main()
