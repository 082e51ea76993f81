"""The candidates of an exact search in one shard: which bytes to read, and where each line that is found belongs."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.sieve import COPIED, RECODED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeAlias

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.packing import Column
    from bm25cli.kernels.postings import Cursor
    from bm25cli.kernels.shards import Segment, Shard, TermKey
    from bm25cli.kernels.stretches import Stretches

    # Smaller is better. Two numbers for the order, then the file and the line's number; then its offset, its bytes
    # with their line end, and its view, shard and passage.
    Row: TypeAlias = tuple[int, int, int, int, int, bytes, int, int, int]
    # Gives a view's shard's passage its two numbers for the order, or None to leave it out.
    Judge: TypeAlias = Callable[[int, int, int], tuple[int, int] | None]

# Reading through this many bytes costs about as much as another read.
WIDEST_GAP = 4096


def passages_with(shard: Shard, cursor: Cursor, terms: Iterable[TermKey]) -> int:
    """A bit for each passage that has one of the terms."""
    bits = zeros("B", (shard.segment.passages >> 3) + 1)
    for term in terms:
        shard.segment.open(cursor, term)
        for block in range(cursor.blocks):
            for index in range(cursor.enter(block)):
                bits[cursor.passages[index] >> 3] |= 1 << (cursor.passages[index] & 7)
    return int.from_bytes(system.to_bytes(bits, len(bits)), "little")


def as_flags(passages: int, segment: Segment) -> bytes:
    """A set of passages that is an integer with a bit for each, as the kernels take it."""
    return passages.to_bytes(segment.passages // 8 + 1, "little")


def spread_bits(bits: bytes, passages: int) -> Buffer:
    """An item for each passage, which is its bit."""
    flags = bits
    values = zeros("I", passages)
    for at in range(len(bits)):
        rest = flags[at]
        while rest and 8 * at + system.trailing_zeros(rest) < passages:
            values[8 * at + system.trailing_zeros(rest)] = 1
            rest &= rest - 1
    return values


def flagged_extents(shard: Shard, flags: Column, ignored: int) -> list[tuple[int, int]]:
    """The extents that count and have other flags than `ignored`, with their flags."""
    found = []
    for extent in range(len(shard.owners)):
        if flags.get(extent) & ~ignored and shard.is_live(extent):
            found.append((extent, flags.get(extent)))
    return found


class LineFinder:
    def __init__(self, view: int, number: int, shard: Shard, bits: bytes) -> None:
        """`bits` has one for each passage."""
        shard.segment.load()
        if 8 * len(bits) < shard.segment.passages:
            raise IndexError(len(bits))
        self.view = view
        self.number = number
        self.shard = shard
        self.bits = bits
        self.lines = shard.segment.column("line")
        self.sizes = shard.segment.column("extent text bytes")
        self.flags = shard.segment.column("extent flags")

    def holds(self, passage: int) -> bool:
        return self.bits[passage >> 3] >> (passage & 7) & 1 != 0

    def _next(self, passage: int, end: int) -> int:
        """The first candidate from `passage` on, or `end`."""
        while passage < end and not self.holds(passage):
            passage = passage + 1 if self.bits[passage >> 3] else (passage | 7) + 1
        return min(passage, end)

    def extents(self, allowed: Buffer) -> list[tuple[int, int, int, int]]:
        """File, start, shard and extent, for each extent of an allowed file that has a candidate."""
        shard = self.shard
        segment = shard.segment
        found = []
        passage = self._next(0, segment.passages)
        while passage < segment.passages:
            extent = segment.extents.get(passage)
            file = shard.owner_of(passage)
            if file >= 0 and allowed[file]:
                found.append((file, segment.starts.get(extent), self.number, extent))
            passage = self._next(max(segment.end_of(extent), passage + 1), segment.passages)
        return found

    def stretches(self, extent: int) -> list[tuple[int, int, int]]:
        """The first passage, start and end of each stretch of the extent's text that is to be read."""
        segment = self.shard.segment
        last = min(segment.end_of(extent), segment.passages)
        found = []
        passage = self._next(segment.firsts.get(extent), last)
        while passage < last:
            first = passage
            while True:
                end = segment.offsets.get(passage + 1) if passage + 1 < last else self.sizes.get(extent)
                passage = self._next(passage + 1, last)
                if passage == last or segment.offsets.get(passage) - end > WIDEST_GAP:
                    break
            found.append((first, segment.offsets.get(first), end))
        return found

    def add_to(self, batch: Stretches, extent: int, file: int, job: int) -> bool:
        """Adds the extent's stretches. False if they cannot be read straight from the file."""
        if self.flags.get(extent) & (RECODED | COPIED):
            return False
        start = self.shard.segment.starts.get(extent)
        for passage, first, end in self.stretches(extent):
            batch.add(file, start + first, end - first, passage, job)
        return True

    def place(
        self,
        data: bytes,
        size: int,
        spans: Iterable[tuple[int, int]],
        passage: int,
        start: int,
        offset: int,
        first_line: int,
        file: int,
        judge: Judge | None,
        rows: list[Row],
    ) -> int:
        """Adds a row for each of the lines `spans` of data[:size], none of which is before `passage`. Byte 0 of `data`
        counts as byte `start` of the extent's text and `offset` of the file. The extent starts at `first_line`."""
        text = data
        segment = self.shard.segment
        last = min(segment.end_of(segment.extents.get(passage)), segment.passages)
        judged = -1
        key: tuple[int, int] | None = None
        counted = line = 0
        for begin, end in spans:
            if not 0 <= begin <= end <= size <= len(data):
                raise IndexError(begin)
            while passage + 1 < last and segment.offsets.get(passage + 1) <= start + begin:
                passage += 1
            if passage != judged:
                judged = passage
                key = None
                if self.holds(passage):
                    key = (0, 0) if judge is None else judge(self.view, self.number, passage)
                counted = max(segment.offsets.get(passage) - start, 0)
                line = first_line + self.lines.get(passage)
            if key is None:
                continue
            while counted < begin:
                line += text[counted] == 10
                counted += 1
            while begin < end and text[begin] == 0:  # the hole that truncating a log leaves
                begin += 1
            raw = data[begin : min(end + 1, size)]
            rows.append((key[0], key[1], file, line, offset + begin, raw, self.view, self.number, passage))
        return 0
