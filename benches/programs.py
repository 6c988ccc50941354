#!/usr/bin/env python3
"""Times wasm-optimizer on real modules beside waffle and wasm-opt, and its passes beside MLIR's.

    cargo install waffle@0.3.3 --features cli    # waffle-util
    apt-get install mlir-19-tools wabt binaryen time
    npm install source-map@0.7.4 wasmoon@1.16.0 sql.js@1.17.0 brotli-wasm@3.0.1 esbuild-wasm@0.28.2
    benches/programs.py MODULE.wasm ...

The modules are these, in node_modules:

    source-map/lib/mappings.wasm    wasmoon/dist/glue.wasm    sql.js/dist/sql-wasm.wasm
    brotli-wasm/pkg.node/brotli_wasm_bg.wasm    esbuild-wasm/esbuild.wasm

It prints three tables as Markdown. A peer that is not on the PATH is left out.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
OURS = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "wasm-optimizer"
RUNS = 5
# The passes beside waffle's. They are named here, so that the figures outlive the default.
PIPELINE = "inline,sccp,cleanup,simplify,gvn,licm,dce,cleanup"
# The input of the passes: so many functions, each one block of so many operations.
FUNCTIONS = 200
OPERATIONS = 1000
# Our name for each pass, its phase in our statistics, MLIR's name, and its row in MLIR's timings.
PASSES = (
    ("gvn", "GlobalValueNumbering", "cse", "CSE"),
    ("sccp", "ConditionalConstants", "sccp", "SCCP"),
    ("simplify", "Simplify", "canonicalize", "Canonicalizer"),
)

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_once(command: Command) -> Cost | None:
    """Gives None if the command fails."""
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}
    # A child of our own would inherit Python's peak memory, which is more than a small run needs.
    measured: Command = ["time", "--format=%M", *command]
    start = time.perf_counter()
    process = subprocess.run(measured, env=environment, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        return None
    kilobytes = int(process.stderr.splitlines()[-1])
    return Cost(seconds, kilobytes / 1024)


def best_of(commands: Sequence[Command]) -> list[Cost | None]:
    """The commands take turns, so that a slow spell of the machine hits them all."""
    rounds = [[run_once(command) for command in commands] for _ in range(RUNS)]
    return [min(filter(None, costs), default=None) for costs in zip(*rounds, strict=True)]


def module_row(module: Path, scratch: Path) -> tuple[str, float | None]:
    """The row, and waffle's time over ours."""
    ours, theirs = scratch / "ours.wasm", scratch / "theirs.wasm"
    optimize: Command = [OURS, module, "-o", ours, "--passes", PIPELINE, "--keep-functions"]
    commands: list[Command] = [[*optimize, "--threads", n] for n in "12"]
    if shutil.which("waffle-util"):
        commands.append(["waffle-util", "--basic-opts", "roundtrip", "-i", module, "-o", theirs])
    one, two, *peer = best_of(commands)
    if one is None or two is None:
        raise SystemExit(f"wasm-optimizer failed on {module}")
    size = module.stat().st_size
    cells = [module.stem, f"{size / 1000:,.0f} kB", f"{one.seconds:.2f} s"]
    cells += [f"{one.megabytes:.0f} MB", f"{ours.stat().st_size / size:.3f}"]
    cells.append(f"{one.seconds / two.seconds:.2f}")
    lead = None
    if peer and peer[0]:
        lead = peer[0].seconds / one.seconds
        cells.append(f"{lead:.2f}")
        cells.append(f"{peer[0].megabytes / one.megabytes:.1f}")
        cells.append(f"{theirs.stat().st_size / size:.3f}")
    return "| " + " | ".join(cells) + " |", lead


def cpu_seconds(command: Command) -> float:
    """The least of three runs, on any number of threads."""
    measured: Command = ["time", "--format=%U %S", *command]
    runs = [subprocess.run(measured, capture_output=True, check=True) for _ in range(3)]
    return min(sum(map(float, run.stderr.splitlines()[-1].split())) for run in runs)


def default_row(module: Path, scratch: Path) -> str:
    """Our default passes beside `wasm-opt -O1`."""
    ours, theirs = scratch / "ours.wasm", scratch / "theirs.wasm"
    our_time = cpu_seconds([OURS, module, "-o", ours])
    their_time = cpu_seconds(["wasm-opt", "--all-features", "-O1", module, "-o", theirs])
    our_size, their_size = (it.stat().st_size / module.stat().st_size for it in (ours, theirs))
    cells = [module.stem, f"{our_time:.2f} s", f"{our_size:.3f}"]
    cells += [f"{their_time / our_time:.1f}", f"{their_size:.3f}"]
    return "| " + " | ".join(cells) + " |"


def like_inputs() -> tuple[str, str]:
    """One program as WebAssembly text and as MLIR. A sum of all its operations is returned."""
    dice = random.Random(1)
    wat, mlir = ["(module"], []
    for function in range(FUNCTIONS):
        wat.append(f"(func (param i32 i32) (result i32) (local {'i32 ' * (OPERATIONS + 4)})")
        mlir.append(f"func.func @f{function}(%v0: i32, %v1: i32) -> i32 {{")
        for number, constant in enumerate((0, 1, 3, 7), start=2):
            wat.append(f"(local.set {number} (i32.const {constant}))")
            mlir.append(f"%v{number} = arith.constant {constant} : i32")
        total = 0
        for value in range(6, 6 + OPERATIONS, 2):
            # An early operand is often a constant, or makes a twin of another operation.
            x, y = (dice.randrange(dice.choice((6, value))) for _ in range(2))
            operator = dice.choice(("add", "sub", "mul", "and", "or", "xor"))
            for result, name, a, b in ((value, operator, x, y), (value + 1, "add", total, value)):
                wat.append(f"(local.set {result} (i32.{name} (local.get {a}) (local.get {b})))")
                mlir.append(f"%v{result} = arith.{name}i %v{a}, %v{b} : i32")
            total = value + 1
        wat.append(f"(local.get {total}))")
        mlir.append(f"return %v{total} : i32 }}")
    return "\n".join(wat) + ")", "\n".join(mlir)


def least_number(command: Command, pattern: str) -> float:
    """The number that the pattern finds in the command's output, at its least over some runs."""
    numbers = []
    for _ in range(RUNS):
        process = subprocess.run(command, check=True, capture_output=True, text=True)
        numbers.append(float(re.findall(pattern, process.stdout + process.stderr)[0]))
    return min(numbers)


def pass_rows(scratch: Path) -> list[str]:
    wat, mlir = like_inputs()
    (scratch / "in.wat").write_text(wat)
    (scratch / "in.mlir").write_text(mlir)
    subprocess.run(["wat2wasm", scratch / "in.wat", "-o", scratch / "in.wasm"], check=True)
    ours: Command = [OURS, scratch / "in.wasm", "-o", os.devnull, "--threads", "1", "--stats"]
    ours = [*ours, "--keep-functions"]
    theirs: Command = ["mlir-opt-19", scratch / "in.mlir", "-o", os.devnull, "--mlir-timing"]
    rows = []
    for name, phase, peer_name, peer_row in PASSES:
        our_ms = least_number([*ours, "--passes", name], rf"{phase} +\d+ +([\d.]+)")
        flags = ["--mlir-disable-threading", "--verify-each=false", f"--{peer_name}"]
        their_ms = 1000 * least_number([*theirs, *flags], rf"([\d.]+) \( *[\d.]+%\) +{peer_row}")
        nanoseconds = our_ms * 1e6 / (FUNCTIONS * OPERATIONS)
        rows.append(f"| {name} | {nanoseconds:.0f} | {peer_name} | {their_ms / our_ms:.1f} |")
    return rows


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("modules", nargs="*", type=Path)
    modules = parser.parse_args().modules
    subprocess.run(["cargo", "build", "-q", "--release", "-p", OURS.name], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        ours = "| module | size | time | memory | output | two threads "
        print(ours + "| waffle's time | its memory | its output |\n" + "|---" * 9 + "|")
        leads = []
        for module in modules:
            row, lead = module_row(module, Path(folder))
            print(row, flush=True)
            if lead is not None:
                leads.append(lead)
        if leads:
            print(f"\nThe geometric mean of waffle's time is {geometric_mean(leads):.2f}.")
        if shutil.which("wasm-opt"):
            print(
                "\n| module | CPU time | output | wasm-opt's time | its output |\n"
                + "|---" * 5
                + "|"
            )
            for module in modules:
                print(default_row(module, Path(folder)), flush=True)
        if shutil.which("mlir-opt-19"):
            print("\n| pass | ns an operation | MLIR's | its time |\n|---|---|---|---|")
            print("\n".join(pass_rows(Path(folder))))


if __name__ == "__main__":
    main()
