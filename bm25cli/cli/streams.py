"""Standard output as buffered bytes, and messages on standard error."""

from __future__ import annotations

import io
import os
import stat
import sys
from time import monotonic

from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import BinaryIO, TypeVar

    from _typeshed import ReadableBuffer

    Item = TypeVar("Item")

BATCH_BYTES = 1 << 16
BATCH_SECONDS = 0.03


class _Counted(io.FileIO):
    written = 0
    repeated = 0  # how much of what comes next has been written already

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "wb", closefd=False)
        self._keep = _keep

    def write(self, data: ReadableBuffer, /) -> int:
        if self.repeated:
            count = min(self.repeated, len(memoryview(data)))
            self.repeated -= count
            return count
        count = super().write(data) if self._keep is None else self._keep(self.fileno(), bytes(data))
        self.written += count or 0
        return count


_output: io.BufferedWriter[_Counted] | None = None
_keep: Callable[[int, bytes], int] | None = None


def divert(keep: Callable[[int, bytes], int]) -> None:
    """Starts afresh, with `keep` in the place of `os.write` for both streams."""
    global _output, _keep
    _output, _keep = None, keep


def output() -> BinaryIO:
    global _output
    if _output is None:
        if sys.stdout is None:  # descriptor 1 may by now be some file of ours
            raise Bm25Error("standard output is closed; use -q to get only the exit status")
        _output = io.BufferedWriter(_Counted(1), BATCH_BYTES)
    return _output


def start_over() -> None:
    """The same output is about to be written again; only what is new will come out."""
    if _output is not None:
        _output.flush()
        _output.raw.repeated = _output.raw.written


def show(text: str = "") -> None:
    """Writes a line. The bytes of an odd file name come out as they were."""
    output().write(text.encode(errors="surrogateescape") + b"\n")


def streamed(items: Iterable[Item]) -> Iterator[Item]:
    """Flushes what was written for the items so far now and then, so that a slow search shows its first hits."""
    due = monotonic() + BATCH_SECONDS
    for item in items:
        yield item
        if monotonic() > due:
            output().flush()
            due = monotonic() + BATCH_SECONDS


def finish_output() -> None:
    try:
        if _output is not None:
            _output.flush()
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the interpreter would try again at exit, and report it
        raise


def tell(message: str, code: str = "") -> None:
    """Writes to standard error, after the output so far. `code` is a colour's escape code."""
    from bm25cli.cli.escaping import visible

    lines = (visible(line) for line in message.split("\n"))
    write_error("".join(f"{code}{line}\x1b[0m\n" if code else line + "\n" for line in lines).encode())


def write_error(data: bytes) -> None:
    if _output is not None:
        _output.flush()
    if sys.stderr is None:
        return
    try:
        with io.BufferedWriter(_Counted(2)) as stream:
            stream.write(data)
    except OSError:  # there is nowhere left to say so
        pass


def complain(message: str) -> None:
    tell("bm25: " + message)


def report(notes: Iterable[str], problems: Iterable[str]) -> None:
    for message in (*notes, *problems):
        complain(message.replace("\n", "\\n"))


def stdin_has_text() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)  # Node.js makes its pipes of sockets


def use_color(when: str, descriptor: int) -> bool:
    if when != "auto":
        return when == "always"
    return os.isatty(descriptor) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
