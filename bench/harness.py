"""What the benchmarks share: commands, timing in turn, cached inputs and result tables."""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
TOOLS = CHECKOUT / "bench/tools"
WORK = Path(os.environ.get("BENCH_WORK", CHECKOUT / "bench/target/work"))
QUERN_JAR = CHECKOUT / "jobs/target/quern.jar"
BENCH_JAR = CHECKOUT / "bench/target/bench.jar"
LIBRARIES = CHECKOUT / "bench/target/lib"
SPARK_HOME = CHECKOUT / "submit/target/spark"
SPARK_ENVIRONMENT = {
    "SPARK_HOME": str(SPARK_HOME),
    "SPARK_SCALA_VERSION": "2.13",
    "SPARK_LOCAL_IP": "127.0.0.1",
}

Argument = str | int | float | Path
Command = Sequence[Argument]


@dataclass(frozen=True)
class Timing:
    """One whole process, or the medians of several."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


@dataclass(frozen=True)
class Bench:
    runs: int

    def in_turn(self, sides: Mapping[str, Command]) -> dict[str, Timing]:
        """Alternates the commands, so that a noisy minute hurts every side alike."""
        rounds = [{name: run(command) for name, command in sides.items()} for _ in range(self.runs)]
        return {
            name: Timing(
                statistics.median(each[name].seconds for each in rounds),
                statistics.median(each[name].cpu_seconds for each in rounds),
                statistics.median(each[name].peak_mb for each in rounds),
                rounds[-1][name].stdout,
            )
            for name in sides
        }


def run(command: Command) -> Timing:
    words = [str(word) for word in command]
    with (
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
        tempfile.NamedTemporaryFile("w+") as usage,
    ):
        # Through GNU time, since Linux counts this process's memory in the peak of a direct child.
        timed = ["time", "--format", "%U %S %M", "--output", usage.name, *words]
        start = time.perf_counter()
        status = subprocess.call(timed, stdout=out, stderr=err, env=os.environ | SPARK_ENVIRONMENT)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(words)} exited with {status}:\n{err.read()[-4000:]}")
        user, system, peak_kb = map(float, usage.read().split())
        return Timing(seconds, user + system, peak_kb / 1024, out.read())


def quern(*arguments: Argument, heap: str = "4g") -> Command:
    return [CHECKOUT / "submit/quern", "--driver-memory", heap, *arguments]


def spark_submit(main_class: str, *arguments: Argument, heap: str = "4g", jar: Path = BENCH_JAR) -> Command:
    """The JVM that a stock spark-submit starts for a local run on the embedded Spark's jars."""
    launcher = ["java", "-cp", f"{SPARK_HOME}/jars/*", "org.apache.spark.launcher.Main"]
    submit: list[Argument] = ["org.apache.spark.deploy.SparkSubmit", "--master", "local[*]"]
    if jar == BENCH_JAR:
        submit += ["--driver-class-path", f"{BENCH_JAR}:{LIBRARIES}/*"]
    submit += ["--driver-memory", heap, "--conf", "spark.ui.enabled=false", "--class", main_class, jar]
    printed = run([*launcher, *submit, *arguments]).stdout
    return printed.partition("\n")[2].split("\0")[:-1]


def tuned(command: Command) -> Command:
    """A JVM's command with the options that the launcher gives Quern's, apart from the heap and the class archive."""
    asked = run(
        ["env", "JDK_JAVA_OPTIONS=-XX:+PrintCommandLineFlags", "QUERN_CACHE=off", *quern("--version")]
    )
    flags = [word for word in asked.stdout.split() if word.startswith("-XX:")]
    require(bool(flags), "the launcher's JVM options")
    return [
        command[0],
        "-XX:+UnlockDiagnosticVMOptions",  # Java prints some flags that it set for itself.
        *(flag for flag in flags if "HeapSize" not in flag and "Print" not in flag),
        *command[1:],
    ]


def java(main_class: str, *arguments: Argument, heap: str = "4g") -> Command:
    """A class of the bench module, such as org.openjdk.jmh.Main, without Spark."""
    return ["java", f"-Xmx{heap}", "-cp", f"{BENCH_JAR}:{LIBRARIES}/*", main_class, *arguments]


def python(code: str, *arguments: Argument) -> Command:
    return [sys.executable, "-c", code, *arguments]


class MissingData(Exception):
    """A benchmark needs public data that is not there."""


def public(name: str) -> Path:
    """A file or folder of those that docs/data.md lists."""
    path = CHECKOUT.parent / "shared/data" / name
    if not path.exists():
        raise MissingData(path)
    return path


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """An input that `make` writes, as a file or a folder, the first time it is needed."""
    path = WORK / "inputs" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            make(Path(folder) / name)
            (Path(folder) / name).rename(path)
    return path


def scratch(name: str) -> Path:
    """A path for a run's output, with nothing there."""
    folder = WORK / "outputs" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder / "out"


def summary(output: Path) -> Any:
    return json.loads((output / "_manifest.json").read_text())["summary"]


def require(same: bool, what: str) -> None:
    """A ratio means nothing unless both sides gave the same answer."""
    if not same:
        sys.exit(f"The two sides differ: {what}")


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    jdk = run(["java", "--version"]).stdout.splitlines()[0]
    return f"{os.cpu_count()} cores of {next(models, platform.machine())}, {memory} GiB, {jdk}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
