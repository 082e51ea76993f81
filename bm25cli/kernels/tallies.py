"""Counts log records by their signature: the masked first line, the level, and the first and last exception."""

from __future__ import annotations

from bm25cli.kernels import records, stamps, traces
from bm25cli.kernels.batches import HIT_PASSAGE, HIT_UNITS
from bm25cli.kernels.characters import after_noise
from bm25cli.kernels.clock import LEVEL_MASK, kind_in
from bm25cli.kernels.leaders import EARLIEST
from bm25cli.kernels.masking import Masker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bm25cli.hits import Hit
    from bm25cli.kernels.batches import Batch
    from bm25cli.kernels.leaders import Candidate, Timeline
    from bm25cli.kernels.records import RecordCutter
    from bm25cli.kernels.shards import Segment


class Tally:
    """A group's count and times, and its best hit, whose score is `units`."""

    def __init__(self) -> None:
        self.count = 0
        self.first = self.last = self.time = EARLIEST
        self.units = self.best_at = -1
        self.best: Hit | Candidate | None = None

    def add(self, time: int, units: int) -> bool:
        """Counts a hit. If it is better than all before, or newer than its equals, the caller must set `best`."""
        self.count += 1
        self.last = max(self.last, time)
        if time != EARLIEST and (time < self.first or self.first == EARLIEST):
            self.first = time
        if units < self.units or (units == self.units and time <= self.time):
            return False
        self.units = units
        self.time = time
        return True


class Tallier:
    def __init__(self, choose: Callable[[bytes, bytes], Tally], most_bytes: int) -> None:
        """`choose` gives the tally for a shape and the rest of a signature. `most_bytes` of its answers are kept."""
        self.choose = choose
        self.most_bytes = most_bytes
        self.masker = Masker()
        self.chosen: dict[bytes, Tally] = {}
        self.chosen_bytes = 0

    def tally_of(self, record: bytes, level: int, stamp_start: int, stamp_stop: int) -> Tally:
        data = record
        end = records.line_end(data, 0, len(record))
        self.masker.take(data, after_noise(data, 0, end), end, stamp_start, stamp_stop)
        shape_size = self.masker.size
        self.masker.put(ord("\n"))
        self.masker.put(level)
        self._put_exceptions(data, end + 1, len(record))
        signature = self.masker.taken()
        tally = self.chosen.get(signature)
        if tally is None:
            self.chosen_bytes += len(signature) + 100
            if self.chosen_bytes > self.most_bytes:
                self.chosen.clear()
                self.chosen_bytes = 0
            tally = self.chosen[signature] = self.choose(signature[:shape_size], signature[shape_size:])
        return tally

    def _put_exceptions(self, data: bytes, at: int, size: int) -> None:
        start = stop = 0
        while at < size:
            at = traces.after_cause(data, at, size)
            after = traces.after_exception(data, at, size)
            if after > at:
                if stop == 0:
                    self.masker.put_text(data, at, after)
                start = at
                stop = after
            at = records.line_end(data, after, size) + 1
        self.masker.put_text(data, start, stop)

    def add_records(
        self, batch: Batch, first: int, texts: list[bytes | None], cutter: RecordCutter, segment: Segment,
        timeline: Timeline, file: int,
    ) -> int:  # fmt: skip
        """Counts the hits of one file from `first` on. Returns how many were left out for want of a text."""
        reading = stamps.Reading(cutter.levels)
        missing = 0
        improved = []  # most records are the newest of their group so far, and making each a candidate would be slow
        for at in range(first, first + len(texts)):
            record = texts[at - first]
            if record is None:
                missing += 1
                continue
            passage = batch.number_of(at, HIT_PASSAGE)
            marks = segment.marks.get(passage)
            cutter.find_stamp(reading, record)
            tally = self.tally_of(record, marks & LEVEL_MASK, reading.start, reading.stop)
            time = timeline.utc(segment.stamps.get(passage), kind_in(marks), file)
            if tally.add(time, batch.number_of(at, HIT_UNITS)):
                if tally.best_at < 0:
                    improved.append(tally)
                tally.best_at = at
        for tally in improved:
            tally.best = batch.candidate(tally.best_at)
            tally.best_at = -1
        return missing
