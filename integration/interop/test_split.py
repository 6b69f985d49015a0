"""Folds as pandas, DuckDB and Polars see them, from tables that pandas wrote."""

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
