"""bundle and screen against LightGBM, MLlib and plain Parquet."""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from bench.harness import (
    SHARED,
    Argument,
    Bench,
    Command,
    Table,
    cached,
    java,
    python,
    quern,
    require,
    run,
    scratch,
    spark_submit,
    summary,
)

DATA = SHARED / "data/features"
ROWS = 1_000_000
FEATURES = 2020
MLLIB_TREES = 2
LIGHTGBM = {"num_threads": 1, "deterministic": True, "force_row_wise": True, "verbose": -1}
LIGHTGBM_KERNEL = f"""
import sys, time, lightgbm
from sklearn.metrics import roc_auc_score
settings = {LIGHTGBM | {"objective": "binary"}}
train = lightgbm.Dataset(sys.argv[1], params=settings).construct()
start = time.process_time()
model = lightgbm.train(settings, train, 100)
seconds = time.process_time() - start
predicted = model.predict(sys.argv[2], predict_disable_shape_check=True)
print(seconds, roc_auc_score([line[0] == "1" for line in open(sys.argv[2])], predicted))
"""

# A table's target, its positive class, the columns to drop and the coded categories.
CSV_TABLES = {
    "adult": ("label(IsOver50K)", "1", [], []),
    "magic": ("label", "g", [], []),
    "bike": ("cnt", None, ["instant", "dteday", "casual", "registered"], []),
    "diabetes": (
        "readmitted",
        "<30",
        ["encounter_id", "patient_nbr"],
        [
            "admission_type_id",
            "discharge_disposition_id",
            "admission_source_id",
            "diag_1",
            "diag_2",
            "diag_3",
        ],
    ),
}
LIBSVM_TABLES = ["a9a.libsvm.gz", "agaricus.libsvm", "sms.libsvm", "diabetes-onehot.libsvm.gz"]


def kernel(bench: Bench) -> Table:
    sides = {
        "Quern": java("io.quern.jobs.features.source.TrainingKernel", wide(), FEATURES),
        "LightGBM": python(LIGHTGBM_KERNEL, part("train"), part("test")),
    }
    rounds = [
        {name: numbers(run(command).stdout) for name, command in sides.items()} for _ in range(bench.runs)
    ]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in sides}
    auc = {name: rounds[0][name][1] for name in sides}
    require(auc["Quern"] > auc["LightGBM"] - 0.005, f"AUC {auc}")
    return Table(
        "Training 100 trees on 800,000 rows of the wide table, one thread",
        ["Program", "CPU s", "Against LightGBM", "AUC"],
        [[name, seconds[name], seconds[name] / seconds["LightGBM"], f"{auc[name]:.4f}"] for name in sides],
    )


def mllib(bench: Bench) -> Table:
    output = scratch("screen")
    peer = spark_submit(
        "io.quern.bench.MllibBoosting", part("train"), part("test"), FEATURES, MLLIB_TREES, heap="14g"
    )
    timings = bench.in_turn({"quern": screen_one_fold(ROWS, output), "mllib": peer})
    ours, theirs = timings["quern"], timings["mllib"]
    tree_seconds, auc = numbers(theirs.stdout)
    require(summary(output)["auc"] > auc, "MLlib's few trees score higher")
    rows: list[list[object]] = [
        [name, trees, side.cpu_seconds, side.cpu_seconds / ours.cpu_seconds, side.peak_mb, score]
        for name, trees, side, score in [
            ("Quern", 100, ours, summary(output)["auc"]),
            ("MLlib", MLLIB_TREES, theirs, auc),
        ]
    ]
    estimate = theirs.cpu_seconds + (100 - MLLIB_TREES) * tree_seconds
    rows.append(["MLlib, estimated from its last tree", 100, estimate, estimate / ours.cpu_seconds, "", ""])
    return Table(
        "One fold of the wide table, whole process",
        ["Program", "Trees", "CPU s", "Against Quern", "Peak MB", "AUC"],
        rows,
    )


def scores(_: Bench) -> Table:
    rows = [score_csv(name) for name in CSV_TABLES] + [score_libsvm(file) for file in LIBSVM_TABLES]
    return Table("Mean of five folds, default settings", ["Table", "Metric", "Quern", "LightGBM"], rows)


def packing(_: Bench) -> Table:
    output = scratch("bundle")
    run(quern("bundle", "--input", wide(), "--output", output))
    sizes = {
        "LIBSVM text": wide().stat().st_size,
        "Parquet, a column a feature": wide(suffix="parquet").stat().st_size,
        f"Bundle of {summary(output)['flocks']} flocks": sum(
            file.stat().st_size for file in output.rglob("*.parquet")
        ),
    }
    return Table(
        "The wide table on disk", ["Form", "MB"], [[name, size / 1e6] for name, size in sizes.items()]
    )


def scaling(bench: Bench) -> Table:
    jobs: dict[str, Callable[[int, Path], Command]] = {
        "bundle": lambda rows, output: quern(
            "bundle", "--input", wide(rows), "--output", output, "--overwrite"
        ),
        "screen, one fold": screen_one_fold,
    }
    rows = []
    for name, job in jobs.items():
        output = scratch("scaling")
        tenth, whole = bench.in_turn({str(size): job(size, output) for size in [ROWS // 10, ROWS]}).values()
        rows.append([name, tenth.seconds, whole.seconds, tenth.peak_mb, whole.peak_mb])
    return Table(
        "From a tenth of the wide table to all of it",
        ["Job", "Seconds, a tenth", "Seconds, all", "Peak MB, a tenth", "Peak MB, all"],
        rows,
    )


def wide(rows: int = ROWS, suffix: str = "libsvm") -> Path:
    tool = SHARED / "tools/make_wide.py"
    return cached(f"wide-{rows}.{suffix}", lambda path: run([sys.executable, tool, path, "--rows", rows]))


def fold_of(row: int) -> str:
    return "test" if row % 5 == 0 else "train"


def part(fold: str) -> Path:
    def make(path: Path) -> None:
        with wide().open() as lines, path.open("w") as out:
            out.writelines(line for row, line in enumerate(lines) if fold_of(row) == fold)

    return cached(f"wide-{fold}.libsvm", make)


def screen_one_fold(rows: int, output: Path) -> Command:
    folds = cached(f"wide-{rows}.folds", lambda path: path.write_text("\n".join(map(fold_of, range(rows)))))
    return quern("screen", "--input", wide(rows), "--fold-file", folds, "--output", output, "--overwrite")


def score_csv(name: str) -> list[object]:
    target, positive, drop, coded = CSV_TABLES[name]
    path = DATA / f"{name}.csv.gz"
    table = pd.read_csv(path, skipinitialspace=True, keep_default_na=False, na_values="?", low_memory=False)
    labels = table[target] if positive is None else table[target].astype(str) == positive
    matrix = table.drop(columns=[target, *drop])
    matrix = matrix.astype(dict.fromkeys([*matrix.select_dtypes(exclude="number"), *coded], "category"))
    options: list[Argument] = ["--target", target, "--missing", "?"]
    options += [f"--drop={column}" for column in drop] + [f"--categorical={column}" for column in coded]
    options += [] if positive is None else ["--positive", positive]
    return score(path, matrix, labels.to_numpy(), options)


def score_libsvm(file: str) -> list[object]:
    matrix, labels = load_svmlight_file(str(DATA / file))
    return score(DATA / file, matrix, labels > 0, [])


def score(path: Path, matrix: Any, labels: Any, options: list[Argument]) -> list[object]:
    """A row's fold is its number modulo 5, or in the diabetes tables its patient's."""
    name = path.name.partition(".")[0]
    folds = np.arange(len(labels)) % 5
    if name.startswith("diabetes"):
        folds = pd.read_csv(DATA / "diabetes.csv.gz", usecols=["patient_nbr"])["patient_nbr"].to_numpy() % 5
    output = scratch("scores")
    np.savetxt(output.with_name("folds.txt"), folds, fmt="%d")
    run(
        quern(
            "screen",
            "--input",
            path,
            "--fold-file",
            output.with_name("folds.txt"),
            *options,
            "--output",
            output,
        )
    )

    binary = labels.dtype == bool
    settings = LIGHTGBM | {"objective": "binary" if binary else "regression"}
    measure = roc_auc_score if binary else root_mean_squared_error
    results = []
    for fold in range(5):
        model = lightgbm.train(settings, lightgbm.Dataset(matrix[folds != fold], labels[folds != fold]), 100)
        results.append(measure(labels[folds == fold], model.predict(matrix[folds == fold])))
    ours, theirs = summary(output)["auc" if binary else "rmse"], statistics.mean(results)
    require(
        ours > theirs - 0.005 if binary else ours < 1.02 * theirs, f"{name} scores {ours} against {theirs}"
    )
    return [name, "AUC" if binary else "RMSE", f"{ours:.4f}", f"{theirs:.4f}"]


def numbers(stdout: str) -> list[float]:
    return [float(word) for word in stdout.splitlines()[-1].split()]


BENCHMARKS = [kernel, mllib, scores, packing, scaling]
