"""Writes the lists that postings.py reads."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.packing import Output, Pages
from bm25cli.kernels.postings import (
    BLOCKED_FROM,
    BLOCKED_LIST,
    COUNT_MASK,
    DEFINED_ONCE,
    HAS_PATCHES,
    ONLY_DEFINED,
    ONLY_USED,
    SHORT_LIST,
    SKIP_BYTES,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer


class ListWriter:
    def __init__(self, output: Output, lengths: Buffer) -> None:
        self.output = output
        self.lengths = lengths
        self.head = Output()
        self.body = Output()
        self.numbers = zeros("Q", 128)
        self.widths = zeros("i", 4 * 34)

    def write(self, postings: Buffer, start: int, end: int) -> int:
        """Appends the list postings[start:end], each item a passage above a 32-bit value."""
        head = self.head
        body = self.body
        head.size = 0
        body.size = 0
        previous = -1
        self.output.reserve(5)
        passage = postings[start] >> 32
        value = postings[start] - (passage << 32)
        if end - start == 1 and (value == 1 or value == DEFINED_ONCE):
            self.output.put_varint(passage << 2 | (ONLY_USED if value == 1 else ONLY_DEFINED))
            return 0
        if end - start < BLOCKED_FROM:
            head.reserve(10 * BLOCKED_FROM)
            for index in range(start, end):
                passage = postings[index] >> 32
                value = postings[index] - (passage << 32)
                common = 0 if value == 1 else 1 if value == 2 else 2 if value == DEFINED_ONCE else 3
                head.put_varint((passage - previous - 1) << 2 | common)
                if common == 3:
                    head.put_varint(value)
                previous = passage
        else:
            head.reserve(5 + SKIP_BYTES * ((end - start + 127) >> 7))
            head.put_varint(end - start)
            while start < end:
                previous = self._write_block(postings, start, min(128, end - start), previous)
                start += 128
        self.output.put_varint((head.size + body.size) << 2 | (BLOCKED_LIST if body.size else SHORT_LIST))
        self.output.put_output(head)
        if body.size:
            self.output.put_output(body)
        return 0

    def _write_block(self, postings: Buffer, start: int, count: int, previous: int) -> int:
        self.body.reserve(3 * 8 * 128)
        for index in range(count):
            passage = postings[start + index] >> 32
            self.numbers[index] = passage - previous - 1
            previous = passage
        self._write_numbers(count)
        highest = 0
        fields = 0
        densest_count = 0
        densest_length = 1
        for index in range(count):
            occurrences = postings[start + index] & COUNT_MASK
            length = self.lengths[postings[start + index] >> 32]
            if length * densest_count < densest_length * occurrences:
                densest_count = occurrences
                densest_length = length
            highest = max(highest, occurrences)
            self.numbers[index] = occurrences - 1
        self._write_numbers(count)
        for index in range(count):
            self.numbers[index] = postings[start + index] >> 20 & 0xFFF
            fields |= self.numbers[index]
        if fields:
            self._write_numbers(count)
        self.head.put(previous, 4)
        self.head.put(self.body.size, 4)
        self.head.put(highest | fields << 20, 4)
        self.head.put(min(16 * densest_length // densest_count, 0xFFFF), 2)
        return previous

    def _write_numbers(self, count: int) -> None:
        """Bit-packs at the width that takes least room; numbers that do not fit follow as patches."""
        spread = 0
        for index in range(count):
            spread |= self.numbers[index]
        widest = system.bit_length(spread)
        best = widest
        patches = 0
        if widest:
            # Four tallies for each width, so that neighbours of one width do not wait for each other.
            for width in range(4 * widest + 4):
                self.widths[width] = 0
            for index in range(count):
                self.widths[4 * system.bit_length(self.numbers[index]) + (index & 3)] += 1
            wider = 0
            for width in range(widest - 1, -1, -1):
                for index in range(4 * width + 4, 4 * width + 8):
                    wider += self.widths[index]
                if count * width + (8 + widest - width) * wider + 8 < count * best + (8 + widest - best) * patches:
                    best = width
                    patches = wider
        body = self.body
        body.put(best | (HAS_PATCHES if patches else 0), 1)
        if patches:
            body.put(patches | (widest - best) << 8, 2)
        body.put_bits(self.numbers, count, best)
        patches = 0
        for index in range(count if best < widest else 0):
            high = self.numbers[index] >> best
            body.data[body.size] = index
            self.numbers[patches] = high
            patches += high != 0
            body.size += high != 0
        body.put_bits(self.numbers, patches, widest - best)


def list_of(values: Buffer, lengths: Buffer) -> Pages:
    """An in-memory list, at byte 0, of the passages whose item in `values` is not 0."""
    postings = zeros("Q", len(values))
    count = 0
    for passage in range(len(values)):
        if values[passage]:
            postings[count] = passage << 32 | values[passage]
            count += 1
    output = Output()
    ListWriter(output, lengths).write(system.words_of(postings), 0, count)
    output.reserve(5)
    return Pages(memoryview(output.data), output.size + 5, None, "a joined list")
