"""Folds as pandas, DuckDB and Polars see them, from tables that pandas wrote."""

import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def patients(examples):
    return pd.read_csv(examples / "patients.csv")


def test_pandas_finds_whole_patients_and_even_labels(quern, examples, patients):
    output = quern(
        "split", "--input", examples / "patients.csv", "--group", "patient_id", "--labels", "labels"
    )
    rows = pd.read_parquet(output / "rows").sort_values("record_id", ignore_index=True)
    pd.testing.assert_frame_equal(rows.drop(columns="fold"), patients, check_dtype=False)
    assert rows.groupby("patient_id")["fold"].nunique().max() == 1
    assert 0 < (rows["fold"] != "4").sum() < len(rows)

    counts = rows["labels"].str.get_dummies("|").groupby(rows["fold"]).sum()
    assert (counts.max() - counts.min()).max() <= 1
    balance = pd.read_parquet(output / "balance").pivot(index="fold", columns="label", values="count")
    assert balance.to_dict() == counts.to_dict()


def test_audit_finds_the_leaks_of_a_split_by_row(quern, patients, tmp_path):
    table = patients.assign(
        fold=patients["record_id"] % 2,
        labels=[dict.fromkeys(cell.split("|"), 100.0) for cell in patients["labels"]],
    )
    table.to_parquet(tmp_path / "rows.parquet")
    output = quern(
        "audit", "--input", tmp_path / "rows.parquet", "--group", "patient_id", "--labels", "labels", status=4
    )

    folds = table.groupby("patient_id")["fold"].nunique()
    leaks = pd.read_parquet(output / "leaks")
    assert sorted(leaks["group_id"]) == list(folds.index[folds > 1])
    assert {tuple(each) for each in leaks["folds"]} == {("0", "1")}
    totals = pd.read_parquet(output / "balance").groupby("label")["count"].sum()
    assert totals.to_dict() == patients["labels"].str.get_dummies("|").sum().to_dict()


def test_audit_finds_rows_that_pandas_copied_from_csv_to_parquet(quern, tmp_path):
    random = np.random.default_rng(0)
    train = pd.DataFrame(
        {
            "id": range(200),
            "dose": random.normal(50, 10, 200),
            "count": pd.array(random.choice([1, 2, None], 200), "Int64"),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(10**7, size=200), "s"),
            "urgent": random.random(200) < 0.5,
            "label": random.choice(["a", "b"], 200),
        }
    )
    train.to_csv(tmp_path / "train.csv")
    test = pd.read_csv(tmp_path / "train.csv", parse_dates=["seen"]).drop(columns="label").iloc[100:]
    test = test.assign(id=test["id"] + 1000, dose=test["dose"] + (test["id"] >= 150) * 1e-6)
    test.to_parquet(tmp_path / "test.parquet", coerce_timestamps="us")
    folds = ["--fold", f"train={tmp_path}/train.csv", "--fold", f"test={tmp_path}/test.parquet"]
    output = quern("audit", *folds, "--id", "id", "--labels", "label", "--duplicates", "*", status=4)

    copies = pd.read_parquet(output / "duplicates").pivot(index="duplicate", columns="fold", values="row")
    assert list(copies["test"]) == list(range(50))
    assert list(copies["train"]) == list(range(100, 150))


def test_ten_folds_of_ptbxl_are_proved_optimal(quern, shared):
    options = ["--group", "patient_id", "--labels", "scp_codes", "--folds", 10, "--no-rows"]
    output = quern("split", "--input", shared / "data/split/ptbxl.csv.gz", *options)
    summary = json.loads((output / "_manifest.json").read_text())["summary"]
    assert summary["optimal"]
    assert summary["excess"] == pytest.approx(0.80, abs=0.01)
