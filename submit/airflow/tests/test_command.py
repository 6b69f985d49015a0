from datetime import date
from pathlib import Path

import pytest
from airflow.providers.common.compat.sdk import DAG, Asset, AssetAlias
from quern_airflow import QuernOperator
from quern_airflow.command import flags


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (True, ["--x"]),
        (False, []),
        (None, []),
        (0, ["--x=0"]),
        (1, ["--x=1"]),
        ("", ["--x="]),
        ("--help; $(id) 'a b'", ["--x=--help; $(id) 'a b'"]),
        (date(2026, 3, 1), ["--x=2026-03-01"]),
        ([Path("/a"), "b"], ["--x=/a", "--x=b"]),
        ({"num_leaves": 7, "seed": 1}, ["--x=num_leaves=7", "--x=seed=1"]),
    ],
)
def test_an_option_becomes_flags(value, words):
    assert flags({"x": value}) == words


def test_a_value_with_no_spelling_is_refused():
    with pytest.raises(TypeError, match="'input'"):
        flags({"input": {"a", "b"}})


@pytest.mark.parametrize(
    ("arguments", "outlets"),
    [
        ({"options": {"output": "s3a://bucket/folds"}}, [Asset("s3a://bucket/folds")]),
        ({"options": {"output": "/nights/{{ ds }}"}}, [AssetAlias("nightly.job")]),
        ({"options": {"output": "/folds"}, "outlets": [Asset("folds")]}, [Asset("folds")]),
        ({"options": {"config": "/job.properties"}}, []),
    ],
)
def test_the_output_is_the_outlet(arguments, outlets):
    with DAG("nightly"):
        assert QuernOperator(task_id="job", job="split", application="q.jar", **arguments).outlets == outlets
