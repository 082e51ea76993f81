"""The bar that shows indexing, if it lasts long enough to be seen."""

from __future__ import annotations

import os
from _thread import allocate_lock
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from rich.progress import Progress

DELAY_SECONDS = 0.4
REFRESH_SECONDS = 0.1


class IndexingBar:
    """An Index's `progress`. It draws on standard error, if that is a terminal, and leaves no trace."""

    def __init__(self, doing: str = "", in_bytes: bool = False) -> None:
        """With `doing`, it has that label and counts passages, unless `in_bytes`."""
        self._doing = doing
        self._in_bytes = in_bytes or not doing
        self._lock = allocate_lock()
        self._due: float | None = None
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def __call__(self, done: int, total: int) -> None:
        if done >= total:
            return self.clear()
        with self._lock:
            if self._due is None:
                self._due = monotonic() + DELAY_SECONDS
            elif monotonic() >= self._due and os.isatty(2):
                self._bar = self._bar or _start(done, total, self._doing, self._in_bytes)
                self._bar.update(self._bar.task_ids[0], completed=done, total=total, refresh=True)
                self._due = monotonic() + REFRESH_SECONDS

    def clear(self) -> None:
        with self._lock:
            if self._bar:
                self._bar.stop()
            self._bar = self._due = None


def _start(done: int, total: int, doing: str, in_bytes: bool) -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn(doing or "Indexing"),
        progress.BarColumn(complete_style="cyan"),
        progress.TaskProgressColumn(),
        progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        auto_refresh=False,  # the caller's pace is enough, and a thread would compete with it
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", completed=done, total=total)
    bar.start()
    bar.console.show_cursor()  # so that it is not lost if the process is killed
    return bar
