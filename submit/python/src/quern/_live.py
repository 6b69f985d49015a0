"""A result that Java holds."""

from __future__ import annotations

import base64
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from quern._door import Door, Json, new_id
from quern._errors import CheckFailed
from quern._result import Result
from quern._session import is_connect, is_stopped

if TYPE_CHECKING:
    import pyarrow as pa

    from quern._frames import LocalFrame


def new_view() -> str:
    return f"_quern_{new_id()}"


class LiveResult(Result):
    """Made by the call that runs a job or loads a run.

    Args:
        kind: The kind of its tables, or None for Spark's.
        sources: The local frames and results that its tables may still read, the input first.
    """

    def __init__(
        self, door: Door, kind: type[LocalFrame] | None, sources: Sequence[Any], **request: object
    ) -> None:
        self._door = door
        self._kind = kind
        self._sources = sources
        self._id = new_id()
        self._views: list[str] = []
        super().__init__(**door.call("open", self._id, **request))
        weakref.finalize(self, door.release_later, self._id).atexit = False

    def close(self) -> None:
        self._door.release(self._id)
        while self._views and not is_stopped(self._door.spark):
            self._door.spark.catalog.dropTempView(self._views.pop())

    def __reduce__(self) -> NoReturn:
        raise TypeError("A result lives in its Spark session. Call save(), and pickle quern.load() of that.")

    def _ask(self, action: str, **request: object) -> Json:
        return self._door.call(action, None, result=self._id, **request)

    def _as_option(self) -> object:
        return {"result": self._id}

    def _table(self, name: str) -> Any:
        view = new_view()
        if self._kind is None:
            self._ask("table", name=name, view=view)
            return self._spark_table(view)
        reply = self._ask("local table", name=name, view=view)
        table = self._collect(view)
        if not reply["added"]:
            return self._kind.from_arrow(table)
        positions = self._collect(f"{view}_positions")[0] if reply["filtered"] else None
        return self._sources[0].with_columns(table, positions)

    def _spark_table(self, view: str) -> Any:
        spark = self._door.spark
        table = spark.table(view)
        if is_connect(spark):  # Its frames look the view up again in every query.
            self._views.append(view)
        else:
            spark.catalog.dropTempView(view)
        return table

    def _collect(self, view: str) -> pa.Table:
        from quern._frames import collect

        try:
            return collect(self._door.spark.table(view))
        finally:
            self._door.spark.catalog.dropTempView(view)

    def _file_names(self) -> list[str]:
        return list(self._ask("files")["names"])

    def _file(self, name: str) -> bytes:
        return base64.b64decode(self._ask("file", name=name)["base64"])

    def _report(self) -> str:
        return str(self._ask("report")["html"])

    def _save(self, path: str, overwrite: bool) -> None:
        try:
            self._ask("save", name=path, overwrite=overwrite)
        except CheckFailed as failed:
            failed.result = self
            raise
