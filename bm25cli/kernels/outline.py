"""Reads a text line by line and cuts it into passages. Subclasses say where definitions and sections start."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.bits import list_flagged
from bm25cli.kernels.cuts import MAX_PASSAGE_BYTES, SEARCH_BYTES, Cuts

SHORT_TEXT_LINES = 40
MAX_BYTES = 8192
MAX_LINES = 60
IDEAL_LINES = 34
FEW_LINES = 8
# Long lines, such as unwrapped paragraphs, count as several.
BYTES_PER_LINE_BITS = 7

# The worth of a cut before a line. Each line of distance from the ideal length takes one off.
TEXT_END = 115
SECTION = 100
SUBSECTION = 88
PARAGRAPH = 58
INDENTED_PARAGRAPH = 40

# Cutting trails reading by LOOKAHEAD lines, so that a definition can still claim the comment above it.
LOOKAHEAD = 2 * MAX_LINES + 2
RING_MASK = 127  # the last 128 lines are kept
ANY_INDENT = 1 << 30

_TABS = 0x0909090909090909
_LAST_BYTE = 0x0100000000000000


class Outline:
    """One reading of one text. `data` always ends with a line end, so a scan along a line needs no other bound."""

    def __init__(self, text: bytes, cuts: Cuts) -> None:
        self.size = len(text)
        self.text = text if text.endswith(b"\n") else text + b"\n"
        self.data = self.text
        self.cuts = cuts
        self.starts = system.longs_of(self.cuts.line_starts)
        self.weights = system.longs_of(self.cuts.line_weights)
        self.worths = system.longs_of(self.cuts.line_worths)
        self.line = 0
        self.opened = 0  # the first line of the last passage
        self.after_blank = True
        self.deepest = ANY_INDENT  # lines that are indented further are not read

    def read_line(self, first: int, end: int, indent: int) -> None:
        """Called for each line that is not blank, with its text in data[first:end]."""

    def favour(self, line: int, worth: int) -> None:
        """Makes `line`, at most MAX_LINES back, a good start for a passage that goes on to the present line."""
        self.worths[line & RING_MASK] = max(worth, self.worths[line & RING_MASK])
        for inside in range(line + 1, self.line + 1):
            self.worths[inside & RING_MASK] = 0

    def cut(self) -> None:
        self.cuts.clear()
        if self.size == 0:
            return
        self.cuts.add_passage(0, 0, 0, 0)
        data = self.data
        start = 3 if self.text.startswith(b"\xef\xbb\xbf") else 0
        weight = 0
        line_ends = system.ints_of(self.cuts.ends)
        taken = found = searched = 0
        while start < self.size:
            while taken == found:
                found = self._find_line_ends(searched)
                searched += SEARCH_BYTES
                taken = 0
            line_end = searched - SEARCH_BYTES + line_ends[taken]
            taken += 1
            end = line_end - 1 if line_end > start and data[line_end - 1] == ord("\r") else line_end
            first = start
            indent = 0
            if start + 8 <= self.size:  # leading tabs, with no branch for each
                tabs = system.trailing_zeros(system.read64(data, start) ^ _TABS | _LAST_BYTE) >> 3  # type: ignore[arg-type]
                first += tabs
                indent = 8 * tabs
            while data[first] in b" \t":
                indent += 8 if data[first] == ord("\t") else 1
                first += 1
            worth = INDENTED_PARAGRAPH - (min(indent, 32) >> 1) + (indent == 0) * (PARAGRAPH - INDENTED_PARAGRAPH)
            self._note_line(start, weight, worth * (self.after_blank & (first < end)))
            if indent <= self.deepest and first < end:
                self.read_line(first, end, indent)
            self.after_blank = first == end
            weight += end - start + (line_end < self.size)
            start = line_end + 1
            self.line += 1
            if self.line - self.opened > LOOKAHEAD:
                self._close_passage()
        self._note_line(self.size, weight, TEXT_END)
        self.cuts.line_ends = self.line - (start > self.size)
        if self.line > SHORT_TEXT_LINES or weight > MAX_BYTES:
            while self.opened < self.line:
                self._close_passage()

    def _find_line_ends(self, start: int) -> int:
        """Lists those of the next SEARCH_BYTES, from their start. A search for each would wait for the one before."""
        data = self.data
        flags = system.bytes_of(self.cuts.flags)
        size = min(len(self.text) - start, SEARCH_BYTES)
        for at in range(size):
            flags[at] = data[start + at] == ord("\n")
        for at in range(32):
            flags[size + at] = 0
        scratch = system.bytes_of(self.cuts.scratch)
        return list_flagged(flags, (size + 31) >> 5 << 5, 0, scratch, system.ints_of(self.cuts.ends), 0)

    def _note_line(self, start: int, weight: int, worth: int) -> None:
        slot = self.line & RING_MASK
        self.starts[slot] = start
        self.weights[slot] = weight
        self.worths[slot] = worth

    def _close_passage(self) -> None:
        before = self.weights[self.opened & RING_MASK]
        best = 1  # the score, then six bits for the number of lines: finding it takes no branch
        for line in range(self.opened + 1, min(self.opened + MAX_LINES, self.line) + 1):
            weight = self.weights[line & RING_MASK] - before
            if weight > MAX_BYTES:
                break
            length = max(line - self.opened, weight >> BYTES_PER_LINE_BITS)
            score = self.worths[line & RING_MASK] - max(length - IDEAL_LINES, IDEAL_LINES - length)
            score -= max(FEW_LINES - length, 0) * 10
            best = max(best, (score + MAX_BYTES) * 64 + line - self.opened)
        best = self.opened + (best & 63)
        start = self.starts[self.opened & RING_MASK]
        end = self.starts[best & RING_MASK]
        if end - start > MAX_PASSAGE_BYTES:
            self.cuts.split_long_line(self.text, start, end, self.opened, 0, 0)
        if end < self.size:
            self.cuts.add_passage(end, best, 0, 0)
        self.opened = best


def cut_lines(text: bytes, cuts: Cuts) -> None:
    """Makes each line a passage."""
    cuts.clear()
    data = text
    start = 0
    while start < len(text):
        end = system.find_byte(data, 10, start, len(text))
        cuts.add_passage(start, cuts.line_ends, 0, 0)
        if end - start > MAX_PASSAGE_BYTES:
            cuts.split_long_line(text, start, end, cuts.line_ends, 0, 0)
        cuts.line_ends += end < len(text)
        start = end + 1


def skip_blanks(data: bytes, at: int) -> int:
    while data[at] in b" \t\r":
        at += 1
    return at


def trim(data: bytes, start: int, end: int) -> int:
    """The end of data[start:end] without its trailing blanks."""
    while end > start and data[end - 1] in b" \t\r":
        end -= 1
    return end


def starts_with(data: bytes, at: int, prefix: bytes) -> bool:
    """Whether the line goes on with the lower-case `prefix`, in either case. Nothing starts with an empty prefix."""
    wanted = prefix
    size = len(prefix)
    for step in range(size):
        byte = data[at + step]
        expected = wanted[step]
        if byte != expected and not (ord("A") <= byte <= ord("Z") and byte + 32 == expected):
            return False
    return size > 0
