"""Reads the lists of passages that hold each term. docs/format.md has the layout.

A posting's *value* is 32 bits: the term's count in the low 20, then 3 bits for its count in each field.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.golomb import RunReader
from bm25cli.kernels.packing import Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

COUNT_MASK = 0xFFFFF
FIELD_SHIFT = 20
BLOCKED_FROM = 32
SKIP_BYTES = 11
NO_PASSAGE = 1 << 30  # after every other

# How much of the current block's values is decoded.
_NO_VALUES = 0
_COUNTS_ONLY = 1
_ALL_VALUES = 2


def add_values(first: int, second: int) -> int:
    """Each count stops at its largest value instead of wrapping around."""
    total = min((first & COUNT_MASK) + (second & COUNT_MASK), COUNT_MASK)
    if (first | second) > COUNT_MASK:
        for shift in range(20, 32, 3):
            total |= min((first >> shift & 7) + (second >> shift & 7), 7) << shift
    return total


class Cursor:
    """Reads one list, in any order. One block at a time is decoded into `passages` and `values`."""

    def __init__(self, runs: RunReader | None = None) -> None:
        """Cursors that are used by turns can share `runs`."""
        self.passages = zeros("q", 128)
        self.values = zeros("q", 128)
        self.runs = RunReader() if runs is None else runs
        self.close()

    def close(self) -> None:
        """Makes it the cursor of an empty list."""
        self.count = 0
        self.blocks = 0
        self.block = -1
        self.size = 0
        self.index = 0

    def open(self, pages: Pages, at: int, count: int, limit: int) -> int:
        """Of a blocked list of `count` postings. `limit` is the number of passages."""
        self.close()
        pages.need(at, SKIP_BYTES * ((count + 127) >> 7))
        self.pages = pages
        self.limit = limit
        self.skips = at
        self.is_blocked = True
        self.count = count
        self.blocks = (count + 127) >> 7
        for ahead in range(0, min(SKIP_BYTES * self.blocks + 64, 512), 64):
            system.prefetch_byte(pages.data, at + ahead)
        return count

    def hold(self, count: int) -> int:
        """Takes the first `count` of `passages` and `values` as the whole list."""
        self.is_blocked = False
        self.count = self.size = count
        self.blocks = 1
        self.block = 0
        self.floor = -1
        self.decoded = _ALL_VALUES
        self._pad(count)
        return count

    def _pad(self, size: int) -> None:
        """So that every search in a block takes the same steps."""
        passages = system.longs_of(self.passages)
        for index in range(size, 128):
            passages[index] = NO_PASSAGE

    def last_of(self, block: int) -> int:
        if not self.is_blocked:
            return self.passages[self.count - 1]
        return self.pages.number(self.skips + SKIP_BYTES * block, 4) & 0xFFFFFFF

    def _end_of(self, block: int) -> int:
        size = self.pages.number(self.skips + SKIP_BYTES * block, 7) >> 28 if block >= 0 else 0
        return self.skips + SKIP_BYTES * self.blocks + size

    def highest_of(self, block: int) -> int:
        """A value with no count lower than any in the block."""
        counts = self.pages.number(self.skips + SKIP_BYTES * block + 7, 3)
        return (COUNT_MASK if counts & 255 == 255 else counts & 255) | (counts >> 8 & 0xFFF) << FIELD_SHIFT

    def spacing_of(self, block: int) -> float:
        """No passage in the block has fewer words for each occurrence of the term."""
        return (self.pages.number(self.skips + SKIP_BYTES * block + 9, 2) >> 4) / 16.0

    def block_for(self, passage: int) -> int:
        """The first block that ends at or after `passage`; `blocks` if none does."""
        if self.size and self.floor < passage <= self.passages[self.size - 1]:
            return self.block
        low = 0
        high = self.blocks
        # Most moves are to a block shortly before this one.
        if self.block > 4 and passage <= self.floor and self.last_of(self.block - 5) < passage:
            low = self.block - 4
            high = self.block - 1
        while low < high:
            middle = (low + high) >> 1
            if self.last_of(middle) < passage:
                low = middle + 1
            else:
                high = middle
        return low

    def enter(self, block: int) -> int:
        """Decodes a block's passages and returns how many there are."""
        if block == self.block:
            return self.size
        self.block = -1
        self.size = 0
        size = min(128, self.count - 128 * block)
        self.floor = self.last_of(block - 1) if block else -1
        self.runs.start(self.pages, self._end_of(block - 1), self._end_of(block))
        self.runs.read_run(system.longs_of(self.passages), size, self.floor, True)
        if self.passages[size - 1] != self.last_of(block) or self.passages[size - 1] >= self.limit:
            self.pages.fail()
        self.next_run = self.runs.at
        self.runs_end = self.runs.end
        system.prefetch_byte(self.pages.data, (self.runs_end >> 3) + 64)
        system.prefetch_byte(self.pages.data, (self.runs_end >> 3) + 128)
        self._pad(size)
        self.block = block
        self.size = size
        self.decoded = _NO_VALUES
        return size

    def read_counts(self) -> int:
        """After this, the field bits of `values` may be missing."""
        if self.decoded == _NO_VALUES:
            self.runs.resume(self.pages, self.next_run, self.runs_end)
            self.runs.read_run(system.longs_of(self.values), self.size, 1, False)
            self.next_run = self.runs.at
            self.decoded = _COUNTS_ONLY
        return 0

    def read_values(self) -> int:
        self.read_counts()
        if self.decoded == _COUNTS_ONLY and self.highest_of(self.block) > COUNT_MASK:
            self.runs.resume(self.pages, self.next_run, self.runs_end)
            self.runs.add_run(system.longs_of(self.values), self.size, FIELD_SHIFT)
        self.decoded = _ALL_VALUES
        return 0

    def place_of(self, passage: int) -> int:
        """Of the block's first posting at or after `passage`, which must have one."""
        passages = system.longs_of(self.passages)
        index = (passages[63] - passage) >> 63 & 64
        for shift in range(5, -1, -1):
            index += (passages[index + (1 << shift) - 1] - passage) >> 63 & 1 << shift
        return index

    def rank(self, passage: int) -> int:
        """How many postings come before `passage`. Leaves the cursor on the next one, if there is one."""
        block = self.block_for(passage)
        if block == self.blocks:
            return self.count
        self.enter(block)
        self.index = self.place_of(passage)
        return 128 * block + self.index

    def find(self, passage: int) -> int:
        """The passage's value, or 0."""
        if self.rank(passage) == self.count or self.passages[self.index] != passage:
            return 0
        self.read_values()
        return self.values[self.index]

    def total(self, first: int, end: int) -> int:
        """The values of the passages from `first` to before `end`, added up."""
        total = 0
        for block in range(self.block_for(first), self.blocks):
            size = self.enter(block)
            for index in range(size):
                if self.passages[index] >= end:
                    return total
                if self.passages[index] >= first:
                    self.read_values()
                    total = add_values(total, self.values[index])
        return total

    def add_to(self, values: Buffer) -> None:
        """Adds each posting's value to values[passage]."""
        for block in range(self.blocks):
            size = self.enter(block)
            self.read_values()
            for index in range(size):
                values[self.passages[index]] = add_values(values[self.passages[index]], self.values[index])
