"""Checks that other programs can use what the packaged jobs write."""

import json
import os
import re
import runpy
import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def examples():
    return CHECKOUT / "examples"


@pytest.fixture(scope="session")
def shared():
    folder = CHECKOUT.parent / "shared"
    if not folder.exists():
        assert os.environ.get("CI") != "true", f"{folder} is absent"
        pytest.skip(f"{folder} is absent")
    return folder


@pytest.fixture(scope="session")
def quern(tmp_path_factory):
    """Runs a job through the launcher and returns its output folder, once every reader has read it."""

    def run(job, *options, status=0):
        output = tmp_path_factory.mktemp(job) / "out"
        command = [CHECKOUT / "submit/quern", job, *map(str, options), "--output", output]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        read_every_table(output)
        return output

    return run


def read_every_table(output):
    tables = json.loads((output / "_manifest.json").read_text())["tables"]
    assert tables
    for name, table in tables.items():
        folder = output / name
        assert {file.suffix for file in folder.iterdir()} == {".parquet"}
        frames = [
            pd.read_parquet(folder),
            pl.read_parquet(folder),
            duckdb.read_parquet(str(folder / "*.parquet")).df(),
        ]
        for frame in frames:
            assert (len(frame), list(frame.columns)) == (table["rows"], list(table["columns"]))


def run_recipes(page: str) -> dict:
    """Runs the Python blocks of a page of the manual in the current folder, and returns their variables."""
    blocks = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL)
    Path("recipes.py").write_text("\n".join(blocks))
    return runpy.run_path("recipes.py")
