import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import boto3
import pytest
from programs import JARS, environment, free_port, server
from runs import EXAMPLES, contents

pytestmark = pytest.mark.oldest

ACCESS_KEY, SECRET_KEY, REGION = "dummy-access-key", "dummy-secret-key", "us-east-1"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port]
    with server(command, tmp_path_factory.mktemp("s3") / "moto", "Running on", environment()):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def bucket(endpoint):
    session = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name=REGION)
    bucket = session.resource("s3", endpoint_url=endpoint).create_bucket(Bucket="quern")
    bucket.put_object(Key="examples/corpus.txt", Body=(EXAMPLES / "corpus.txt").read_bytes())
    return bucket


class Forbidding(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)

    do_HEAD = do_GET


def on_s3(launcher, endpoint):
    """The connector asks no other service for anything. Spark passes it the keys in AWS's variables."""
    conf = {
        "endpoint": endpoint,
        "endpoint.region": REGION,
        "path.style.access": "true",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    }
    connector = f"{JARS}/hadoop-aws.jar:{JARS}/aws-java-sdk-bundle.jar"
    return launcher.having(AWS_ACCESS_KEY_ID=ACCESS_KEY, AWS_SECRET_ACCESS_KEY=SECRET_KEY).setting(
        {f"spark.hadoop.fs.s3a.{key}": value for key, value in conf.items()}
        | {"spark.driver.extraClassPath": connector, "spark.executor.extraClassPath": connector}
    )


def fetch(bucket, prefix, folder):
    for stored in bucket.objects.filter(Prefix=prefix):
        target = folder / stored.key.removeprefix(prefix)
        if stored.key.endswith("/"):
            target.mkdir(parents=True, exist_ok=True)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(stored.get()["Body"].read())
    return folder


def test_a_403_is_a_plain_message_and_not_worth_a_retry(spark_3, embedded, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Forbidding) as store:
        Thread(target=store.serve_forever, daemon=True).start()
        denied = on_s3(spark_3, f"http://127.0.0.1:{store.server_port}")
        reading = denied.run(*embedded.arguments("vocab", tmp_path, "s3a://quern/examples"), status=3)
        writing = denied.run(*embedded.arguments("vocab", "s3a://quern/out"), status=2)
        store.shutdown()

    for refusal in (reading, writing):
        assert "403" in refusal.stderr
        assert "\tat " not in refusal.stderr


def test_a_run_on_s3_is_published_replaced_and_found_up_to_date(
    spark_3, endpoint, bucket, embedded, tmp_path
):
    launcher = on_s3(spark_3, endpoint)
    arguments = embedded.arguments("vocab", "s3a://quern/runs/vocab", "s3a://quern/examples")

    first = launcher.run(*arguments, "--lowercase", "--export", "glove")
    # A standalone driver need not get the launcher's variables.
    keys = {"spark.hadoop.fs.s3a.access.key": ACCESS_KEY, "spark.hadoop.fs.s3a.secret.key": SECRET_KEY}
    second = launcher.setting(keys).having("--deploy-mode", "cluster").run(*arguments, "--overwrite")
    third = launcher.run(*arguments, "--result", "s3a://quern/result.json")

    runs = fetch(bucket, "runs/", tmp_path)
    assert [entry.name for entry in runs.iterdir()] == ["vocab"]
    assert contents(runs / "vocab") == contents(embedded["vocab"])
    assert "is up to date" in json.load(bucket.Object("result.json").get()["Body"])["message"]
    written = [(runs / "vocab" / name).read_text() for name in ("_manifest.json", "report.html")]
    for text in [*written, first.stderr, second.stderr, third.stderr]:
        assert SECRET_KEY not in text
