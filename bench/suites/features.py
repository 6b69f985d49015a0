"""bundle, screen and predict against LightGBM, CatBoost, FLAML, MLlib and plain Parquet."""

import json
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from flaml import AutoML
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from bench.harness import (
    TOOLS,
    Argument,
    Bench,
    Command,
    Table,
    cached,
    java,
    public,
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
TABLES = [f"{name}.csv.gz" for name in CSV_TABLES] + LIBSVM_TABLES


@dataclass(frozen=True)
class Screened:
    score: float
    loss: float
    training_seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class PublicTable:
    """One table and its five folds, as the peers take it and as screen's options."""

    name: str
    matrix: Any
    labels: Any
    folds: Any
    options: list[Argument]

    @property
    def binary(self) -> bool:
        return bool(self.labels.dtype == bool)

    @property
    def metric(self) -> str:
        return "AUC" if self.binary else "RMSE"

    def screen(self, *more: Argument) -> Screened:
        output = scratch("scores")
        timing = run(quern("screen", *self.options, *more, "--output", output))
        phases = json.loads((output / "_manifest.json").read_text())["timings"]
        training = sum(
            seconds for phase, seconds in phases.items() if phase.startswith(("Trying", "Training"))
        )
        found = summary(output)
        return Screened(
            found[self.metric.lower()],
            found["logloss" if self.binary else "rmse"],
            training,
            timing.cpu_seconds,
        )

    def score(self, peer: Callable[[Any, Any, Any], Any]) -> float:
        """The peer takes the training rows, their labels and the rows to predict."""
        measure = roc_auc_score if self.binary else root_mean_squared_error
        return statistics.mean(
            float(measure(self.labels[held], peer(self.matrix[~held], self.labels[~held], self.matrix[held])))
            for held in (self.folds == fold for fold in range(5))
        )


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


def scores(_: Bench) -> Table:
    rows = []
    for table in map(public_table, TABLES):
        ours, theirs = table.screen().score, table.score(lightgbm_defaults)
        require(
            ours > theirs - 0.005 if table.binary else ours < 1.02 * theirs,
            f"{table.name} scores {ours} against {theirs}",
        )
        rows.append([table.name, table.metric, f"{ours:.4f}", f"{theirs:.4f}"])
    return Table("Mean of five folds, default settings", ["Table", "Metric", "Quern", "LightGBM"], rows)


def tuning(_: Bench) -> Table:
    rows = []
    for table in map(public_table, TABLES):
        plain, tuned = table.screen(), table.screen("--tune")
        cells = [f"{plain.score:.4f}", f"{tuned.score:.4f}", tuned.loss / plain.loss]
        rows.append([table.name, table.metric, *cells, tuned.training_seconds / plain.training_seconds])
    return Table(
        "Mean of five folds, with and without --tune",
        [
            "Table",
            "Metric",
            "Defaults",
            "Tuned",
            "Loss, times the defaults'",
            "Training time, times the defaults'",
        ],
        rows,
    )


def tuners(_: Bench) -> Table:
    rows = []
    for table in map(public_table, TABLES):
        tuned = table.screen("--tune")
        budget = (tuned.cpu_seconds - table.screen("--param", "num_iterations=1").cpu_seconds) / 5
        found = [tuned.score, table.score(partial(flaml_within, budget)), table.score(catboost_defaults)]
        rows.append([table.name, table.metric, budget, *(f"{score:.4f}" for score in found)])
    return Table(
        "Mean of five folds, against other tuners",
        ["Table", "Metric", "CPU s a fold", "Quern, tuned", "FLAML in that time", "CatBoost's defaults"],
        rows,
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


def public_table(file: str) -> PublicTable:
    """A row's fold is its number modulo 5, or in the diabetes tables its patient's."""
    name, path = file.partition(".")[0], public(f"features/{file}")
    options: list[Argument] = []
    if name in CSV_TABLES:
        target, positive, drop, coded = CSV_TABLES[name]
        table = pd.read_csv(
            path, skipinitialspace=True, keep_default_na=False, na_values="?", low_memory=False
        )
        labels = (table[target] if positive is None else table[target].astype(str) == positive).to_numpy()
        matrix = table.drop(columns=[target, *drop])
        matrix = matrix.astype(dict.fromkeys([*matrix.select_dtypes(exclude="number"), *coded], "category"))
        options += ["--target", target, "--missing", "?"]
        options += [f"--drop={column}" for column in drop] + [f"--categorical={column}" for column in coded]
        options += [] if positive is None else ["--positive", positive]
    else:
        matrix, signs = load_svmlight_file(str(path))
        labels = signs > 0
    folds = np.arange(len(labels)) % 5
    if name.startswith("diabetes"):
        folds = (
            pd.read_csv(public("features/diabetes.csv.gz"), usecols=["patient_nbr"])["patient_nbr"].to_numpy()
            % 5
        )
    fold_file = cached(f"{name}.folds", lambda made: np.savetxt(made, folds, fmt="%d"))
    return PublicTable(name, matrix, labels, folds, ["--input", path, "--fold-file", fold_file, *options])


def lightgbm_defaults(matrix: Any, labels: Any, new: Any) -> Any:
    settings = LIGHTGBM | {"objective": "binary" if labels.dtype == bool else "regression"}
    return lightgbm.train(settings, lightgbm.Dataset(matrix, labels), 100).predict(new)


def catboost_defaults(matrix: Any, labels: Any, new: Any) -> Any:
    levels = list(matrix.select_dtypes("category")) if isinstance(matrix, pd.DataFrame) else []
    if levels:
        matrix, new = (
            rows.assign(**{name: rows[name].cat.codes for name in levels}) for rows in (matrix, new)
        )
    kind = CatBoostClassifier if labels.dtype == bool else CatBoostRegressor
    model = kind(verbose=False, allow_writing_files=False).fit(matrix, labels * 1, cat_features=levels)
    return model.predict_proba(new)[:, 1] if labels.dtype == bool else model.predict(new)


def flaml_within(seconds: float, matrix: Any, labels: Any, new: Any) -> Any:
    """On one thread, so that its budget of time is one of CPU time."""
    binary = labels.dtype == bool
    task, metric = ("classification", "log_loss") if binary else ("regression", "rmse")
    model = AutoML(task=task, metric=metric, time_budget=seconds, n_jobs=1, verbose=0, seed=0)
    model.fit(matrix, labels * 1)
    return model.predict_proba(new)[:, 1] if binary else model.predict(new)


def numbers(stdout: str) -> list[float]:
    return [float(word) for word in stdout.splitlines()[-1].split()]


BENCHMARKS = [kernel, threads, mllib, predicting, scores, tuning, tuners, packing, scaling]
