"""Real Airflow, in a home of its own, with a real spark-submit on the PATH."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from programs import CHECKOUT, SPARK_4, environment

# Airflow reads its settings when it is first imported, so they cannot wait for a fixture.
HOME = Path(tempfile.mkdtemp(prefix="quern-airflow-"))
SETTINGS = environment(
    AIRFLOW_HOME=HOME,
    AIRFLOW__CORE__LOAD_EXAMPLES=False,
    AIRFLOW_CONN_SPARK_DEFAULT=json.dumps({"conn_type": "spark", "host": "local[2]"}),
    PATH=f"{SPARK_4}/bin:{os.environ['PATH']}",
    SPARK_HOME=SPARK_4,
    QUERN_JAR=CHECKOUT / "jobs/target/quern.jar",
    AIRFLOW_VAR_QUERN_JAR=CHECKOUT / "jobs/target/quern.jar",
    QUERN_DATA=HOME / "data",
)
os.environ.clear()
os.environ.update(SETTINGS)


def pytest_unconfigure():
    shutil.rmtree(HOME)


@pytest.fixture(scope="session")
def dags():
    from airflow.utils.db import initdb
    from database import parse

    here = Path(__file__).parent
    for folder in (here / "dags", here.parent / "dags"):
        shutil.copytree(folder, HOME / "dags", dirs_exist_ok=True)
    initdb()
    return parse(HOME / "dags")
