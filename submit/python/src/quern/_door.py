"""Talks to the jar, through its data source. The package `io.quern.jobs.door` is the other side."""

from __future__ import annotations

import atexit
import base64
import json
import os
import signal
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol

from quern._errors import UsageError, failure
from quern._progress import Progress
from quern._session import is_connect, is_stopped, jar

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

SOURCE = "io.quern.jobs.PythonSource"

Json = dict[str, Any]


class Supplier(Protocol):
    def streams(self, columns: list[int]) -> Iterator[bytes]:
        """These columns, as an Arrow stream for each part of the frame."""


# The local frames that Java may ask for, by id. A result keeps its own alive.
suppliers: weakref.WeakValueDictionary[str, Supplier] = weakref.WeakValueDictionary()


def new_id() -> str:
    return uuid.uuid4().hex


class Door:
    """The jar of one session."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self._unwanted: list[str] = []
        self._kept: set[str] = set()

    def call(self, action: str, keep_as: str | None = None, **request: object) -> Json:
        """Does work in Java, showing its progress. Any exception here, Ctrl-C too, cancels it."""
        call = keep_as or new_id()
        cwd = None if is_connect(self.spark) else os.getcwd()
        progress = Progress()
        with _interrupts_deferred() as raise_if_interrupted:
            try:
                reply = self._exchange({"action": action, "call": call, "cwd": cwd, **request})
                while "status" not in reply:
                    raise_if_interrupted()
                    if "want" in reply:
                        self._supply(call, reply["want"], raise_if_interrupted)
                    else:
                        progress.show(**reply)
                    reply = self._exchange({"action": "poll", "call": call})
                raise_if_interrupted()
            except BaseException:
                self.release(call)
                raise
            finally:
                progress.finish()
        if keep_as and reply["status"] == 0:
            self._kept.add(call)
        else:
            self.release_later(call)
        if reply["status"] != 0:
            raise failure(reply["status"], reply["message"], reply.get("trace"))
        return dict(reply["value"])

    def release_later(self, call: str) -> None:
        """With the next request. This is safe in a finalizer, which may run in the middle of another."""
        self._kept.discard(call)
        self._unwanted.append(call)

    def release(self, *calls: str) -> None:
        for call in calls:
            self.release_later(call)
        with suppress(Exception):  # A session that is gone holds nothing.
            self._exchange({"action": "release"})

    def _supply(self, call: str, want: Json, raise_if_interrupted: Callable[[], None]) -> None:
        for part, stream in enumerate(suppliers[want["frame"]].streams(want["columns"])):
            raise_if_interrupted()
            request = {"action": "columns", "call": call, "shipment": want["shipment"], "part": part}
            self._exchange(request, stream)

    def _exchange(self, request: Json, data: bytes = b"") -> Json:
        from quern._jobs import VERSION

        if is_stopped(self.spark):
            raise UsageError("The Spark session has stopped. Read or save a result before stopping it.")
        unwanted, self._unwanted = self._unwanted, []
        text = json.dumps(request | {"version": VERSION, "release": unwanted})
        reader = self.spark.read.format(SOURCE).options(request=text, data=base64.b64encode(data).decode())
        try:
            schema = reader.load().schema
        except Exception as error:
            if "DATA_SOURCE_NOT_FOUND" in str(error):
                raise UsageError(self._lacks_jar()) from None
            raise
        return dict(json.loads(schema[0].metadata["json"]))

    def _lacks_jar(self) -> str:
        if is_connect(self.spark):
            return f"The Spark Connect server lacks Quern's jar. Start it with --jars and a copy of {jar()}."
        return (
            'This Spark session lacks Quern\'s jar. In a new Python process, build it with .config("spark.jars",'
            f" quern.jar()), or give spark-submit --jars {jar()}."
        )


# A door outlives its results, to release them with the next request.
_doors: dict[int, Door] = {}


def door_of(spark: SparkSession) -> Door:
    for key, door in list(_doors.items()):
        if is_stopped(door.spark):
            _doors.pop(key, None)
    return _doors.setdefault(id(spark), Door(spark))


@atexit.register
def _release_on_servers() -> None:
    """A Connect server outlives this process."""
    for door in list(_doors.values()):
        if is_connect(door.spark) and (door._kept or door._unwanted):
            door.release(*door._kept)


@contextmanager
def _interrupts_deferred() -> Iterator[Callable[[], None]]:
    """Holds a first Ctrl-C until the exchange under way has ended.

    PySpark's own handler would cancel the jobs of every thread, and break the connection that is in use.
    """
    pending = False

    def hold(*_: object) -> None:
        nonlocal pending
        if pending:
            raise KeyboardInterrupt
        pending = True

    def raise_if_interrupted() -> None:
        if pending:
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread() or not callable(
        signal.getsignal(signal.SIGINT)
    ):
        yield raise_if_interrupted
        return
    before = signal.signal(signal.SIGINT, hold)
    try:
        yield raise_if_interrupted
    finally:
        signal.signal(signal.SIGINT, before)
