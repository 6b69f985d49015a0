import subprocess

import pytest
from programs import JARS, SPARK_3, environment
from runs import EXAMPLES, Launcher, contents

pytestmark = pytest.mark.oldest

ICEBERG = JARS / "iceberg-spark-runtime-3.5_2.12.jar"

# With merge-on-read, deleted rows stay in the data files and only the table's metadata hides them.
FILL = """
CREATE TEMPORARY VIEW lines USING text OPTIONS (path '{corpus}');
CREATE TABLE lake.db.notes (text string) USING iceberg
  TBLPROPERTIES ('format-version' = '2', 'write.delete.mode' = 'merge-on-read');
INSERT INTO lake.db.notes SELECT value FROM lines UNION ALL SELECT concat('withdrawn ', value) FROM lines;
DELETE FROM lake.db.notes WHERE length(text) > 9 AND substring(text, 1, 9) = 'withdrawn';
"""


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("warehouse")


@pytest.fixture(scope="module")
def catalog(warehouse, tmp_path_factory):
    """The options of spark-submit that reach a filled catalog."""
    conf = {
        "catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "catalog.lake.type": "hadoop",
        "catalog.lake.warehouse": warehouse,
    }
    options = ["--jars", ICEBERG, *(f"--conf=spark.sql.{key}={value}" for key, value in conf.items())]
    statements = FILL.format(corpus=EXAMPLES / "corpus.txt")
    shell = [SPARK_3 / "bin/spark-sql", "--master", "local[2]", *options, "-e", statements]
    subprocess.run(
        shell, cwd=tmp_path_factory.mktemp("shell"), env=environment(SPARK_HOME=SPARK_3), check=True
    )
    assert list(warehouse.rglob("*-deletes.parquet"))
    return options


def test_deleted_rows_are_not_read(spark_3, catalog, embedded, tmp_path):
    arguments = embedded.arguments("vocab", tmp_path / "out")
    arguments[1:3] = ["--table", "lake.db.notes", "--text-column", "text"]

    spark_3.having(*catalog).run(*arguments)

    assert contents(tmp_path / "out")["words/"] == contents(embedded["vocab"])["words/"]


def test_the_tables_folder_is_refused(catalog, warehouse, tmp_path):
    done = Launcher().run("vocab", "--input", warehouse / "db/notes", "--output", tmp_path / "out", status=3)

    assert "--table" in done.stderr
