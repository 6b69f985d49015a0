"""The caller's session: left as it was, usable after Ctrl-C, and the home of Spark's tables."""

import os
import signal
import threading
import time
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
import quern
from cases import EXAMPLES, PATIENTS
from pyspark.sql import SparkSession
from quern import _progress
from quern._session import is_connect

QUICK: dict[str, Any] = PATIENTS | {"effort": 0.01}


def test_the_session_is_left_as_it_was(spark: SparkSession, expected: Path) -> None:
    def state() -> object:
        return spark.sql("SET").collect(), spark.sql("SHOW VIEWS").collect(), signal.getsignal(signal.SIGINT)

    visits = spark.read.parquet(str(expected / "patients.parquet")).cache()
    before = state()
    with quern.split(visits, **QUICK) as folds:
        assert folds.rows.where("fold = '0'").count() == folds.summary["fold_sizes"]["0"]
    assert state() == before
    assert visits.storageLevel.useMemory
    visits.unpersist()


def test_a_spark_table_outlives_its_result(spark: SparkSession, expected: Path) -> None:
    visits = spark.read.parquet(str(expected / "patients.parquet"))
    rows = quern.split(visits, **QUICK).rows
    quern.load(expected / "split", spark=spark).close()  # Any request tells Java what was dropped.
    assert rows.where("fold is not null").count() == visits.count()


def test_paths_and_catalog_tables_give_sparks_tables(spark: SparkSession, expected: Path) -> None:
    visits = spark.read.parquet(str(expected / "patients.parquet"))
    visits.createOrReplaceTempView("visits")
    results = [
        quern.split([EXAMPLES / "patients.csv"], **QUICK, spark=spark),
        quern.split(table="visits", **QUICK),
        quern.load(expected / "split", spark=spark),
    ]
    for result in results:
        assert type(result.rows) is type(visits)
        assert result.rows.count() == visits.count()


def test_ctrl_c_stops_the_work_and_keeps_the_session(
    patients: pd.DataFrame,
    spark: SparkSession,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
) -> None:
    show = _progress.Progress.show

    def interrupt_the_search(self: _progress.Progress, phase: str, done: int, tasks: int) -> None:
        show(self, phase, done, tasks)
        if phase == "Assigning folds":
            os.kill(os.getpid(), signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_progress, "QUIET_SECONDS", 0)
        patch.setattr(_progress.Progress, "show", interrupt_the_search)
        quern.split(patients, **PATIENTS, balance=["sex", "age:9", "qrs_ms:9"], folds=7, effort=1e6)
    assert "quern: Assigning folds" in capsys.readouterr().err
    assert len(quern.split(patients, **QUICK).rows) == len(patients)
    if not is_connect(spark):
        jvm: Any = spark.sparkContext._jvm
        deadline = time.monotonic() + 60
        while any(
            t.getName().startswith("quern-") for t in jvm.Thread.getAllStackTraces().keySet().toArray()
        ):
            assert time.monotonic() < deadline, "the search still runs"


def test_threads_share_the_session(patients: pd.DataFrame) -> None:
    folds: dict[int, list[str]] = {}

    def split(number: int) -> None:
        folds[number] = quern.split(patients, **QUICK).rows.fold.tolist()

    threads = [threading.Thread(target=split, args=[number]) for number in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert folds[0] == folds[1]


def test_relative_paths_follow_python(
    spark: SparkSession, patients: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    if is_connect(spark):
        pytest.skip("paths are the server's")
    monkeypatch.chdir(tmp_path)
    patients.to_csv("a [1].csv", index=False)
    quern.split("a [1].csv", **QUICK).save("out/é 100%")
    quern.load("out/é 100%").save("copy")
    assert len(quern.load(tmp_path / "copy").rows) == len(patients)
