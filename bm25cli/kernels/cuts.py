"""Where a text's passages start and which stretches of it belong to a field."""

from __future__ import annotations

from bm25cli.kernels.buffers import grown, zeros

# What a span holds. A time stamp's words are left out of the index; the others count in the body and in their field.
STAMP = 0
DEFINITION = 1
HEADING = 2
TITLE = 3
TAG = 4

# A longer line is cut into several passages.
MAX_PASSAGE_BYTES = 1 << 20
SEARCH_BYTES = 2048  # an outline looks for line ends in this many at a time


class Cuts:
    """Passages tile the text: each ends where the next starts. Spans come in order and do not overlap."""

    def __init__(self) -> None:
        self.passages = zeros("q", 4 * 64)  # start, line, stamp, marks
        self.spans = zeros("q", 3 * 64)  # start, end, field
        # An outline's working space. A line's weight is the bytes before it, less carriage returns and marks.
        self.flags = zeros("B", SEARCH_BYTES + 32)
        self.scratch = zeros("B", 272)
        self.ends = zeros("i", SEARCH_BYTES + 16)
        self.line_starts = zeros("q", 128)
        self.line_weights = zeros("q", 128)
        self.line_worths = zeros("q", 128)
        self.clear()

    def clear(self) -> None:
        self.count = 0
        self.span_count = 0
        self.line_ends = 0
        self.splits_a_line = False

    def add_passage(self, start: int, line: int, stamp: int, marks: int) -> None:
        """`line` counts the line ends before `start`. `stamp` and `marks` are 0 outside logs."""
        at = 4 * self.count
        if at == len(self.passages):
            self.passages = grown(self.passages, "q", 2 * at)
        self.passages[at] = start
        self.passages[at + 1] = line
        self.passages[at + 2] = stamp
        self.passages[at + 3] = marks
        self.count += 1

    def add_span(self, start: int, end: int, field: int) -> None:
        at = 3 * self.span_count
        if at == len(self.spans):
            self.spans = grown(self.spans, "q", 2 * at)
        self.spans[at] = start
        self.spans[at + 1] = end
        self.spans[at + 2] = field
        self.span_count += 1

    def split_long_line(self, text: bytes, start: int, end: int, line: int, stamp: int, marks: int) -> None:
        """Adds passages inside the line text[start:end], whose first one is already added, between words if it can."""
        while end - start > MAX_PASSAGE_BYTES:
            start = word_break(text, start + MAX_PASSAGE_BYTES)
            self.add_passage(start, line, stamp, marks)
            self.splits_a_line = True


def word_break(text: bytes, limit: int) -> int:
    """The place to cut at or shortly before `limit`: after a blank, else after punctuation, else between characters."""
    low = max(limit - 4096, 0)
    for separator in (b" ", b",", b";", b'"', "。".encode()):
        found = text.rfind(separator, low, limit)
        if found >= 0:
            return found + len(separator)
    while limit > low and text[limit] & 0xC0 == 0x80:
        limit -= 1
    return limit
