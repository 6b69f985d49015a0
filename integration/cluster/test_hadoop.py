import json
import shutil

import pytest
from programs import CHECKOUT, QUERN_JAR, SPARK_3, wait_until
from runs import EXAMPLES, SMALL_TASKS, Launcher, contents, finish


def test_cluster_mode_with_the_jar_and_every_file_on_hdfs(spark_4, hdfs, tmp_path):
    words = "\n".join(sorted(set((EXAMPLES / "corpus.txt").read_text().split()))[::2]).encode()
    (tmp_path / "words.txt").write_bytes(words)
    local = ["--input", EXAMPLES / "corpus.txt", "--dictionary", tmp_path / "words.txt", "--min-count", 1]
    Launcher().run("vocab", *local, "--output", tmp_path / "embedded")
    hdfs.files.pipe("/side/words.txt", words)
    hdfs.files.pipe("/side/quern.jar", QUERN_JAR.read_bytes())
    config = f"input = {hdfs.uri}/examples/corpus.txt\noutput = {hdfs.uri}/a b/vocab\nmin-count = 1\n"
    hdfs.files.pipe("/side/job.properties", config.encode())

    spark_4.having("--deploy-mode", "cluster", QUERN_DRIVER_JAR=f"{hdfs.uri}/side/quern.jar").run(
        *f"vocab --config {hdfs.uri}/side/job.properties --dictionary {hdfs.uri}/side/words.txt".split(),
        f"--result={hdfs.uri}/side/result.json",
    )

    assert contents(hdfs.fetch("/a b/vocab", tmp_path / "out")) == contents(tmp_path / "embedded")
    assert json.loads(hdfs.files.cat("/side/result.json"))["status"] == 0
    assert hdfs.files.ls("/a b") == ["/a b/vocab"]


def test_executors_that_do_not_see_the_drivers_disk(spark_3, drivers_disk, hdfs, embedded, tmp_path):
    examples, output = f"{hdfs.uri}/examples", f"{hdfs.uri}/apart"

    local_input = spark_3.run(*embedded.arguments("split", output, drivers_disk), status=3)
    local_output = spark_3.run(*embedded.arguments("split", drivers_disk / "out", examples), status=2)
    spark_3.run(*embedded.arguments("split", output, examples))

    for refusal in (local_input, local_output):
        assert "executor" in refusal.stderr.partition("Error: ")[2]
        assert "\tat " not in refusal.stderr
    assert not (drivers_disk / "out").exists()
    assert contents(hdfs.fetch("/apart", tmp_path / "out")) == contents(embedded["split"])


@pytest.mark.parametrize(("job", "earlier"), [("encode", "vocab"), ("plan", "bundle"), ("audit", "split")])
def test_an_earlier_run_is_read_from_hdfs(job, earlier, hdfs, embedded, tmp_path):
    hdfs.put(embedded[earlier], f"/{job}/earlier")
    places = {"examples": f"{hdfs.uri}/examples", earlier: f"{hdfs.uri}/{job}/earlier"}

    Launcher().run(*embedded.arguments(job, f"{hdfs.uri}/{job}/out", **places))

    assert contents(hdfs.fetch(f"/{job}/out", tmp_path / "out")) == contents(embedded[job])


def test_a_split_is_extended_in_place_on_hdfs(hdfs, embedded, tmp_path):
    hdfs.put(embedded["split"], "/folds")
    folds = f"{hdfs.uri}/folds"
    arguments = embedded.arguments("extend", folds, f"{hdfs.uri}/examples", split=folds)

    assert "Published" in Launcher().run(*arguments).stderr
    assert "is up to date" in Launcher().run(*arguments).stderr

    assert contents(hdfs.fetch("/folds", tmp_path / "out")) == contents(embedded["extend"])


def test_two_runs_racing_on_hdfs_leave_one_whole_result(hdfs, faults, embedded, tmp_path):
    """Both replace an earlier run, and reach the lock before either has it."""
    shared = ["vocab", "--input", EXAMPLES / "corpus.txt", "--overwrite", "--output"]
    rivals = [["--min-count", 3, "--export", "glove"], ["--max-size", 7]]
    Launcher().run(*embedded.arguments("vocab", f"{hdfs.uri}/race"))
    held = Launcher().setting(faults | SMALL_TASKS | {"spark.faults.waitFor": tmp_path / "gate"})
    runs = [held.start(*shared, f"{hdfs.uri}/race", *options) for options in rivals]

    wait_until(lambda: len(hdfs.files.glob("/race/_attempts/*/STARTED")) == 2, *runs)
    wait_until(lambda: not hdfs.files.exists("/race/_lock"), *runs)
    hdfs.files.pipe("/race/_lock", b"")
    (tmp_path / "gate").touch()
    wait_until(
        lambda: all(
            hdfs.files.exists(f"{attempt}/new/_manifest.json") for attempt in hdfs.files.ls("/race/_attempts")
        ),
        *runs,
    )
    hdfs.files.rm("/race/_lock")
    endings = [finish(run) for run in runs]

    statuses = [ending.returncode for ending in endings]
    assert sorted(statuses) == [0, 1]
    assert "Another run published" in endings[statuses.index(1)].stderr
    Launcher().run(*shared, tmp_path / "winner", *rivals[statuses.index(0)])
    assert contents(hdfs.fetch("/race", tmp_path / "out")) == contents(tmp_path / "winner")


def test_an_old_lock_on_hdfs_is_broken(hdfs, embedded, tmp_path):
    hdfs.files.pipe("/locked/_lock", b"")
    hdfs.files._call("SETTIMES", method="put", path="/locked/_lock", modificationtime=0)

    Launcher().run(*embedded.arguments("vocab", f"{hdfs.uri}/locked"))

    assert contents(hdfs.fetch("/locked", tmp_path / "out")) == contents(embedded["vocab"])


@pytest.fixture(scope="module")
def yarn(mini_hadoop, hdfs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hadoop") / "yarn"
    with mini_hadoop("yarn", folder):
        shutil.copy(hdfs.conf / "core-site.xml", folder / "conf")
        variables = {"SPARK_HOME": SPARK_3, "HADOOP_CONF_DIR": folder / "conf"}
        conf = {
            "spark.yarn.jars": f"local:{SPARK_3}/jars/*",
            "spark.driver.memory": "1g",
            "spark.executor.memory": "1g",
            "spark.executor.cores": 1,
            "spark.executor.instances": 1,
            "spark.ui.enabled": "false",
        }
        yield Launcher(["--properties-file", CHECKOUT / "conf/yarn.properties"], variables).setting(conf)


@pytest.mark.oldest
def test_yarn_cluster_mode_with_paths_on_the_default_file_system(yarn, hdfs, embedded, tmp_path):
    arguments = embedded.arguments("vocab", "/yarn/vocab", "/examples")

    assert "final status: SUCCEEDED" in yarn.run(*arguments).stderr
    again = yarn.run(*arguments).stderr
    assert "is up to date" in again
    assert "final status: SUCCEEDED" in again
    assert "holds another run" in yarn.run(*arguments, "--lowercase", status=2).stderr

    assert contents(hdfs.fetch("/yarn/vocab", tmp_path / "out")) == contents(embedded["vocab"])
    assert hdfs.files.ls("/yarn") == ["/yarn/vocab"]
