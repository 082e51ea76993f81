"""The watcher's side of the short cut. A cache folder has one stand-in, which serves the indexes of all watchers."""

import os
import sys
from contextlib import suppress
from subprocess import DEVNULL, Popen
from threading import Event, Thread
from typing import Self

from bm25cli.cli.shortcut.caller import SOCKET
from bm25cli.folders import cache_folder
from bm25cli.indexing.children import command_to_call
from bm25cli.store.lock import locked

_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 600.0


class Host:
    """During its `with` block it keeps a stand-in running, whenever no other watcher does."""

    def __init__(self) -> None:
        self._stopped = Event()
        self._process: Popen[bytes] | None = None
        self._thread = Thread(target=self._keep, name="bm25 host", daemon=True)

    def __enter__(self) -> Self:
        if sys.platform == "linux":
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopped.set()
        while self._thread.is_alive():
            if self._process is not None:
                self._process.kill()
            self._thread.join(0.05)

    def _keep(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            try:
                status = self._run()
            except OSError:
                status = None
            # Status 1 is an exception, which may well come again.
            pause = min(_PAUSE_SECONDS + (2 * pause if status == 1 else 0), _LONGEST_PAUSE_SECONDS)

    def _run(self) -> int | None:
        """The status that a stand-in ended with, or None if it is not this watcher's turn."""
        cache = locked(cache_folder(), os.O_RDONLY)
        if cache < 0:
            return None
        lifeline, held_end = os.pipe()
        try:
            self._process = Popen(
                command_to_call("bm25cli.cli.shortcut.stand_in", "serve", str(cache), str(lifeline)),
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=None if os.environ.get("BM25_DEBUG") else DEVNULL,
                cwd="/",
                pass_fds=(cache, lifeline),
                start_new_session=True,
            )
            return self._process.wait()
        finally:
            with suppress(OSError):
                os.unlink(SOCKET, dir_fd=cache)
            for descriptor in (cache, lifeline, held_end):
                os.close(descriptor)
