"""Temporary folders for private indexes. They may hold the text of standard input, so none is left behind.

A signal that would end the process removes them first. After SIGKILL, the next run that needs one does.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` imports enum
import os
import tempfile

from bm25cli.store.location import remove_index
from bm25cli.store.lock import locked

INPUT_NAME = "-"
_PREFIX = "bm25-private-"

_held: dict[str, int] = {}  # each folder is locked for as long as its owner lives


def make_temporary() -> str:
    folder = tempfile.mkdtemp(prefix=_PREFIX)
    _held[folder] = -1
    if os.name == "posix":
        _held[folder] = locked(folder, os.O_RDONLY)
        _catch_signals()
        _remove_abandoned(os.path.dirname(folder))
    return folder


def remove_temporary(folder: str) -> None:
    try:
        os.unlink(os.path.join(folder, INPUT_NAME))
    except OSError:
        pass
    remove_index(folder)
    if (descriptor := _held.pop(folder, -1)) >= 0:
        os.close(descriptor)


def _remove_abandoned(parent: str) -> None:
    try:
        folders = [os.path.join(parent, name) for name in os.listdir(parent) if name.startswith(_PREFIX)]
    except OSError:
        return
    for folder in folders:
        try:
            # An empty one may be about to be locked.
            is_candidate = folder not in _held and os.lstat(folder).st_uid == os.getuid() and os.listdir(folder)
            if is_candidate and (descriptor := locked(folder, os.O_RDONLY | os.O_NOFOLLOW)) >= 0:
                remove_temporary(folder)
                os.close(descriptor)
        except OSError:
            continue


def _catch_signals() -> None:
    owner = os.getpid()

    def clean_up_and_end(number: int, frame: object) -> None:
        for folder in list(_held) if os.getpid() == owner else ():
            remove_temporary(folder)
        _signal.signal(number, _signal.SIG_DFL)
        _signal.raise_signal(number)

    for number in (_signal.SIGTERM, _signal.SIGHUP):
        try:
            if _signal.getsignal(number) == _signal.SIG_DFL:
                _signal.signal(number, clean_up_and_end)
        except ValueError:
            return  # only the main thread may
