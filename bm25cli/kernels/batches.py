"""Many hits at once, without an object for each, and the text of their records."""

from __future__ import annotations

from bm25cli.kernels import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.leaders import Candidate, Leaders
    from bm25cli.kernels.shards import Segment
    from bm25cli.kernels.sieve import PassageReader

# The places of a candidate's numbers.
HIT_FILE = 2
HIT_UNITS = 4
HIT_SCOPE = 5
HIT_SHARD = 6
HIT_PASSAGE = 7


class Batch:
    """The hits of one round of the ranker. It takes over the leaders' memory."""

    def __init__(self, leaders: Leaders, in_order: bool) -> None:
        """Unless they are to be `in_order`, they stay as the ranker came upon them."""
        self.leaders = leaders
        self.count = self.leaders.size
        self.last = leaders.get(0) if self.count else None  # of them all, by the ranker's order
        if in_order:
            leaders.sort()
        else:
            self._line_up()

    def _line_up(self) -> None:
        for at in range(self.count):
            self.leaders.heap[at] = 8 * (at + 2)

    def number_of(self, at: int, place: int) -> int:
        return self.leaders.rows[self.leaders.heap[at] + place]

    def candidate(self, at: int) -> Candidate:
        return self.leaders.get(at)

    def keep_only(self, candidates: list[Candidate]) -> None:
        """Replaces the hits with no more than there were."""
        self.count = min(len(candidates), self.count)
        for at in range(self.count):
            for place in range(8):
                self.leaders.rows[self.leaders.heap[at] + place] = candidates[at][place]

    def run_end(self, first: int, low: int, high: int) -> int:
        """Where the hits end that, from `first` on, are among the passages low:high of its shard."""
        scope = self.number_of(first, HIT_SCOPE)
        shard = self.number_of(first, HIT_SHARD)
        at = first + 1
        while at < self.count and low <= self.number_of(at, HIT_PASSAGE) < high:
            if self.number_of(at, HIT_SHARD) != shard or self.number_of(at, HIT_SCOPE) != scope:
                break
            at += 1
        return at

    def read_texts(
        self, first: int, end: int, reader: PassageReader, segment: Segment, file: int
    ) -> list[bytes | None]:
        """Reads each from its file. None for those that the reader cannot."""
        texts: list[bytes | None] = []
        for at in range(first, end):
            size = reader.read(segment, self.number_of(at, HIT_PASSAGE), file)
            texts.append(system.to_bytes(reader.stretches.text, size) if size >= 0 else None)
        return texts

    def cut_texts(self, first: int, end: int, text: bytes, segment: Segment, extent: int) -> list[bytes | None]:
        """Cuts each from the text of their extent."""
        texts: list[bytes | None] = []
        last = segment.end_of(extent) - 1
        for at in range(first, end):
            passage = self.number_of(at, HIT_PASSAGE)
            start = segment.offsets.get(passage)
            stop = segment.offsets.get(passage + 1) if passage < last else len(text)
            texts.append(text[start:stop])
        return texts
