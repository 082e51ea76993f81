"""Counts hits by time and level, no more finely than a histogram of them can show."""

from __future__ import annotations

from bm25cli.kernels.batches import HIT_FILE, HIT_PASSAGE, HIT_SCOPE, HIT_SHARD
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.clock import LEVEL_MASK, NO_TIME, kind_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.batches import Batch
    from bm25cli.kernels.leaders import Timeline
    from bm25cli.kernels.shards import Scope

MOST_BUCKETS = 32


def grain_for(span: int) -> int:
    """Milliseconds of which the buckets for a span hold a whole number. Zones differ by quarters of an hour."""
    return 900_000 if span >= 900_000 * MOST_BUCKETS else 60_000 if span >= 60_000 * MOST_BUCKETS else 1000


class TimeCounts:
    """`count` hits had times from `first` to `last`. The `undated` had none between `earliest` and `latest`."""

    def __init__(self, earliest: int, latest: int) -> None:
        self.earliest = earliest
        self.latest = latest
        self.count = self.undated = 0
        self.first = -NO_TIME
        self.last = NO_TIME
        self.grain = grain_for(0)
        self.counts: dict[int, int] = {}
        # Neighbours mostly fall into one grain, whose counts wait here.
        self.open_start = 0
        self.open_counts = zeros("q", LEVEL_MASK + 1)

    def add(self, time: int, level: int) -> int:
        if not self.earliest <= time <= self.latest:
            self.undated += 1
            return 0
        self.count += 1
        self.first = min(self.first, time)
        self.last = max(self.last, time)
        if not self.open_start <= time < self.open_start + self.grain:
            self._close_grain()
            self.open_start = max(time, 0) // self.grain * self.grain
        self.open_counts[level] += 1
        return 0

    def add_batch(self, batch: Batch, scopes: list[Scope], timelines: list[Timeline]) -> None:
        """Its hits must all be in logs."""
        for at in range(batch.count):
            scope = scopes[batch.number_of(at, HIT_SCOPE)]
            timeline = timelines[batch.number_of(at, HIT_SCOPE)]
            shard = scope.shards[batch.number_of(at, HIT_SHARD)]
            passage = batch.number_of(at, HIT_PASSAGE)
            marks = shard.segment.marks.get(passage)
            file = batch.number_of(at, HIT_FILE) - scope.base
            self.add(timeline.utc(shard.segment.stamps.get(passage), kind_in(marks), file), marks & LEVEL_MASK)

    def by_grain(self) -> dict[int, int]:
        """The counts by 8 × the number of the `grain` since 1970 + the level."""
        self._close_grain()
        return self.counts

    def _close_grain(self) -> int:
        for level in range(LEVEL_MASK + 1):
            if self.open_counts[level]:
                key = self.open_start // self.grain << 3 | level
                self.counts[key] = self.counts.get(key, 0) + self.open_counts[level]
                self.open_counts[level] = 0
        factor = grain_for(self.last - self.first if self.count else 0) // self.grain
        if factor > 1:
            finer = self.counts
            self.counts = {}
            self.grain *= factor
            self.open_start -= self.open_start % self.grain
            for key, count in finer.items():
                key = (key >> 3) // factor << 3 | key & LEVEL_MASK
                self.counts[key] = self.counts.get(key, 0) + count
        return 0
