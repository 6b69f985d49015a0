import os
import shutil
import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from programs import CHECKOUT, SPARK_3, SPARK_4, environment
from runs import EXAMPLES


def private_repository(folder):
    """A Maven repository that shares the user's downloads, but not what is installed as io.quern."""
    shared = Path.home() / ".m2/repository"
    (folder / "io").mkdir(parents=True)
    for entry in [*shared.glob("*"), *shared.glob("io/*")]:
        if entry not in (shared / "io", shared / "io/quern"):
            os.symlink(entry, folder / entry.relative_to(shared))
    return folder


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    copy = folder / "quern"
    shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns("target", "out", ".git", ".venv"))
    maven = ["mvn", "--batch-mode", "--quiet", f"-Dmaven.repo.local={private_repository(folder / 'm2')}"]
    subprocess.run(
        [*maven, "-DskipTests", "-pl", "jobs", "-am", "install"], cwd=copy, env=environment(), check=True
    )
    subprocess.run([*maven, "package"], cwd=copy / "examples/spark-program", env=environment(), check=True)
    return copy / "examples/spark-program/target/common-words.jar"


@pytest.mark.parametrize(
    "spark", [pytest.param(SPARK_3, marks=pytest.mark.oldest), SPARK_4], ids=["3.5", "4"]
)
def test_a_program_built_on_the_maven_artifacts_runs(spark, program, embedded, tmp_path):
    command = [spark / "bin/spark-submit", "--master", "local[2]", program, EXAMPLES / "corpus.txt"]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment(SPARK_HOME=spark), capture_output=True, text=True, check=False
    )

    assert done.returncode == 0, done.stderr
    printed = [line.split("\t") for line in done.stdout.splitlines()]
    expected = pq.read_table(embedded["vocab"] / "words").sort_by("id").to_pylist()[:10]
    assert [(word, int(count)) for word, count, _ in printed] == [
        (row["word"], row["count"]) for row in expected
    ]
    assert sum(2 ** -int(bits.split()[0]) for *_, bits in printed) == 1
