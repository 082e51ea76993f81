"""Bytes in and out: a growing output, checksummed pages, and columns of bit-packed numbers."""

from __future__ import annotations

from zlib import crc32

from bm25cli.errors import DamagedIndexError
from bm25cli.kernels import system
from bm25cli.kernels.buffers import grown, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from bm25cli.kernels.buffers import Buffer

PAGE_BYTES = 4096
# Numbers are read eight bytes at a time, and a varint of up to ten before its end is checked.
SLACK_BYTES = 16
_HEADER_BYTES = 14  # of a column's block


class Output:
    """`reserve` room first; the `put` methods do not check."""

    def __init__(self) -> None:
        self.data = zeros("B", 256)
        self.size = 0

    def reserve(self, count: int) -> int:
        return self._grow(count) if self.size + count + SLACK_BYTES > len(self.data) else 0

    def _grow(self, count: int) -> int:
        self.data = grown(self.data[: self.size], "B", 2 * (self.size + count + SLACK_BYTES))
        return 0

    def put(self, number: int, width: int) -> None:
        system.store64(self.data, self.size, number)
        self.size += width

    def put_varint(self, number: int) -> None:
        while number >= 128:
            self.data[self.size] = number & 127 | 128
            self.size += 1
            number >>= 7
        self.data[self.size] = number
        self.size += 1

    def put_bits(self, numbers: Buffer, count: int, width: int) -> None:
        """The low `width` bits of each number, at most 56."""
        mask = 1
        mask = (mask << width) - 1
        data = system.bytes_of(self.data)
        source = system.words_of(numbers)
        at = self.size
        pending = 0
        bits = 0
        for index in range(count if width else 0):
            pending |= (source[index] & mask) << bits
            bits += width
            system.write64(data, at, pending)
            at += bits >> 3
            pending >>= bits & 56
            bits &= 7
        if bits:
            self.data[at] = pending
            at += 1
        self.size = at

    def put_output(self, other: Output) -> int:
        self.reserve(other.size)
        for at in range(0, other.size, 8):
            system.store64(self.data, self.size + at, system.load64(other.data, at))
        self.size += other.size
        return 0

    def view(self) -> Buffer:
        return memoryview(self.data)[: self.size]


class Pages:
    """A file's bytes. `need` must pass before any of them is read: it checks the bounds, and each page's CRC once."""

    def __init__(self, data: Buffer, size: int, checksums: Buffer | None, name: str) -> None:
        """`data` goes on for SLACK_BYTES after `size`. What was made in memory has no checksums."""
        if size + SLACK_BYTES > len(data):
            raise DamagedIndexError(f"{name} is cut short")
        self.data = data
        self.view = data
        self.size = size
        self.name = name
        self.checksums = checksums
        self.checked = zeros("B", size // PAGE_BYTES + 1)

    def need(self, start: int, count: int) -> int:
        if start < 0 or count < 0 or count > self.size or start > self.size - count:
            self.fail()
        for page in range(start >> 12, (start + count + 4095) >> 12):
            if not self.checked[page]:
                self._check(page)
        return 0

    def _check(self, page: int) -> int:
        if self.checksums is not None:
            start = page * PAGE_BYTES
            if crc32(self.view[start : min(start + PAGE_BYTES, self.size)]) != self.checksums[page]:
                raise DamagedIndexError(f"{self.name} fails its checksum at byte {start}")
        self.checked[page] = 1
        return 0

    def fail(self) -> int:
        raise DamagedIndexError(f"{self.name} holds impossible data")

    def number(self, at: int, width: int) -> int:
        """An unsigned number of 1 to 7 bytes."""
        mask = 1
        return system.load64(self.data, at) & ((mask << 8 * width) - 1)

    def varint(self, at: int) -> int:
        """A number of up to 35 bits. `after` is where it ends."""
        number = 0
        for shift in range(0, 35, 7):
            byte = self.data[at]
            at += 1
            number |= (byte & 127) << shift
            if byte < 128:
                break
        self.after = at
        return number


class ColumnWriter:
    """Numbers below 2**55, in blocks of 128. Each stores a straight line, and its numbers' heights above that."""

    def __init__(self) -> None:
        self.headers = Output()
        self.bits = Output()
        self.block = zeros("Q", 128)
        self.is_all_zero = True
        self.count = 0

    def add(self, number: int) -> int:
        self.block[self.count & 127] = number
        self.count += 1
        if self.count & 127 == 0:
            self._write_block(128)
        return 0

    def extend(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.add(number)

    def _write_block(self, count: int) -> None:
        slope = 0
        if self.block[0] < self.block[count - 1] < self.block[0] + (count - 1 << 16):
            slope = (self.block[count - 1] - self.block[0]) // (count - 1)
        least = self.block[0] + 127 * slope
        for index in range(count):
            self.block[index] += (127 - index) * slope
            least = min(least, self.block[index])
        spread = 0
        for index in range(count):
            self.block[index] -= least
            spread |= self.block[index]
        self.is_all_zero &= least | spread == 0
        width = system.bit_length(spread)
        self.headers.reserve(_HEADER_BYTES)
        self.headers.put(least, 7)
        self.headers.put(width, 1)
        self.headers.put(self.bits.size, 4)
        self.headers.put(slope, 2)
        self.bits.reserve(16 * width)
        self.bits.put_bits(self.block, count, width)

    def finish(self) -> Buffer:
        if self.count & 127:
            self._write_block(self.count & 127)
        self.headers.put_output(self.bits)
        if self.is_all_zero:
            self.headers.size = 0
        return self.headers.view()


class Column:
    def __init__(self, pages: Pages, start: int, size: int, count: int) -> None:
        """A column of zeros has no bytes."""
        self.pages = pages
        self.start = start
        self.is_all_zero = size == 0
        self.count = count
        self.block = 1 << 30  # none

    def get(self, index: int) -> int:
        if index >> 7 != self.block or index >= self.count:
            self._enter(index)
        bit = (index & 127) * self.width
        height = system.load64(self.pages.data, self.bits + (bit >> 3)) >> (bit & 7) & self.mask
        return max(self.least - (~index & 127) * self.slope + height, 0)

    def _enter(self, index: int) -> int:
        pages = self.pages
        if not 0 <= index < self.count:
            pages.fail()
        block = index >> 7
        if self.is_all_zero:
            self.least = self.slope = self.width = self.bits = self.mask = 0
            self.block = block
            return 0
        header = self.start + _HEADER_BYTES * block
        self.block = 1 << 30  # none
        pages.need(header, _HEADER_BYTES)
        self.least = pages.number(header, 7)
        self.width = pages.number(header + 7, 1)
        self.slope = pages.number(header + 12, 2)
        if self.width > 56:
            pages.fail()
        self.mask = 1
        self.mask = (self.mask << self.width) - 1
        self.bits = header
        if self.width:
            self.bits = self.start + _HEADER_BYTES * ((self.count + 127) >> 7) + pages.number(header + 8, 4)
            pages.need(self.bits, (min(128, self.count - 128 * block) * self.width + 7) >> 3)
        self.block = block
        return 0

    def total(self, first: int, end: int) -> int:
        total = 0
        for index in range(first, end):
            total += self.get(index)
        return total
