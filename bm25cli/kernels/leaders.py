"""The best candidates so far, and the times by which log records are filtered and ordered."""

from __future__ import annotations

from bm25cli.kernels.buffers import grown, zeros
from bm25cli.kernels.clock import EITHER_ORDER_UTC, NO_TIME, NO_YEAR, UNDATED, UTC, instant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    # Smaller is better. Four numbers give the order: -score, -time, file, place in the file. Then come the score
    # in units, and the scope, shard and passage numbers.
    Candidate: TypeAlias = tuple[int, int, int, int, int, int, int, int]

# Scores are compared in these units, so that sums that differ only by rounding are equal.
SCORE_UNITS = 2.0**36
EARLIEST = NO_TIME
LATEST = -NO_TIME


def in_units(score: float) -> int:
    return int(min(score, 1e8) * SCORE_UNITS + 0.5)


class Leaders:
    """A heap with the worst on top. Row 0 is the candidate on offer, and row 1 the one that all must come after."""

    def __init__(self, wanted: int, after: Candidate | None) -> None:
        self.wanted = wanted
        self.size = 0
        self.heap = zeros("q", min(wanted, 1024))
        self.rows = zeros("q", 8 * (len(self.heap) + 2))
        self.has_after = after is not None
        if after is not None:
            self.rows[8], self.rows[9], self.rows[10], self.rows[11] = after[:4]

    def _is_better(self, first: int, second: int) -> bool:
        for field in range(4):
            if self.rows[first + field] != self.rows[second + field]:
                return self.rows[first + field] < self.rows[second + field]
        return False

    def offer(self) -> None:
        if self.has_after and not self._is_better(8, 0):
            return
        if self.size == self.wanted:
            row = self.heap[0]
            if self._is_better(0, row):
                for field in range(8):
                    self.rows[row + field] = self.rows[field]
                self._sink(row)
            return
        if self.size == len(self.heap):
            self.heap = grown(self.heap, "q", 4 * self.size)
            self.rows = grown(self.rows, "q", 8 * (4 * self.size + 2))
        at = self.size
        self.size += 1
        row = 8 * (at + 2)
        for field in range(8):
            self.rows[row + field] = self.rows[field]
        while at and self._is_better(self.heap[(at - 1) >> 1], row):
            self.heap[at] = self.heap[(at - 1) >> 1]
            at = (at - 1) >> 1
        self.heap[at] = row

    def _sink(self, row: int) -> None:
        at = 0
        while 2 * at + 1 < self.size:
            child = 2 * at + 1
            if child + 1 < self.size and self._is_better(self.heap[child], self.heap[child + 1]):
                child += 1
            if not self._is_better(row, self.heap[child]):
                break
            self.heap[at] = self.heap[child]
            at = child
        self.heap[at] = row

    def sort(self) -> int:
        """Ends the collecting. Returns how many there are for `get`."""
        count = self.size
        while self.size > 1:
            self.size -= 1
            row = self.heap[self.size]
            self.heap[self.size] = self.heap[0]
            self._sink(row)
        return count

    def get(self, rank: int) -> Candidate:
        at = self.heap[rank]
        return (
            self.rows[at], self.rows[at + 1], self.rows[at + 2], self.rows[at + 3],
            self.rows[at + 4], self.rows[at + 5], self.rows[at + 6], self.rows[at + 7],
        )  # fmt: skip


class Timeline:
    """Stamps as indexed to milliseconds of UTC."""

    def __init__(self, file_facts: Callable[[int], tuple[int, bool]], zone_offset: Callable[[int], int]) -> None:
        """`file_facts` gives a file's mtime and whether its dates put the day first. `zone_offset` gives the
        milliseconds ahead of UTC in a quarter of an hour of wall-clock time, counted from 1970."""
        self.file_facts = file_facts
        self.zone_offset = zone_offset
        self.file = -1
        self.modified = 0
        self.day_first = False
        self.quarter = -1

    def utc(self, stamp: int, kind: int, file: int) -> int:
        if kind == UNDATED:
            return EARLIEST
        if kind >= NO_YEAR and file != self.file:
            self.modified, self.day_first = self.file_facts(file)
            self.file = file
        moment = instant(stamp, kind, self.modified, self.day_first)
        if kind == UTC or kind == EITHER_ORDER_UTC:
            return moment
        if max(moment, 0) // 900000 != self.quarter:
            self.offset = self.zone_offset(max(moment, 0) // 900000)
            self.quarter = max(moment, 0) // 900000
        return moment - self.offset
