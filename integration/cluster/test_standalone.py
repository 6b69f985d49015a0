import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from programs import CHECKOUT, SPARK_3, environment, wait_until
from runs import EXAMPLES, JOBS, Launcher, contents, event_log, events, finish

CLUSTER_MODE = ("--deploy-mode", "cluster")
NO_WORD_IS_KEPT = ("vocab", "--input", EXAMPLES / "corpus.txt", "--min-count", 10**6)


def master_of(launcher):
    return launcher.options[launcher.options.index("--master") + 1]


def test_the_list_of_jobs_is_whole():
    offered = re.findall(r"^  (\S+)  ", Launcher().run("--help").stdout, re.MULTILINE)
    assert set(offered) == {command.split()[0] for command in JOBS.values()}


@pytest.fixture(scope="module")
def on_the_cluster(cluster, every_job):
    return every_job(cluster)


@pytest.mark.parametrize("job", JOBS)
def test_client_mode_gives_the_embedded_tables(on_the_cluster, job, embedded):
    assert json.loads((on_the_cluster / f"{job}.json").read_text())["status"] == 0
    assert contents(on_the_cluster / job) == contents(embedded[job])
    assert len(events(on_the_cluster / "events", "ExecutorAdded")) == 2


def test_cluster_mode_ends_as_a_run_on_this_machine_does(cluster, embedded, tmp_path):
    output, result = tmp_path / "it's $a run é", tmp_path / "result.json"
    done = cluster.having(*CLUSTER_MODE).run(*embedded.arguments("vocab", output), "--result", result)

    assert contents(output) == contents(embedded["vocab"])
    summary = contents(output)["_manifest.json"]["summary"]
    assert done.stdout.startswith("tokens: ")
    assert "driver-20" in done.stderr
    assert json.loads(result.read_text())["summary"] == summary
    assert set(tmp_path.iterdir()) == {output, result}


def test_cluster_mode_returns_a_failed_drivers_status(cluster, tmp_path):
    config = tmp_path / "job.properties"
    config.write_text(f"output = {tmp_path}/out\nresult = {tmp_path}/result.json\n")

    done = cluster.having(*CLUSTER_MODE).run(*NO_WORD_IS_KEPT, "--config", config, status=3)

    assert re.search("^Error: The vocabulary is empty", done.stderr, re.MULTILINE)
    assert json.loads((tmp_path / "result.json").read_text())["status"] == 3
    assert sorted(os.listdir(tmp_path)) == ["job.properties", "result.json"]


@pytest.mark.oldest
def test_a_driver_that_leaves_no_result_has_crashed(spark_3, embedded, tmp_path):
    result = tmp_path / "result.json"
    result.write_text('{"status": 0}')
    without_jar = spark_3.having(
        *CLUSTER_MODE, QUERN_DRIVER_JAR=shutil.copy(EXAMPLES / "corpus.txt", tmp_path / "a.jar")
    )

    done = without_jar.run(*embedded.arguments("vocab", tmp_path / "out"), f"--result={result}", status=1)

    assert "left no result" in done.stderr
    assert json.loads(result.read_text())["status"] == 1
    assert sorted(os.listdir(tmp_path)) == ["a.jar", "result.json"]


@pytest.mark.oldest
def test_a_stopped_launcher_says_where_the_result_will_be(spark_3, faults, embedded, tmp_path):
    held = spark_3.having(*CLUSTER_MODE).setting(faults | {"spark.faults.waitFor": tmp_path / "gate"})
    launcher = held.start(*embedded.arguments("vocab", tmp_path / "out"))
    wait_until((tmp_path / "out").exists, launcher)

    launcher.send_signal(signal.SIGTERM)
    done = finish(launcher)
    (tmp_path / "gate").touch()

    assert done.returncode == 143
    wait_until(lambda: list(tmp_path.glob(".quern-result-*.json")))
    assert next(tmp_path.glob(".quern-result-*.json")).name in done.stderr
    assert contents(tmp_path / "out") == contents(embedded["vocab"])


def test_client_mode_returns_the_status_whatever_the_sites_default_mode(spark_3, tmp_path):
    (tmp_path / "spark-defaults.conf").write_text("spark.submit.deployMode cluster\n")
    variables = {"SPARK_CONF_DIR": tmp_path, "PATH": f"{SPARK_3}/bin:{os.environ['PATH']}"}

    Launcher(["--master", master_of(spark_3)], variables).run(
        *NO_WORD_IS_KEPT, "--output", tmp_path / "out", status=3
    )


def test_a_properties_file_goes_over_the_sites_defaults(spark_3, embedded, tmp_path):
    site = event_log(tmp_path / "events") | {"spark.app.name": "site"}
    (tmp_path / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in site.items()))
    (tmp_path / "mine.properties").write_text("spark.app.name mine")

    spark_3.having("--properties-file", tmp_path / "mine.properties", SPARK_CONF_DIR=tmp_path).run(
        *embedded.arguments("vocab", tmp_path / "out")
    )

    assert [event["App Name"] for event in events(tmp_path / "events", "ApplicationStart")] == ["mine"]


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ([], ["--output", "out/vocab"], "out/vocab is relative"),
        ([], ["--output", "/out", "--min-cont", "1"], "Did you mean --min-count"),
        ([], ["--output", CHECKOUT / "pom.xml/out"], "Set spark.quern.resultFolder"),
        (["--supervise"], ["--output", "/out"], "--supervise"),
    ],
)
def test_cluster_mode_refuses_before_it_submits(spark_3, options, arguments, message):
    launcher = spark_3.having(*CLUSTER_MODE, *options)
    done = launcher.run("vocab", "--input", EXAMPLES / "corpus.txt", *arguments, status=2)

    assert message in done.stderr
    assert "driver-20" not in done.stderr


def test_help_needs_no_driver(spark_3):
    assert "--min-count" in spark_3.having(*CLUSTER_MODE).run("vocab", "--help").stdout


def test_a_missing_spark_submit_is_named(spark_3, tmp_path):
    assert "Set SPARK_HOME" in spark_3.having(SPARK_HOME=tmp_path).run("vocab", status=2).stderr


def test_the_manuals_commands_run(spark_4, tmp_path):
    (commands,) = re.findall(
        r"^```bash\n(.*?)^```", (CHECKOUT / "docs/clusters.md").read_text(), re.DOTALL | re.MULTILINE
    )
    for folder in ("submit", "examples"):
        (tmp_path / folder).symlink_to(CHECKOUT / folder)
    env = environment(MASTER=master_of(spark_4), **spark_4.variables)

    subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env=env, check=True)

    assert (tmp_path / "out/tokens/_SUCCESS").exists()
