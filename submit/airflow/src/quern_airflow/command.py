"""Quern's command line and result file."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

# Wrong options, bad input and a failed check: another try would end the same way.
FINAL_STATUSES = frozenset({2, 3, 4})


def flags(options: Mapping[str, object]) -> list[str]:
    """Each option as one word, so that no value is ever taken for a flag."""
    return [word for name, value in options.items() for word in _words(name, value)]


def _words(name: str, value: object) -> Iterator[str]:
    if value is True:
        yield f"--{name}"
    elif isinstance(value, Mapping):
        yield from (f"--{name}={key}={item}" for key, item in value.items())
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _words(name, item)
    elif value is not None and value is not False:
        if not isinstance(value, str | int | float | date | os.PathLike):
            raise TypeError(f"The option {name!r} takes text, a number, a list or a dict, not {value!r}.")
        yield f"--{name}={value}"


@dataclass(frozen=True)
class Ending:
    """How a job ended."""

    status: int
    message: str
    summary: dict[str, Any]

    @classmethod
    def read(cls, file: Path) -> "Ending":
        result = json.loads(file.read_text(encoding="utf-8"))
        return cls(result["status"], result["message"], result["summary"])
