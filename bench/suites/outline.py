"""outline: what each method leaves, the kernels' CPU time, and how the job grows."""

import json
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

from bench.harness import TOOLS, Bench, Table, cached, java, public, quern, require, run, scratch

MODELS = "outline/onnx"


def schedule(shape: str, ops: int) -> Path:
    def make(path: Path) -> None:
        with path.open("w") as file:
            subprocess.run(
                [sys.executable, TOOLS / "make_schedule.py", shape, str(ops)], stdout=file, check=True
            )

    return cached(f"{shape}-{ops}.jsonl", make)


def copies(count: int) -> Path:
    def make(path: Path) -> None:
        for copy in range(count):
            shutil.copytree(public(MODELS), path / str(copy))
            (path / str(copy)).chmod(0o755)

    return cached(f"models-{count}", make)


def graphs(*options: str) -> dict[str, dict[str, float]]:
    output = scratch("outline")
    run(quern("outline", "--input", public(MODELS), "--output", output, *options))
    return {row["graph"]: row for row in pq.read_table(output / "graphs").to_pylist()}


def merits(name: str) -> dict[str, float]:
    rows = map(json.loads, public(f"outline/{name}").read_text().splitlines())
    return {row["graph"]: row["merit"] for row in rows}


def models(_: Bench) -> Table:
    popart, best, rescheduled = graphs("--method", "popart"), graphs(), graphs("--reschedule")
    reference = merits("expected.jsonl")
    rows = []
    for name, row in best.items():
        require(popart[name]["left"] == row["total"] - reference[name], f"{name} under PopART")
        left = [popart[name]["left"], row["left"], rescheduled[name]["left"]]
        rows.append([name, row["ops"], *map(int, left), row["stored"]])
    header = [
        "Model",
        "Ops",
        "Left: `popart`",
        "`best`",
        "`--reschedule`",
        "Nodes stored by `best`",
    ]
    return Table("What is left of 12 public models", header, rows)


def layers(bench: Bench) -> Table:
    rows = []
    for shape in ["transformer", "nested", "tangled", "random"]:
        sides = {
            method: java("io.quern.bench.OutlineKernel", method, schedule(shape, 1_000_000), heap="1g")
            for method in ["layers", "best"]
        }
        rounds = [[float(run(side).stdout.split()[0]) for side in sides.values()] for _ in range(bench.runs)]
        ours, best = map(statistics.median, zip(*rounds, strict=True))
        rows.append([shape, ours, best, ours / best])
    header = ["Schedule", "`layers`, CPU s", "`best`, CPU s", "Ratio"]
    return Table("The search thread on a million ops, in a 1 GB heap", header, rows)


def kernel(bench: Bench) -> Table:
    cases = [
        ("transformer", 10_000, ["best", "popart"]),
        ("random", 100_000, ["best", "popart"]),
        ("identical", 100_000, ["best"]),
        ("transformer", 100_000, ["best"]),
        ("transformer", 1_000_000, ["best"]),
    ]
    rows = []
    for shape, ops, methods in cases:
        for method in methods:
            command = java("io.quern.bench.OutlineKernel", method, schedule(shape, ops), heap="1g")
            printed = [run(command).stdout.split() for _ in range(bench.runs)]
            thread, process = (statistics.median(float(each[at]) for each in printed) for at in (0, 1))
            rows.append([shape, ops, f"`{method}`", thread, process, float(printed[0][2])])
    header = ["Schedule", "Ops", "Method", "Search thread, CPU s", "With JIT and GC", "Left"]
    return Table("The search kernels in a 1 GB heap", header, rows)


def scaling(bench: Bench) -> Table:
    inputs: dict[str, Callable[[int], Path]] = {
        "One transformer of 100,000 ops, as JSON Lines": lambda times: schedule(
            "transformer", 100_000 * times
        ),
        "12 ONNX models": copies,
    }
    rows = []
    for name, make in inputs.items():
        sides = {
            str(times): quern(
                "outline",
                "--input",
                make(times),
                "--output",
                scratch(f"outline-{times}"),
                "--overwrite",
                heap="2g",
            )
            for times in (1, 10)
        }
        small, large = bench.in_turn(sides).values()
        rows.append(
            [
                name,
                small.cpu_seconds,
                large.cpu_seconds,
                large.cpu_seconds / small.cpu_seconds,
                small.peak_mb,
                large.peak_mb,
            ]
        )
    header = ["Input", "CPU seconds", "At ten times the size", "Ratio", "Peak MB", "At ten times"]
    return Table("The whole outline job in a 2 GB heap", header, rows)


def by_ops(bench: Bench) -> Table:
    rows = []
    for shape in ["transformer", "nested", "tangled", "identical", "random"]:
        sides = {
            str(ops): quern(
                "outline", "--input", schedule(shape, ops), "--output", scratch("outline"), "--overwrite"
            )
            for ops in (1_000, 100_000)
        }
        small, large = bench.in_turn(sides).values()
        rows.append([shape, small.seconds, large.seconds, large.seconds / small.seconds])
    return Table(
        "The whole outline job by size", ["Schedule", "1,000 ops, s", "100,000 ops, s", "Ratio"], rows
    )


BENCHMARKS = [models, layers, kernel, by_ops, scaling]
