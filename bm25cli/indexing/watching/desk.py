"""A watcher's side of the talk with searches. Its thread also takes in events, so it answers during any indexing."""

import os
import select
import socket
from contextlib import suppress
from threading import Thread
from time import monotonic

from bm25cli.folders import address_in
from bm25cli.indexing.watching.asking import BEAT, BEAT_SECONDS, LONGEST_WAIT_SECONDS
from bm25cli.indexing.watching.coverage import Coverage
from bm25cli.indexing.watching.ledger import Ledger
from bm25cli.store.location import WATCHER_SOCKET, Location

_REST_MILLISECONDS = 30  # between readings of events; the kernel folds repeated ones meanwhile
_BACKLOG = 64


class Desk:
    def __init__(self, location: Location, coverage: Coverage, ledger: Ledger) -> None:
        self._coverage = coverage
        self._ledger = ledger
        self._location = location
        self._folder = os.open(location.folder, os.O_RDONLY)
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._bell, self._rope = socket.socketpair()
        self._thread = Thread(target=self._serve, name="bm25 desk", daemon=True)
        try:
            self._unlink()
            self._listener.bind(address_in(self._folder, WATCHER_SOCKET))
            self._listener.listen(_BACKLOG)
        except OSError:
            self.close()
            raise
        self._listener.setblocking(False)
        self._thread.start()

    def is_open(self) -> bool:
        return self._thread.is_alive() and os.path.exists(address_in(self._folder, WATCHER_SOCKET))

    def _serve(self) -> None:
        callers, everything = select.poll(), select.poll()
        for source in (self._listener, self._bell):
            callers.register(source, select.POLLIN)
            everything.register(source, select.POLLIN)
        everything.register(self._coverage.queue, select.POLLIN)
        lines: list[socket.socket] = []
        while self._bell.fileno() not in dict(everything.poll(0 if lines else None)):
            # The order is the proof: what was changed before a search called is in the queue when it is drained.
            lines += self._accept()
            self._coverage.collect()
            if lines:
                lines = self._answer(lines)
            else:
                callers.poll(_REST_MILLISECONDS)
        _hang_up(lines, b"")

    def _accept(self) -> list[socket.socket]:
        lines: list[socket.socket] = []
        with suppress(OSError):
            while len(lines) < _BACKLOG:
                lines.append(self._listener.accept()[0])
        return lines

    def _answer(self, lines: list[socket.socket]) -> list[socket.socket]:
        """Returns those who called meanwhile. They get the beats too, but need an answer of their own."""
        later: list[socket.socket] = []
        proof = None
        if self._ledger.proof:
            self._coverage.look()
            batch = self._ledger.request(self._location.latest_commit())
            deadline = monotonic() + LONGEST_WAIT_SECONDS
            while (proof := self._ledger.answer(batch, BEAT_SECONDS)) is None and monotonic() < deadline:
                later += self._accept()
                _send(lines + later, BEAT)
        _hang_up(lines, proof or b"")
        return later

    def _unlink(self) -> None:
        with suppress(OSError):
            os.unlink(WATCHER_SOCKET, dir_fd=self._folder)

    def close(self) -> None:
        self._rope.close()
        if self._thread.is_alive():
            self._thread.join()
        self._unlink()
        self._listener.close()
        self._bell.close()
        os.close(self._folder)


def _send(lines: list[socket.socket], data: bytes) -> None:
    for line in lines:
        with suppress(OSError):  # that search has given up
            line.send(data, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)


def _hang_up(lines: list[socket.socket], last_words: bytes) -> None:
    _send(lines, last_words)
    for line in lines:
        line.close()
