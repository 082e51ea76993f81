"""What the watcher still owes the index. One thread notes changes and answers searches; another indexes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from math import inf
from threading import Condition
from time import monotonic

EVERYTHING = b""  # a path stands for all that is below it, and this is the root

_QUIET_SECONDS = 0.1
_LONGEST_BURST_SECONDS = 1.0
_BRIEF_SECONDS = 0.02
_MOST_PATHS = 20_000  # past this a scan is quicker


class Ledger:
    """The commit in `proof` matches every file, except at the paths that are pending or in the present batch."""

    def __init__(self) -> None:
        self.proof = b""
        self.is_stopped = False
        self._changed = Condition()
        self._pending: set[bytes] = set()
        self._batch: set[bytes] = set()
        self._first_noted = self._last_noted = 0.0
        self._started = self._finished = self._wanted = 0  # numbers of batches
        self._away_since = inf

    def note(self, paths: Collection[bytes]) -> None:
        if not paths:
            return
        with self._changed:
            self._last_noted = monotonic()
            if not self._pending:
                self._first_noted = self._last_noted
                self._changed.notify_all()
            self._pending.update(paths)
            if len(self._pending) > _MOST_PATHS:
                self._pending = {EVERYTHING}

    def due(self) -> float:
        """When the burst of changes counts as over."""
        if not self._pending:
            return inf
        return min(self._last_noted + _QUIET_SECONDS, self._first_noted + _LONGEST_BURST_SECONDS)

    @property
    def is_awaited(self) -> bool:
        return self._wanted > self._started

    def sleep(self, until: float, earliest_batch: float) -> None:
        """Returns early for a search, a stop, or a batch that is due."""
        with self._changed:
            while not (self.is_awaited or self.is_stopped):
                left = min(until, max(self.due(), earliest_batch)) - monotonic()
                if left <= 0:
                    return
                self._changed.wait(left)

    def start_batch(self) -> set[bytes]:
        with self._changed:
            self._batch, self._pending = self._pending, set()
            self._started += 1
            return self._batch

    def finish_batch(self, proof: bytes, left_over: Collection[bytes]) -> None:
        with self._changed:
            self._batch = set()
            self._finished = self._started
            self.vouch(proof, left_over)

    def vouch(self, proof: bytes, left_over: Collection[bytes]) -> None:
        with self._changed:
            self.note(left_over)
            self.proof = proof
            self._changed.notify_all()

    @contextmanager
    def away(self) -> Iterator[None]:
        """The indexing thread runs its caller's code, which may take any time, so a search waits only briefly."""
        self._away_since = monotonic()
        try:
            yield
        finally:
            self._away_since = inf

    def request(self, latest_commit: bytes) -> int:
        """The batch that a search must wait for. Only one that starts later is sure to see what has been noted."""
        with self._changed:
            if not (self._pending or self._batch) and self.proof.startswith(latest_commit + b" "):
                return 0
            self._wanted = self._started + 1
            self._changed.notify_all()
            return self._wanted

    def answer(self, batch: int, seconds: float) -> bytes | None:
        """The proof once that batch is finished; nothing if there will be none; None if the time runs out."""

        def is_hopeless() -> bool:
            return monotonic() - self._away_since > _BRIEF_SECONDS or self.is_stopped or not self.proof

        with self._changed:
            self._changed.wait_for(lambda: self._finished >= batch or is_hopeless(), seconds)
            if self._finished >= batch:
                return self.proof
            return b"" if is_hopeless() else None

    def stop(self) -> None:
        with self._changed:
            self.is_stopped = True
            self._changed.notify_all()
