#!/usr/bin/env python3
"""Runs the workloads on node-runtime and on its peers in one go, and prints ratios as Markdown.

Graal and Truffle need GraalVM 23.0 for JDK 17:

    micromamba create -y -p graal -c conda-forge graalpy-graalvm=23.0.0
    benches/compare.py --jvm graal/lib/jvm

Without --jvm they are left out. With it the run takes about a quarter of an hour.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RUST_PEERS = ("pliron", "petgraph", "floor")
# Rows on which some peer is quadratic. They would swamp a mean.
CLIFFS = ("hub_delete_shuffled", "hub_verify_edges", "wide_replace", "unique_dense")
# A ratio below this prints as less than 1.00.
LOSS = 0.995
# A workload slower than this, in ns an operation, is not launched a second time.
TOO_SLOW_TO_REPEAT = 1e5
# How many structs the compile times are for.
CLASSES = 500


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


def check_seconds(dependency: str, attributes: str, fields: str) -> float:
    """The best time of `cargo check` on a crate of many structs, its dependencies being built."""
    package = '[package]\nname = "many"\nedition = "2024"\n[workspace]\n[dependencies]\n'
    structs = [f"{attributes} pub struct S{number} {{ {fields} }}" for number in range(CLASSES)]
    environment = os.environ | {"CARGO_INCREMENTAL": "0"}
    times = []
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder)
        (crate / "src").mkdir()
        (crate / "Cargo.toml").write_text(package + dependency)
        for _ in range(4):
            # Writing the file again makes Cargo check it again.
            (crate / "src/lib.rs").write_text("\n".join(structs))
            start = time.perf_counter()
            subprocess.run(["cargo", "check", "-q"], cwd=crate, check=True, env=environment)
            times.append(time.perf_counter() - start)
    # The first run also built the dependencies.
    return min(times[1:])


def print_compile_times() -> None:
    edge = "node_runtime::NodeId"
    ours = check_seconds(
        dependency=f"node-runtime = {{ path = '{ROOT / 'node-runtime'}' }}",
        attributes="#[derive(node_runtime::Node)] #[node(value_number)]",
        fields=f"#[input] pub x: {edge}, #[input] pub args: Vec<{edge}>, pub value: i64",
    )
    serde = check_seconds(
        dependency='serde = { version = "1", features = ["derive"] }',
        attributes="#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]",
        fields="pub x: u32, pub args: Vec<u32>, pub value: i64",
    )
    print(f"- `cargo check` of {CLASSES} structs: {ours:.2f} s with Node, {serde:.2f} s with serde")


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


def print_summary(ours: Figures, peer: str, theirs: Figures) -> None:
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
    jvm = parser.parse_args().jvm

    libraries = {library: rust(library) for library in ("ours", *RUST_PEERS)}
    peers = {"Graal, Truffle": java(jvm)} if jvm else {}
    for library, figures in libraries.items():
        launch_again(library, figures)
    ours = libraries.pop("ours")
    print_results(ours, peers | libraries)
    print_compile_times()


if __name__ == "__main__":
    main()
