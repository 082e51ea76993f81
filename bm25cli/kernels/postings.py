"""Reads the lists of passages that hold each term, and the dictionary that finds them.

docs/format.md has the layout.
A posting's *value* is 32 bits: the term's count in the low 20, then 3 bits for its count in each field.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.packing import Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

COUNT_MASK = 0xFFFFF
BLOCKED_FROM = 32
SKIP_BYTES = 14
HAS_PATCHES = 128
_MOST_PICKS = 6  # values that are taken from a block one at a time, before all are unpacked
DEFINED_ONCE = 1 | 1 << 20

# The low two bits of a list's head. The rest is the one passage of the first two kinds, and the size of the others.
ONLY_USED = 0
ONLY_DEFINED = 1
SHORT_LIST = 2
BLOCKED_LIST = 3


def add_values(first: int, second: int) -> int:
    """Each count stops at its largest value instead of wrapping around."""
    total = min((first & COUNT_MASK) + (second & COUNT_MASK), COUNT_MASK)
    if (first | second) > COUNT_MASK:
        for shift in range(20, 32, 3):
            total |= min((first >> shift & 7) + (second >> shift & 7), 7) << shift
    return total


def key_bytes(bucket_bits: int) -> int:
    return (48 - bucket_bits + 7) >> 3


def _packed_number(data: Buffer, at: int, index: int, width: int) -> int:
    one = 1
    return system.read64(data, at + (index * width >> 3)) >> (index * width & 7) & ((one << width) - 1)


class Dictionary:
    def __init__(self, pages: Pages, buckets: int, bucket_bits: int, entries: int) -> None:
        if not 0 <= bucket_bits <= 30:
            pages.fail()
        self.pages = pages
        self.buckets = buckets
        self.bucket_bits = bucket_bits
        self.entries = entries

    def locate(self, term: int) -> int:
        """Where the term's list is, or -1."""
        pages = self.pages
        bucket = term >> (48 - self.bucket_bits)
        key = term - (bucket << (48 - self.bucket_bits))
        width = key_bytes(self.bucket_bits)
        pages.need(self.buckets + 4 * bucket, 8)
        at = self.entries + pages.number(self.buckets + 4 * bucket, 4)
        end = self.entries + pages.number(self.buckets + 4 * bucket + 4, 4)
        while at < end:
            pages.need(at, width + 5)
            found = pages.number(at, width)
            if found >= key:
                return at + width if found == key else -1
            head = pages.varint(at + width)
            at = pages.after + (head >> 2 if head & SHORT_LIST else 0)
        return -1


class Cursor:
    """Reads one list, in any order. One block at a time is decoded into `passages` and `values`."""

    def __init__(self) -> None:
        self.passages = zeros("q", 128)
        self.values = zeros("q", 128)
        self.numbers = zeros("q", 128)
        self.close()

    def close(self) -> None:
        """Makes it the cursor of an empty list."""
        self.count = 0
        self.blocks = 0
        self.block = -1
        self.size = 0
        self.index = 0

    def open(self, pages: Pages, at: int, limit: int) -> int:
        """`at` is from `Dictionary.locate`, and `limit` the number of passages. Returns the list's length."""
        self.pages = pages
        self.limit = limit
        self.close()
        if at < 0:
            return 0
        pages.need(at, 5)
        head = pages.varint(at)
        at = pages.after
        self.is_blocked = head & 3 == BLOCKED_LIST
        if self.is_blocked:
            pages.need(at, 5)
            count = pages.varint(at)
            self.skips = pages.after
            pages.need(self.skips, SKIP_BYTES * ((count + 127) >> 7))
            self.count = count
        elif head & 3 == SHORT_LIST:
            pages.need(at, head >> 2)
            self._hold(self._read_short(at, at + (head >> 2)))
        else:
            self.passages[0] = head >> 2
            self.values[0] = 1 if head & 3 == ONLY_USED else DEFINED_ONCE
            self._hold(1)
        self.blocks = (self.count + 127) >> 7
        return self.count

    def _read_short(self, at: int, end: int) -> int:
        pages = self.pages
        passage = -1
        count = 0
        while at < end:
            code = pages.varint(at)
            passage += (code >> 2) + 1
            code &= 3
            if count == BLOCKED_FROM:
                pages.fail()
            self.passages[count] = passage
            self.values[count] = code + 1 if code < 2 else DEFINED_ONCE if code == 2 else pages.varint(pages.after)
            at = pages.after
            count += 1
        return count

    def _hold(self, count: int) -> int:
        """Takes the first `count` of `passages` and `values` as the whole list."""
        if count and self.passages[count - 1] >= self.limit:
            self.pages.fail()
        self.count = count
        self.size = count
        self.block = 0
        self.floor = -1
        self.has_values = True
        self.picks = 0
        return 0

    def last_of(self, block: int) -> int:
        if not self.is_blocked:
            return self.passages[self.count - 1]
        return self.pages.number(self.skips + SKIP_BYTES * block, 4)

    def highest_of(self, block: int) -> int:
        """A value with no count lower than any in the block."""
        return self.pages.number(self.skips + SKIP_BYTES * block + 8, 4)

    def spacing_of(self, block: int) -> float:
        """No passage in the block has fewer words for each occurrence of the term."""
        return self.pages.number(self.skips + SKIP_BYTES * block + 12, 2) / 16.0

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
        pages = self.pages
        self.block = -1
        self.size = 0
        size = min(128, self.count - 128 * block)
        body = self.skips + SKIP_BYTES * self.blocks
        start = body + (pages.number(self.skips + SKIP_BYTES * block - 10, 4) if block else 0)
        self.end = body + pages.number(self.skips + SKIP_BYTES * block + 4, 4)
        pages.need(start, self.end - start)
        self.values_at = self._read_numbers(start, size)
        self.floor = self.last_of(block - 1) if block else -1
        passage = self.floor
        for index in range(size):
            passage += self.numbers[index] + 1
            self.passages[index] = passage
        if passage != self.last_of(block) or passage >= self.limit:
            pages.fail()
        self.block = block
        self.size = size
        self.has_values = False
        self.picks = 0
        return size

    def read_values(self) -> int:
        if self.has_values:
            return 0
        size = self.size
        at = self._read_numbers(self.values_at, size)
        for index in range(size):
            self.values[index] = self.numbers[index] + 1
        if self.highest_of(self.block) > COUNT_MASK:
            self._read_numbers(at, size)
            for index in range(size):
                self.values[index] |= (self.numbers[index] & 0xFFF) << 20
        self.has_values = True
        return 0

    def _locate_numbers(self, at: int, count: int) -> int:
        """Reads the head of a run of numbers, and returns where the run ends."""
        data = system.read_only(self.pages.data)
        is_patched = data[at] >= HAS_PATCHES
        self.width = data[at] & 127
        self.patches = data[at + 1] * is_patched
        self.patch_width = data[at + 2] * is_patched
        self.lows_at = at + 1 + 2 * is_patched
        self.indexes_at = self.lows_at + ((count * self.width + 7) >> 3)
        after = self.indexes_at + self.patches + ((self.patches * self.patch_width + 7) >> 3)
        if self.width + self.patch_width > 32 or after > self.end:
            self.pages.fail()
        return after

    def _read_numbers(self, at: int, count: int) -> int:
        after = self._locate_numbers(at, count)
        data = system.read_only(self.pages.data)
        numbers = system.longs_of(self.numbers)
        width = self.width
        at = self.lows_at
        if width <= 8:
            mask = (1 << width) - 1
            for index in range(0, count, 8):
                word = system.read64(data, at + (index >> 3) * width)
                for step in range(8):
                    numbers[index + step] = word & mask
                    word >>= width
        else:
            for index in range(count):
                numbers[index] = _packed_number(data, at, index, width)
        at = self.indexes_at
        patches = self.patches
        patch_width = self.patch_width
        for index in range(patches):
            numbers[data[at + index] & 127] |= _packed_number(data, at + patches, index, patch_width) << width
        return after

    def value(self) -> int:
        """That of the posting that `rank` stopped at."""
        self.picks += 1
        if self.has_values or self.picks > _MOST_PICKS or self.highest_of(self.block) > COUNT_MASK:
            self.read_values()
            return self.values[self.index]
        self._locate_numbers(self.values_at, self.size)
        data = system.read_only(self.pages.data)
        number = _packed_number(data, self.lows_at, self.index, self.width)
        for patch in range(self.patches):
            if data[self.indexes_at + patch] == self.index:
                number |= _packed_number(data, self.indexes_at + self.patches, patch, self.patch_width) << self.width
        return number + 1

    def rank(self, passage: int) -> int:
        """How many postings come before `passage`. Leaves the cursor on the next one, if there is one."""
        block = self.block_for(passage)
        if block == self.blocks:
            return self.count
        if block != self.block:
            self.enter(block)
        passages = system.longs_of(self.passages)
        index = 0
        left = self.size
        while left > 1:
            half = left >> 1
            index += half * (passages[index + half - 1] < passage)
            left -= half
        self.index = index
        return 128 * block + index

    def find(self, passage: int) -> int:
        """The passage's value, or 0."""
        if self.rank(passage) == self.count or self.passages[self.index] != passage:
            return 0
        return self.value()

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
