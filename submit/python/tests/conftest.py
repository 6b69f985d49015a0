"""One Spark for a whole run of the tests, of the kind that `--session` names."""

import fcntl
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cases
import pandas as pd
import pytest
import quern
from pyspark.find_spark_home import _find_spark_home
from pyspark.sql import SparkSession

TARGET = Path(__file__).resolve().parent.parent / "target"
SETTINGS = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2"}
SETTINGS["spark.serializer"] = "org.apache.spark.serializer.KryoSerializer"

# A shell makes its background jobs ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--session",
        choices=["own", "classic", "connect"],
        default="own",
        help="the session that the package starts, a caller's with spark.jars, or a Connect server on loopback",
    )
    parser.addoption("--connect-jar", help="the Connect server, which PySpark 3.5 does not bring")


@pytest.fixture(scope="session")
def spark(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkSession]:
    kind = request.config.getoption("--session")
    os.chdir(tmp_path_factory.mktemp("spark"))
    if kind == "own":
        quern.vocab(cases.EXAMPLES / "corpus.txt")
        yield SparkSession.active()
    elif kind == "classic":
        yield (
            SparkSession.builder.master("local[2]")
            .config(map=SETTINGS | {"spark.jars": quern.jar()})
            .getOrCreate()
        )
    else:
        yield from _connect(request.config.getoption("--connect-jar"))


def _connect(server_jar: str | None) -> Iterator[SparkSession]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    binding = {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    command = [f"{_find_spark_home()}/bin/spark-submit", "--master", "local[2]"]
    command += ["--jars", ",".join(filter(None, [quern.jar(), server_jar]))]
    command += [f"--conf={key}={value}" for key, value in (SETTINGS | binding).items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    with open("server.log", "w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.2)
            assert server.poll() is None, Path(log.name).read_text()
            session = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").getOrCreate()
            yield session
            session.stop()
        finally:
            server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def expected() -> Path:
    """The inputs as Parquet and the command's run of each case, made once for all runs of the tests."""
    digest = hashlib.sha256(Path(quern.jar()).read_bytes() + Path(cases.__file__).read_bytes()).hexdigest()
    folder = TARGET / "expected"
    TARGET.mkdir(exist_ok=True)
    with open(TARGET / "expected.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / digest).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            classic = {name: value for name, value in os.environ.items() if "SPARK_CONNECT" not in name}
            subprocess.run([sys.executable, cases.__file__, folder], check=True, env=classic, cwd=folder)
            (folder / digest).touch()
    return folder


@pytest.fixture
def patients(spark: SparkSession) -> pd.DataFrame:
    return pd.read_csv(cases.EXAMPLES / "patients.csv")
