"""The words in each passage of a segment. All are packed at one width, since ranking reads one for each posting."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.packing import Output, Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer


def pack_lengths(lengths: Buffer, count: int) -> Buffer:
    """A byte for the width, then the bits."""
    numbers = zeros("Q", count)
    spread = 0
    for row in range(count):
        numbers[row] = lengths[row]
        spread |= lengths[row]
    output = Output()
    output.reserve(4 * count + 1)
    output.put(system.bit_length(spread), 1)
    output.put_bits(numbers, count, system.bit_length(spread))
    return output.view()


class Lengths:
    def __init__(self, pages: Pages, start: int, count: int) -> None:
        self.pages = pages
        pages.need(start, 1)
        self.first_bit = 8 * (start + 1)
        self.count = count
        self.width = self.pages.number(start, 1)
        if self.width > 32:
            pages.fail()
        self.mask = 1
        self.mask = (self.mask << self.width) - 1

    def _need(self, first: int, last: int) -> int:
        if not 0 <= first <= last < self.count:
            self.pages.fail()
        start = (self.first_bit + first * self.width) >> 3
        return self.pages.need(start, ((self.first_bit + (last + 1) * self.width + 7) >> 3) - start)

    def _at(self, row: int) -> int:
        bit = self.first_bit + row * self.width
        return system.load64(self.pages.data, bit >> 3) >> (bit & 7) & self.mask

    def get(self, row: int) -> int:
        self._need(row, row)
        return self._at(row)

    def gather(self, rows: Buffer, count: int, into: Buffer) -> int:
        """Those of `count` rising `rows`."""
        self._need(rows[0], rows[count - 1])
        for index in range(count):
            into[index] = self._at(rows[index]) & 0x7FFFFFFF
        return 0

    def total(self, first: int, end: int) -> int:
        total = 0
        if first < end:
            self._need(first, end - 1)
        for row in range(first, end):
            total += self._at(row)
        return total
