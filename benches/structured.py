#!/usr/bin/env python3
"""Times the example with regions beside MLIR, on one structured program written for each.

    apt-get install mlir-19-tools time util-linux    # mlir-opt-19, GNU time, taskset
    benches/structured.py

It prints a table as Markdown. Both run on one core.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

from programs import ROOT, RUNS, Command, best_of

OURS = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "structured-opt"
OUR_PASSES = "gvn,sccp,simplify,dce,licm,lower"
PEER_PASSES = ("cse", "canonicalize", "loop-invariant-code-motion", "convert-scf-to-cf")
# Each step with its rows in our statistics, and its row in MLIR's timings.
STEPS = (
    ("reading and verifying", ("reading and verifying",), "Parser"),
    ("`gvn`, `cse`", ("GlobalValueNumbering",), "CSE"),
    (
        "`sccp,simplify,dce`, `canonicalize`",
        ("ConditionalConstants", "Simplify", "DeadCodeElimination"),
        "Canonicalizer",
    ),
    ("hoisting", ("LoopInvariantCodeMotion",), "LoopInvariantCodeMotion"),
    ("lowering to blocks", ("LowerToBlocks",), "SCFToControlFlow"),
    ("verifying and printing", ("verifying and printing",), "Output"),
)
CONSTANTS = (0, 1, 3, 7)
MAX_DEPTH = 3


class Program:
    """Writes each instruction in both texts."""

    def __init__(self) -> None:
        self.dice = random.Random(1)
        self.ours: list[str] = []
        self.mlir: list[str] = []
        self.operations = 0

    def add(self, ours: str, mlir: str) -> None:
        self.ours.append(re.sub(r"%c(\d)\b", r"int(\1)", ours))
        self.mlir.append(mlir)

    def name(self) -> str:
        self.operations += 1
        return f"%v{self.operations}"

    def binary(self, operator: str, x: str, y: str) -> str:
        result = self.name()
        self.add(f"{result} = {operator} {x}, {y}", f"{result} = arith.{operator}i {x}, {y} : i64")
        return result

    def operand(self, values: list[str]) -> str:
        """An early value is often a constant, is invariant, or makes a twin of an operation."""
        return values[self.dice.randrange(self.dice.choice((6, len(values))))]

    def function(self, number: int) -> None:
        self.add(
            f"function @f{number}(%x: Int, %y: Int, %cell: Cell) -> Int {{",
            f"func.func @f{number}(%x: i64, %y: i64, %cell: memref<i64>) -> i64 {{",
        )
        self.mlir += [f"%c{value} = arith.constant {value} : i64" for value in CONSTANTS]
        total = self.code(["%x", "%y", *(f"%c{value}" for value in CONSTANTS)], "%x", 0)
        self.add(f"return {total}\n}}", f"return {total} : i64\n}}")

    def code(self, outer: list[str], total: str, depth: int) -> str:
        """Gives a sum of all the values that it computes."""
        values = list(outer)
        for _ in range(48 if depth == 0 else 6):
            value = self.value(values, total, depth)
            values.append(value)
            total = self.binary("add", total, value)
        return total

    def value(self, values: list[str], total: str, depth: int) -> str:
        kind = self.dice.randrange(20)
        x, y = self.operand(values), self.operand(values)
        if kind < 2 and depth < MAX_DEPTH:
            return self.loop(values, total, depth + 1)
        if kind < 4 and depth < MAX_DEPTH:
            return self.conditional(values, x, y, depth + 1)
        if kind == 4:
            self.operations += 1
            self.add(f"mem.store %cell, {x}", f"memref.store {x}, %cell[] : memref<i64>")
        if kind in (4, 5):
            result = self.name()
            self.add(f"{result} = mem.load %cell", f"{result} = memref.load %cell[] : memref<i64>")
            return result
        return self.binary(self.dice.choice(("add", "mul", "and")), x, y)

    def region(self, values: list[str], total: str, depth: int, ours: str, mlir: str) -> None:
        result = self.code(values, total, depth)
        self.operations += 1
        self.add(f"yield {result}\n{ours}", f"scf.yield {result} : i64\n{mlir}")

    def loop(self, values: list[str], initial: str, depth: int) -> str:
        result = self.name()
        counter, carried = f"{result}_i", f"{result}_a"
        self.add(
            f"{result} = scf.for %c0, %y, [{initial}] : Int {{\n"
            f"^{result[1:]}({counter}: Int, {carried}: Int):",
            f"{result} = scf.for {counter} = %c0 to %y step %c1 "
            f"iter_args({carried} = {initial}) -> (i64) : i64 {{",
        )
        self.region([*values, counter], carried, depth, "}", "}")
        return result

    def conditional(self, values: list[str], x: str, y: str, depth: int) -> str:
        test, result = self.name(), self.name()
        self.add(f"{test} = less {x}, {y}", f"{test} = arith.cmpi slt, {x}, {y} : i64")
        self.add(f"{result} = scf.if {test} : Int {{", f"{result} = scf.if {test} -> (i64) {{")
        self.region(values, x, depth, "} {", "} else {")
        self.region(values, y, depth, "}", "}")
        return result


def timings(command: Command, row: str) -> dict[str, float]:
    """By name: the least time over some runs. `row` finds both in a line of the output."""
    least: dict[str, float] = {}
    for _ in range(RUNS):
        process = subprocess.run(command, check=True, capture_output=True, text=True)
        for match in re.finditer(row, process.stderr, re.MULTILINE):
            time = float(match["time"])
            least[match["name"]] = min(time, least.get(match["name"], time))
    return least


def compare(folder: Path) -> None:
    ours: Command = ["taskset", "-c", "0", OURS, folder / "in.ir", "--passes", OUR_PASSES]
    theirs: Command = ["taskset", "-c", "0", "mlir-opt-19", folder / "in.mlir"]
    theirs = [*theirs, "--mlir-disable-threading", "--verify-each=false"]
    theirs = [*theirs, *(f"--{name}" for name in PEER_PASSES)]
    our_ms = timings([*ours, "--stats"], r"^ *(?P<name>[A-Za-z ]+?):? +(\d+ +)?(?P<time>\d+\.\d+)")
    their_seconds = timings(
        [*theirs, "--mlir-timing"], r"(?P<time>[\d.]+) \( *[\d.]+%\) +(?P<name>\w+)$"
    )
    print("| step | ours | MLIR's | ratio |\n|---|---|---|---|")
    for step, rows, peer_row in STEPS:
        own, peer = sum(our_ms[row] for row in rows), 1000 * their_seconds[peer_row]
        print(f"| {step} | {own:.0f} ms | {peer:.0f} ms | {peer / own:.1f} |")
    cost, peer_cost = best_of([ours, theirs])
    if cost is None or peer_cost is None:
        raise SystemExit("a command failed")
    times = f"{1000 * cost.seconds:.0f} ms | {1000 * peer_cost.seconds:.0f} ms"
    print(f"| from file to file | {times} | {peer_cost.seconds / cost.seconds:.1f} |")
    sizes = f"{cost.megabytes:.0f} MB | {peer_cost.megabytes:.0f} MB"
    print(f"| peak memory | {sizes} | {peer_cost.megabytes / cost.megabytes:.1f} |")
    lines = [subprocess.check_output(it).count(b"\n") for it in (ours, theirs)]
    print(f"| lines of output | {lines[0]:,} | {lines[1]:,} | {lines[1] / lines[0]:.2f} |")


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("--functions", type=int, default=200)
    parser.add_argument("--write", type=Path, help="only write the two texts into this folder")
    arguments = parser.parse_args()
    program = Program()
    for number in range(arguments.functions):
        program.function(number)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.write or Path(scratch)
        (folder / "in.ir").write_text("\n".join(program.ours))
        (folder / "in.mlir").write_text("\n".join(program.mlir))
        print(f"{arguments.functions} functions, {program.operations:,} operations\n")
        if not arguments.write:
            build = ["cargo", "build", "-q", "--release", "-p", "structured"]
            subprocess.run(build, cwd=ROOT, check=True)
            compare(folder)


if __name__ == "__main__":
    main()
