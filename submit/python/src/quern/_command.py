"""The `quern` command: the launcher, on the installed PySpark."""

import os
import sys
from importlib.util import find_spec

from quern._errors import QuernError
from quern._session import HOME, require_java


def main() -> None:
    try:
        require_java()
    except QuernError as error:
        sys.exit(f"Error: {error}")
    pyspark = find_spec("pyspark")
    if pyspark is None or pyspark.origin is None:
        sys.exit("Error: The quern command needs PySpark. Install it with pip.")
    spark = os.path.dirname(pyspark.origin)
    # A cluster is reached through the user's own Spark, if they name one.
    defaults = {"SPARK_HOME": spark, "PYSPARK_DRIVER_PYTHON": sys.executable}
    environment = defaults | dict(os.environ) | {"QUERN_SPARK_HOME": spark}
    os.execvpe("bash", ["bash", str(HOME / "bin/quern"), *sys.argv[1:]], environment)
