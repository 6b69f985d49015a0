"""The example DAG over several nights. The tests run in order, as the nights do."""

import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from airflow.providers.common.compat.version_compat import AIRFLOW_V_3_0_PLUS, AIRFLOW_V_3_3_PLUS
from database import asset_events, clear_and_run, endings, parse, returned
from runs import EXAMPLES, contents

DATA = Path(os.environ["QUERN_DATA"])
FOLDS = DATA / "folds"
PATIENTS = (EXAMPLES / "patients.csv").read_text().splitlines(keepends=True)
TASKS = ["earlier_folds", "split", "audit", "screen", "earlier_words", "vocab", "encode"]
NOT_THE_NOTES = {"mark_success_pattern": "vocab|encode"}


def night(dags, day, lines, **arguments):
    export = DATA / f"exports/2026-03-0{day}"
    export.mkdir(parents=True)
    (export / "patients.csv").write_text("".join(lines))
    shutil.copy(EXAMPLES / "corpus.txt", export / "notes.txt")
    # Parsed anew, as on a worker: in one process a run's conf would stay in the DAG's params.
    dag = parse(dags["quern_nightly"].fileloc)["quern_nightly"]
    date = {"logical_date" if AIRFLOW_V_3_0_PLUS else "execution_date": datetime(2026, 3, day, tzinfo=UTC)}
    return dag.test(**date, **arguments)


def folds():
    return {row["group_id"]: row["fold"] for row in pq.read_table(FOLDS / "groups").to_pylist()}


@pytest.fixture(scope="module")
def without_folds(dags):
    return night(dags, 1, PATIENTS[:300], **NOT_THE_NOTES), FOLDS.exists()


@pytest.fixture(scope="module")
def first(dags, without_folds):
    return night(dags, 2, PATIENTS[:300], run_conf={"first_night": True}), folds()


@pytest.fixture(scope="module")
def second(dags, first):
    return night(dags, 3, PATIENTS)


def test_missing_folds_are_never_drawn_anew(without_folds):
    run, drawn = without_folds
    assert endings(run)["split"] == ("failed", 1)
    assert not drawn


@pytest.mark.oldest
def test_two_nights_run_and_nobody_changes_fold(first, second):
    run, first_folds = first
    assert endings(run) == endings(second) == dict.fromkeys(TASKS, ("success", 1))
    assert first_folds.items() < folds().items()
    assert returned(second, "vocab")[0]["new_words"] == 0


@pytest.mark.oldest
def test_summaries_reach_xcom_and_outputs_are_assets(second):
    tonight = DATA / "nights/2026-03-03"
    outputs = {"split": FOLDS, "vocab": DATA / "vocab", "encode": tonight / "tokens"}
    outputs |= {task: tonight / task for task in ("audit", "screen")}
    events = asset_events(second)

    assert len(events) == len(outputs)
    for task, output in outputs.items():
        summary = json.loads((output / "_manifest.json").read_text())["summary"]
        plain = {key: value for key, value in summary.items() if not isinstance(value, list | dict)}
        assert returned(second, task) == [summary]
        through_alias = output.parent == tonight
        assert events[str(output)] == (plain if through_alias and not AIRFLOW_V_3_3_PLUS else summary)


def test_a_cleared_split_writes_nothing(dags, second):
    written, summary = (FOLDS / "_manifest.json").stat().st_mtime_ns, returned(second, "split")

    clear_and_run(dags["quern_nightly"], second, "split")

    assert endings(second)["split"] == ("success", 2)
    assert returned(second, "split") == summary
    assert (FOLDS / "_manifest.json").stat().st_mtime_ns == written


def test_a_bad_export_fails_at_once_and_changes_nothing(dags, second, capfd):
    before = contents(FOLDS)

    run = night(dags, 4, [*PATIENTS, "999,P999,normal\n"], **NOT_THE_NOTES)

    assert endings(run)["split"] == ("failed", 1)
    assert endings(run)["screen"][0] == "upstream_failed"
    assert "quern split ended with status 3" in capfd.readouterr().out
    assert contents(FOLDS) == before


def test_a_second_first_night_is_refused(dags, second):
    before = contents(FOLDS)

    run = night(dags, 5, PATIENTS, run_conf={"first_night": True}, **NOT_THE_NOTES)

    assert endings(run)["split"] == ("failed", 1)
    assert contents(FOLDS) == before
