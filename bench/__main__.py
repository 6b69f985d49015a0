"""Runs the chosen benchmarks and prints their tables as Markdown."""

import argparse
import importlib
import pkgutil

import duckdb

from bench import suites
from bench.harness import Bench, MissingData, hardware


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", help="SUITE or SUITE.NAME; all by default")
    parser.add_argument("--runs", type=int, default=3, help="runs of each side, taken in turn")
    arguments = parser.parse_args()

    benchmarks = {
        f"{module.name}.{benchmark.__name__}": benchmark
        for module in pkgutil.iter_modules(suites.__path__)
        for benchmark in importlib.import_module(f"{suites.__name__}.{module.name}").BENCHMARKS
    }
    chosen = []
    for name in arguments.names or benchmarks:
        matches = [key for key in benchmarks if name in (key, key.partition(".")[0])]
        if not matches:
            parser.error(f"{name} is none of {', '.join(benchmarks)}")
        chosen += matches

    duckdb.execute("set enable_progress_bar = false")
    print(f"{hardware()}. Medians of {arguments.runs} runs, taken in turn.")
    for name in chosen:
        try:
            table = benchmarks[name](Bench(arguments.runs))
        except MissingData as path:
            print(f"\nSkipped `{name}`: it needs {path}. docs/data.md says where to get that.", flush=True)
        else:
            print(f"\n### {table.title} (`{name}`)\n\n{table.markdown()}", flush=True)


main()
