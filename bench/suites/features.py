"""The time and size of bundle, screen and predict on a made-up wide table, against LightGBM, MLlib and Parquet."""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bench.harness import (
    TOOLS,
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
    tuned,
)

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
LIGHTGBM_WHOLE = f"""
import sys, lightgbm
from sklearn.metrics import roc_auc_score
settings = {LIGHTGBM | {"objective": "binary", "num_threads": 2}}
model = lightgbm.train(settings, lightgbm.Dataset(sys.argv[1], params=settings), 100)
model.save_model(sys.argv[3])
predicted = model.predict(sys.argv[2], predict_disable_shape_check=True, num_threads=2)
print(roc_auc_score([line[0] == "1" for line in open(sys.argv[2])], predicted))
"""
LIGHTGBM_PREDICT = """
import sys, lightgbm
model = lightgbm.Booster(model_file=sys.argv[1])
model.predict(sys.argv[2], predict_disable_shape_check=True, num_threads=2).tofile(sys.argv[3])
"""


def kernel(bench: Bench) -> Table:
    sides = {
        "Quern": tuned(java("io.quern.jobs.features.source.TrainingKernel", wide(), FEATURES)),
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


def threads(bench: Bench) -> Table:
    output = scratch("screen")
    sides = {
        "Quern": screen_one_fold(ROWS, output),
        "LightGBM": python(LIGHTGBM_WHOLE, part("train"), part("test"), output.with_name("lightgbm.txt")),
    }
    timings = bench.in_turn(sides)
    auc = {"Quern": summary(output)["auc"], "LightGBM": numbers(timings["LightGBM"].stdout)[0]}
    require(auc["Quern"] > auc["LightGBM"] - 0.005, f"AUC {auc}")
    return Table(
        "Reading, training and scoring one fold of the wide table on two threads",
        ["Program", "Seconds", "Against LightGBM", "AUC"],
        [
            [name, side.seconds, side.seconds / timings["LightGBM"].seconds, f"{auc[name]:.4f}"]
            for name, side in timings.items()
        ],
    )


def predicting(bench: Bench) -> Table:
    model = cached("wide-model", lambda path: run(screen_one_fold(ROWS, path)))
    output, tenth = scratch("predict"), scratch("predict-tenth")
    theirs = output.with_name("lightgbm.txt")
    timings = bench.in_turn(
        {
            "Quern": quern("predict", "--model", model, "--input", wide(), "--output", output, "--overwrite"),
            "LightGBM": python(LIGHTGBM_PREDICT, from_one(model / "models/fold-train.txt"), wide(), theirs),
            "Quern, a tenth of the rows": quern(
                "predict", "--model", model, "--input", wide(ROWS // 10), "--output", tenth, "--overwrite"
            ),
        }
    )
    ours = pd.read_parquet(output / "predictions").sort_values("id")["prediction"]
    require(np.allclose(ours, np.fromfile(theirs), rtol=0, atol=1e-9), "the predictions")
    return Table(
        "Predicting the wide table from its file, on two threads",
        ["Program", "Seconds", "Against LightGBM", "Peak MB"],
        [
            [name, side.seconds, side.seconds / timings["LightGBM"].seconds, side.peak_mb]
            for name, side in timings.items()
        ],
    )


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
    tool = TOOLS / "make_wide.py"
    return cached(f"wide-{rows}.{suffix}", lambda path: run([sys.executable, tool, path, "--rows", rows]))


def from_one(model: Path) -> Path:
    """The same model with an unused first feature, since LightGBM reads LIBSVM's index 1 as the second."""
    lines = []
    for line in model.read_text().splitlines():
        key, equals, value = line.partition("=")
        if key in ("max_feature_idx", "split_feature"):
            value = " ".join(str(int(feature) + 1) for feature in value.split())
        elif key in ("feature_names", "feature_infos"):
            value = f"none {value}"
        lines.append(f"{key}{equals}{value}\n")
    shifted = scratch("model")
    shifted.write_text("".join(lines))
    return shifted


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


def numbers(stdout: str) -> list[float]:
    return [float(word) for word in stdout.splitlines()[-1].split()]


BENCHMARKS = [kernel, threads, mllib, predicting, packing, scaling]
