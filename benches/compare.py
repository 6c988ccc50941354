#!/usr/bin/env python3
"""Runs the workloads on node-runtime and on its peers in one go, and prints the ratios as Markdown.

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
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
CLIFFS = ("hub_delete_shuffled", "hub_verify_edges", "wide_replace", "unique_dense")
CLASSES = 500

Row = tuple[str, int]
Figures = dict[Row, float]


def output(*command: str | Path) -> list[list[str]]:
    print("running", *command[:7], file=sys.stderr, flush=True)
    text = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [line.split("\t") for line in text.splitlines()]


def rust(*command: str | Path) -> Figures:
    """The program itself checks its checksums."""
    return {(name, int(n)): float(figure) for name, n, figure, _ in output(*command)}


def java(home: Path) -> Figures:
    """The better of the Graal JIT and C2. A run that hit its time cap counts as if it had finished then."""
    expected = (ROOT / "benches/expected.tsv").read_text().splitlines()
    figures: Figures = {}
    for jit in ("graal", "c2"):
        for _, name, n, _, best, *_, checksum in output("sh", "benches/peers/java/run.sh", home.resolve(), jit)[1:]:
            if name == "chain_adopt":
                continue
            if f"{name}\t{n}\t{checksum}" not in expected:
                sys.exit(f"Java's checksum for {name} at {n} is wrong")
            figures[name, int(n)] = min(float(best.lstrip(">")), figures.get((name, int(n)), float("inf")))
    return figures


def check_seconds(dependency: str, declare: Callable[[int], str]) -> float:
    """The best time of `cargo check` on a crate of many structs, its dependencies being built."""
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder)
        (crate / "src").mkdir()
        package = '[package]\nname = "many"\nedition = "2024"\n[workspace]\n[dependencies]\n'
        (crate / "Cargo.toml").write_text(package + dependency)
        times = []
        for _ in range(4):
            (crate / "src/lib.rs").write_text("\n".join(map(declare, range(CLASSES))))
            start = time.perf_counter()
            subprocess.run(["cargo", "check", "-q"], cwd=crate, check=True, env=os.environ | {"CARGO_INCREMENTAL": "0"})
            times.append(time.perf_counter() - start)
        return min(times[1:])


def compile_times() -> tuple[float, float]:
    def node(number: int) -> str:
        edge = "node_runtime::NodeId"
        fields = f"#[input] pub x: {edge}, #[input] pub args: Vec<{edge}>, pub value: i64"
        return f"#[derive(node_runtime::Node)] #[node(value_number)] pub struct S{number} {{ {fields} }}"

    def plain(number: int) -> str:
        derives = "Debug, Clone, serde::Serialize, serde::Deserialize"
        return f"#[derive({derives})] pub struct S{number} {{ pub x: u32, pub args: Vec<u32>, pub value: i64 }}"

    ours = check_seconds(f"node-runtime = {{ path = '{ROOT / 'node-runtime'}' }}", node)
    return ours, check_seconds('serde = { version = "1", features = ["derive"] }', plain)


def ratio(value: float) -> str:
    text = f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"
    return f"**{text}**" if value < 0.995 else text


def print_table(ours: Figures, peers: dict[str, Figures], names: list[str]) -> None:
    print("| workload | n | ours |", *(f"{peer} |" for peer in peers))
    print("|---" * (3 + len(peers)) + "|")
    for name in names:
        rows = [row for row in ours if row[0] == name]
        cells = [" / ".join(f"{n // 1000}k" if n >= 1000 else str(n) for _, n in rows).replace("1000k", "1M")]
        cells.append(" / ".join(f"{ours[row]:.3g}" if ours[row] < 100 else f"{ours[row]:.0f}" for row in rows))
        cells += [" / ".join(ratio(it[row] / ours[row]) for row in rows if row in it) for it in peers.values()]
        print(f"| {name} |", *(f"{cell} |" for cell in cells))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jvm", type=Path, help="the home of GraalVM 23.0")
    jvm = parser.parse_args().jvm

    commands = {"ours": ["cargo", "bench", "-q", "--bench", "workloads", "--"]}
    for peer in ("pliron", "petgraph", "floor"):
        commands[peer] = ["cargo", "run", "-q", "--release", "--manifest-path", "benches/peers/Cargo.toml", peer]
    libraries = {library: rust(*command) for library, command in commands.items()}
    peers = {"Graal, Truffle": java(jvm)} if jvm else {}
    # Like Java, each library gets the better of two launches, so that one busy minute decides nothing.
    for library, figures in libraries.items():
        quick = {name for name, _ in figures} - {name for (name, _), figure in figures.items() if figure > 1e5}
        for row, figure in rust(*commands[library], *sorted(quick)).items():
            figures[row] = min(figures[row], figure)
    ours = libraries.pop("ours")
    peers |= libraries

    names = list(dict.fromkeys(name for name, _ in ours))
    shared = [name for name in names if any(row[0] == name for figures in peers.values() for row in figures)]
    print_table(ours, peers, shared)
    print_table(ours, {}, [name for name in names if name not in shared])
    for peer, figures in peers.items():
        ratios = [figures[row] / ours[row] for row in figures if "bytes" not in row[0] and row[0] not in CLIFFS]
        losses = sum(value < 0.995 for value in ratios)
        print(f"- {peer}: geometric mean {geometric_mean(ratios):.2f}; we lose {losses} of {len(ratios)} ordinary rows")
    print("- `cargo check` of {} structs: {:.2f} s with Node, {:.2f} s with serde".format(CLASSES, *compile_times()))


if __name__ == "__main__":
    main()
