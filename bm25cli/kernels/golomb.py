"""Runs of small numbers as bits, in an exponential Golomb code. docs/format.md has the layout.

The lengths of a run's numbers come first and their digits after, so neither reading loop has a branch for each number.
"""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.bits import BIT_TABLES, COUNTS_AT, EIGHTS, MASKS_AT, ONES_AT
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.packing import Output, Pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

# A run's first four bits are its order, or one of these.
_SPARSE = 14
_ALL_ZERO = 15
_WIDEST = 49
_BELOW_128 = 0x7878787878787878


class RunWriter:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.digits = Output()
        self.pending = 0
        self.bits = 0
        self.places = zeros("q", 128)

    def put(self, number: int, width: int) -> int:
        output = self.output
        output.reserve(8)
        self.pending |= number << self.bits
        self.bits += width
        output.put(self.pending, self.bits >> 3)
        self.pending >>= self.bits & 56
        self.bits &= 7
        return 0

    def end(self) -> int:
        """Fills the last byte."""
        return self.put(0, (8 - self.bits) & 7)

    def put_code(self, number: int, order: int) -> int:
        """A run of one number, below 2**24."""
        number += 1 << order
        width = system.highest_bit(number)
        return self.put((2 * (number - (1 << width)) + 1) << (width - order), 2 * width - order + 1)

    def put_codes(self, numbers: Buffer, count: int, order: int) -> int:
        self.output.reserve(7 * count + 8)
        self.digits.reserve(7 * count + 8)
        data = system.bytes_of(self.output.data)
        digits = system.bytes_of(self.digits.data)
        one = 1
        at = self.output.size
        pending = self.pending
        bits = self.bits
        digits_at = digits_pending = digits_bits = 0
        for index in range(count):
            number = numbers[index] + (one << order)
            width = system.highest_bit(number)
            bits += width - order
            pending |= one << bits
            bits += 1
            system.write64(data, at, pending)
            at += bits >> 3
            pending >>= bits & 56
            bits &= 7
            digits_pending |= (number ^ one << width) << digits_bits
            digits_bits += width
            system.write64(digits, digits_at, digits_pending)
            digits_at += digits_bits >> 3
            digits_pending >>= digits_bits & 56
            digits_bits &= 7
        self.output.size = at
        self.pending = pending
        self.bits = bits
        for at in range(0, digits_at, 7):
            width = 8 * min(digits_at - at, 7)
            self.put(system.read64(digits, at) & ((one << width) - 1), width)
        return self.put(digits_pending, digits_bits)

    def put_run(self, numbers: Buffer, count: int) -> int:
        """Chooses the code that suits the numbers, and may overwrite them."""
        others = 0
        for index in range(count):
            others += numbers[index] != 0
        if others == 0:
            return self.put(_ALL_ZERO, 4)
        if 5 * others + 4 >= count:
            return self._put_dense(numbers, count)
        if others >= len(self.places):
            self.places = zeros("q", 2 * others)
        places = system.longs_of(self.places)
        self.put(_SPARSE, 4)
        self.put_code(others - 1, 1)
        others = 0
        for index in range(count):
            places[others] = index
            numbers[others] = numbers[index] - 1
            others += numbers[others] >= 0
        for index in range(others - 1, 0, -1):
            places[index] -= places[index - 1] + 1
        self._put_dense(places, others)
        return self._put_dense(numbers, others)

    def _put_dense(self, numbers: Buffer, count: int) -> int:
        """The best order is a little below the mean length, and every fourth number tells that well enough."""
        length = 0
        for index in range(0, count, 4):
            length += system.highest_bit(2 * numbers[index] + 1)
        samples = (count + 3) >> 2
        order = min(max(4 * length - 3 * samples, 0) // (4 * samples), _SPARSE - 1)
        self.put(order, 4)
        return self.put_codes(numbers, count, order)


def _read_digits(
    data: Buffer, at: int, widths: Buffer, first: int, into: Buffer, count: int, stride: int, bias: int, total: int,
    is_summed: bool,
) -> None:  # fmt: skip
    """`stride` numbers fit in one word. Up to three items after the `count` are overwritten."""
    tables = BIT_TABLES
    start = 0
    while start < count:
        word = system.read64(data, at >> 3) >> (at & 7)
        for step in range(stride):
            width = widths[first + start + step]
            mask = system.read64(tables, MASKS_AT + 8 * width)  # type: ignore[arg-type]
            number = (word & mask) + mask + bias
            if is_summed:
                total += number
                number = total
            into[start + step] = number
            word >>= width
            at += width
        start += stride


class RunReader:
    """A run of more than 128 numbers needs `make_room` first."""

    def __init__(self) -> None:
        self.room = -1
        self.make_room(64)

    def make_room(self, count: int) -> int:
        if count > self.room:
            self.room = 2 * count + 128
            self.ones = zeros("B", 2 * self.room + 88)  # their places; then, from `room` + 72, the numbers' widths
            self.sparse = zeros("q", self.room + 8)
            self.spare = zeros("q", self.room + 4)  # for the caller to read into
        return 0

    def start(self, pages: Pages, start: int, end: int) -> int:
        pages.need(start, end - start)
        self.pages = pages
        self.at = 8 * start
        self.end = 8 * end
        return 0

    def resume(self, pages: Pages, at: int, end: int) -> None:
        """Goes back to an earlier `at` and `end`."""
        self.pages = pages
        self.at = at
        self.end = end

    def skip(self, bits: int) -> int:
        self.at += bits
        return self.pages.fail() if self.at > self.end else 0

    def number(self, width: int) -> int:
        one = 1
        number = system.load64(self.pages.data, self.at >> 3) >> (self.at & 7) & ((one << width) - 1)
        self.skip(width)
        return number

    def code(self, order: int) -> int:
        """A run of one number."""
        extra = system.trailing_zeros(system.load64(self.pages.data, self.at >> 3) >> (self.at & 7) | 1 << 24)
        self.skip(extra + 1)
        return self.number(extra + order) + (((1 << extra) - 1) << order)

    def _read_widths(self, count: int, order: int) -> int:
        """Moves past the whole run, and returns where its digits start."""
        data = system.read_only(self.pages.data)
        ones = system.bytes_of(self.ones)
        at = self.at
        found = offsets = 0
        tables = BIT_TABLES
        ones[0] = 127
        while found < count:
            if at >= self.end:
                self.pages.fail()
            word = system.read64(data, at >> 3) >> (at & 7)
            at += 56
            for _ in range(7):
                system.write64(ones, 1 + found, system.read64(tables, ONES_AT + 8 * (word & 255)) + offsets)  # type: ignore[arg-type]
                found += tables[COUNTS_AT + (word & 255)]
                offsets = (offsets + EIGHTS) & _BELOW_128
                word >>= 8
        first = self.room + 72
        digits = widest = 0
        for index in range(count):
            width = ((ones[index + 1] - ones[index] - 1) & 127) + order
            ones[first + index] = width
            widest = max(widest, width)
            digits += width
        system.write64(ones, first + count, 0)
        self.widest = widest
        if widest > _WIDEST:
            self.pages.fail()
        self.skip(2 * digits + count - count * order)
        return self.at - digits

    def read_codes(self, into: Buffer, count: int, order: int, before: int, is_summed: bool) -> int:
        """Gives each number plus `before`; or if `is_summed`, the running total of `before` and each number plus 1."""
        at = self._read_widths(count, order)
        data = system.read_only(self.pages.data)
        ones = system.bytes_of(self.ones)
        first = self.room + 72
        bias = 1
        bias = 1 + (1 if is_summed else before) - (bias << order)
        if self.widest <= 14:
            _read_digits(data, at, ones, first, into, count, 4, bias, before, is_summed)
        else:
            _read_digits(data, at, ones, first, into, count, 1, bias, before, is_summed)
        return 0

    def read_run(self, into: Buffer, count: int, before: int, is_summed: bool) -> int:
        """As `read_codes`."""
        order = self.number(4)
        if order < _SPARSE:
            return self.read_codes(into, count, order, before, is_summed)
        for index in range(count):
            into[index] = 0 if is_summed else before
        if order == _SPARSE:
            self._add_sparse(into, count, 0)
        for index in range(count if is_summed else 0):
            before += into[index] + 1
            into[index] = before
        return 0

    def add_run(self, into: Buffer, count: int, shift: int) -> int:
        """Adds each number, moved up by `shift` bits, to what is there."""
        order = self.number(4)
        if order < _SPARSE:
            numbers = system.longs_of(self.sparse)
            self.read_codes(numbers, count, order, 0, False)
            for index in range(count):
                into[index] += (numbers[index] & 0xFFF) << shift
        return self._add_sparse(into, count, shift) if order == _SPARSE else 0

    def _add_sparse(self, into: Buffer, count: int, shift: int) -> int:
        numbers = system.longs_of(self.sparse)
        others = self.code(1) + 1
        if 2 * others > count:
            self.pages.fail()
        self.read_codes(numbers, others, self.number(4), -1, True)
        if numbers[others - 1] >= count:
            self.pages.fail()
        for index in range(others):
            numbers[others + 4 + index] = numbers[index]
        self.read_codes(numbers, others, self.number(4), 1, False)
        for index in range(others):
            into[numbers[others + 4 + index]] += (numbers[index] & 0x7FFFFFFF) << shift
        return 0
