"""Writes the blocked lists that postings.py reads."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.golomb import RunWriter
from bm25cli.kernels.packing import SLACK_BYTES, Output, Pages
from bm25cli.kernels.postings import COUNT_MASK, FIELD_SHIFT, SKIP_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer


class ListWriter:
    def __init__(self, output: Output, lengths: Buffer) -> None:
        self.output = output
        self.lengths = lengths
        self.body = Output()
        self.runs = RunWriter(self.body)
        self.numbers = zeros("q", 128)

    def write(self, postings: Buffer, count: int) -> int:
        """Appends a list, and returns its size. Each posting is a passage above a 32-bit value."""
        before = self.output.size
        self.output.reserve(SKIP_BYTES * ((count + 127) >> 7))
        for start in range(0, count, 128):
            self._write_block(postings, start, min(128, count - start))
        self.output.put_output(self.body)
        self.body.size = 0
        return self.output.size - before

    def _write_block(self, postings: Buffer, start: int, count: int) -> int:
        numbers = system.longs_of(self.numbers)
        numbers[0] = (postings[start] >> 32) - ((postings[start - 1] >> 32) + 1 if start else 0)
        for index in range(1, count):
            numbers[index] = (postings[start + index] >> 32) - (postings[start + index - 1] >> 32) - 1
        self.runs.put_run(numbers, count)
        highest = fields = 0
        densest_count = 1
        densest_length = 256
        for index in range(count):
            occurrences = postings[start + index] & COUNT_MASK
            length = self.lengths[postings[start + index] >> 32]
            if length * densest_count < densest_length * occurrences:
                densest_count = occurrences
                densest_length = length
            highest = max(highest, occurrences)
            fields |= postings[start + index] >> FIELD_SHIFT & 0xFFF
            numbers[index] = occurrences - 1
        self.runs.put_run(numbers, count)
        if fields:
            for index in range(count):
                numbers[index] = postings[start + index] >> FIELD_SHIFT & 0xFFF
            self.runs.put_run(numbers, count)
        self.runs.end()
        sixteenths = 16 * densest_length // densest_count
        self.output.put(postings[start + count - 1] >> 32 | self.body.size << 28, 7)
        self.output.put(min(highest, 255) | fields << 8 | min(sixteenths, 0xFFF) << 20, 4)
        return 0


def list_of(values: Buffer) -> Pages:
    """An in-memory list of the passages whose item in `values` is not 0: its length in four bytes, then the list.

    It knows no lengths, so a block's bound rests on its highest count alone.
    """
    postings = zeros("q", len(values) + 1)
    count = 0
    for passage in range(len(values)):
        postings[count] = passage << 32 | values[passage]
        count += values[passage] != 0
    output = Output()
    output.put(count, 4)
    ListWriter(output, zeros("I", len(values))).write(system.longs_of(postings), count)
    output.reserve(SLACK_BYTES)
    return Pages(memoryview(output.data), output.size, None, "a joined list")
