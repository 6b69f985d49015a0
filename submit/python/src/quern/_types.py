"""What the jobs' functions take."""

import os
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, Protocol, TypeAlias

from quern._result import Result


class Frame(Protocol):
    """A PySpark, pandas or Polars frame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


class Series(Protocol):
    """One column of pandas or Polars."""

    def to_frame(self) -> Any: ...


PathLike: TypeAlias = str | os.PathLike[str]
Run: TypeAlias = Result | PathLike
Data: TypeAlias = Frame | Series | Run | Sequence[PathLike]
Value: TypeAlias = PathLike | float | date | timedelta
