"""Shows what a long call is doing, on standard error."""

import os
import sys
import time

QUIET_SECONDS = 2.0
BAR_WIDTH = 30


class Progress:
    """One line that is rewritten on a terminal or in a notebook, and a line for each phase in a log."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._rewrites = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._shown = ""

    def show(self, phase: str, done: int, tasks: int) -> None:
        seconds = time.monotonic() - self._start
        if seconds < QUIET_SECONDS or os.environ.get("QUERN_PROGRESS") == "off":
            return
        if self._rewrites:
            bar = f" [{'#' * (BAR_WIDTH * done // tasks):.<{BAR_WIDTH}}] {done}/{tasks}" if tasks else ""
            self._rewrite(f"quern: {phase}{bar} ({seconds:.0f} s)")
        elif phase != self._shown:
            self._shown = phase
            print(f"quern: {phase}", file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self._rewrites and self._shown:
            self._rewrite("")
            print(end="\r", file=sys.stderr, flush=True)

    def _rewrite(self, line: str) -> None:
        if line != self._shown:
            print("\r" + line.ljust(len(self._shown)), end="", file=sys.stderr, flush=True)
            self._shown = line
