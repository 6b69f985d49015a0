"""Each night, gives new patients a fold, checks the folds and screens a model; and encodes the day's notes.

Trigger the first night by hand with `first_night` set. On any other night a missing `folds` or `vocab`
folder fails the run, so that losing one never reshuffles the test set or renumbers the words.
"""

import os
from datetime import datetime, timedelta
from typing import Any

from airflow.providers.common.compat.sdk import DAG, Param, task
from quern_airflow import QuernOperator

JAR = os.environ.get("QUERN_JAR", "/opt/quern/lib/quern.jar")
DATA = os.environ.get("QUERN_DATA", "/data/quern")

# A run that is triggered by hand may have no logical date.
DAY = "{{ (dag_run.logical_date or dag_run.run_after) | ds }}"
EXPORT = f"{DATA}/exports/{DAY}"
NIGHT = f"{DATA}/nights/{DAY}"
FOLDS = f"{DATA}/folds"
VOCAB = f"{DATA}/vocab"


@task
def earlier(folder: str, params: dict[str, Any] | None = None) -> str | None:
    return None if params and params["first_night"] else folder


with DAG(
    dag_id="quern_nightly",
    doc_md=__doc__,
    schedule="0 2 * * *",
    start_date=datetime(2026, 1, 1),
    max_active_runs=1,  # Each night builds on the folds and words of the one before.
    params={"first_night": Param(False, type="boolean", description="Start with no folds and no words.")},
    default_args={"application": JAR, "retries": 2, "retry_delay": timedelta(minutes=5)},
):
    patients = {"group": "patient_id", "labels": "labels"}
    ratios = "train=0.8,val=0.1,test=0.1"

    # No `overwrite` here: a second "first night" must not replace the folds.
    split = QuernOperator(
        task_id="split",
        job="split",
        options={
            "input": f"{EXPORT}/patients.csv",
            **patients,
            "ratios": ratios,
            "extend": earlier.override(task_id="earlier_folds")(FOLDS),
            "output": FOLDS,
        },
    )
    audit = QuernOperator(
        task_id="audit",
        job="audit",
        options={"input": f"{FOLDS}/rows", **patients, "output": f"{NIGHT}/audit", "overwrite": True},
    )
    screen = QuernOperator(
        task_id="screen",
        job="screen",
        options={
            "input": f"{FOLDS}/rows",
            "target": "outcome",
            "id": "record_id",
            "drop": ["patient_id", "labels"],
            "fold-column": "fold",
            "holdout": "test",
            "output": f"{NIGHT}/screen",
            "overwrite": True,
        },
    )
    split >> audit >> screen

    notes = {"input": f"{EXPORT}/notes.txt"}
    vocab = QuernOperator(
        task_id="vocab",
        job="vocab",
        options={
            **notes,
            "tokenizer": "words",
            "lowercase": True,
            "min-count": 2,
            "extend": earlier.override(task_id="earlier_words")(VOCAB),
            "output": VOCAB,
        },
    )
    encode = QuernOperator(
        task_id="encode",
        job="encode",
        options={**notes, "vocab": VOCAB, "output": f"{NIGHT}/tokens", "overwrite": True},
    )
    vocab >> encode
