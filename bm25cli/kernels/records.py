"""Cuts a log into records, each with its time and level."""

from __future__ import annotations

from bm25cli.kernels import keyed_fields, severity, stamps, system
from bm25cli.kernels.characters import ESCAPE, after_escape, after_noise, after_space, is_digit, is_letter
from bm25cli.kernels.clock import KIND_SHIFT, LEVEL_MASK
from bm25cli.kernels.cuts import MAX_PASSAGE_BYTES, STAMP
from bm25cli.kernels.traces import is_trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.cuts import Cuts
    from bm25cli.kernels.severity import Vocabulary
    from bm25cli.kernels.stamps import Reading

MAX_RECORD_LINES = 1000
SEARCHED_BYTES = 200  # of a line, for a stamp that may stand anywhere

# What a line is.
TRACE = 0  # blank, indented or part of a stack trace
PLAIN = 1
STAMPED = 2


class RecordCutter:
    """Patterns come as lines, each with its line end: for the start of a line, for anywhere, and for a time key."""

    def __init__(
        self, every_line: bool, at_start: bytes, anywhere: bytes, keyed: bytes, levels: Vocabulary, keys: Vocabulary
    ) -> None:
        self.every_line = every_line
        self.at_start = stamps.Patterns(at_start)
        self.anywhere = stamps.Patterns(anywhere)
        self.fields = keyed_fields.KeyedFields(self.at_start, stamps.Patterns(keyed), levels, keys)
        self.levels = levels

    def cut(self, text: bytes, cuts: Cuts) -> None:
        data = text
        size = len(text)
        reading = stamps.Reading(self.levels)
        cuts.clear()
        start = line = record_start = record_line = stamp = marks = 0
        while start < size:
            end = line_end(data, start, size)
            stop = min(end + 1, size)
            role = self.classify(reading, data, start, end)
            if self.opens(role) or start == 0:
                stamp = reading.stamp
                marks = reading.level | reading.kind << KIND_SHIFT
                record_start = start
                if role == STAMPED and reading.stop - start < MAX_PASSAGE_BYTES // 2:
                    cuts.add_span(reading.start, reading.stop, STAMP)
            elif line - record_line >= MAX_RECORD_LINES or stop - record_start > MAX_PASSAGE_BYTES:
                record_start = start
            elif marks & LEVEL_MASK == 0 and reading.level != 0 and line == record_line + 1:
                marks |= self.shouted_level(data, start, end)
                cuts.passages[4 * cuts.count - 1] = marks
            if record_start == start:
                record_line = line
                cuts.add_passage(start, line, stamp, marks)
                if stop - start > MAX_PASSAGE_BYTES:
                    cuts.split_long_line(text, start, stop, line, stamp, marks)
            line += end < size
            start = stop
        cuts.line_ends = line

    def starts_record(self, line: bytes) -> bool:
        return self.opens(self.classify(stamps.Reading(self.levels), line, 0, line_end(line, 0, len(line))))

    def stamp_in(self, record: bytes) -> tuple[int, int]:
        """Where the record's stamp starts and stops; both are 0 if it has none."""
        reading = stamps.Reading(self.levels)
        self.find_stamp(reading, record)
        return reading.start, reading.stop

    def find_stamp(self, reading: Reading, record: bytes) -> None:
        reading.start = reading.stop = 0
        self.classify(reading, record, 0, line_end(record, 0, len(record)))

    def read(self, line: bytes) -> Reading | None:
        """What the header of a line says; `stop` is 0 if it has no stamp. None for a line of a stack trace."""
        reading = stamps.Reading(self.levels)
        return None if self.classify(reading, line, 0, line_end(line, 0, len(line))) == TRACE else reading

    def opens(self, role: int) -> bool:
        return role == STAMPED or (self.every_line and role != TRACE)

    def classify(self, reading: Reading, data: bytes, start: int, end: int) -> int:
        reading.stamp = reading.kind = reading.level = 0
        at = after_noise(data, start, end)
        if at == end:
            return TRACE
        first = at
        if data[at] == ord(" ") and at + 1 < end and ord("A") <= data[at + 1] <= ord("Z"):
            at += 1  # a level padded on the left, if a stamp follows
        elif data[at] <= ord(" "):
            return TRACE
        stop = -1
        if at == first:
            if data[at] == ord("{") and at + 2 < end and data[at + 1] in b'" ':
                return STAMPED if self.fields.read_json(reading, data, at, end) else PLAIN
            stop = self.at_start.match(reading, data, at, end)
            if stop < 0 and data[at] in b'["' and at + 1 < end:
                stop = self.at_start.match(reading, data, at + 1, end)
            if stop < 0 and self.fields.read_logfmt(reading, data, at, end):
                return STAMPED
            if stop < 0 and is_trace(data, at, end):
                return TRACE
        if stop < 0:
            stop = self.search(reading, data, at, end)
        if stop < 0:
            if at > first:
                return TRACE
            if reading.level == 0:
                reading.level = severity.header_level(self.levels, data, at, end)
            return PLAIN
        if reading.level == 0 and reading.start > at + 1:
            reading.level = severity.header_level(self.levels, data, at, reading.start)
        if reading.level == 0:
            reading.level = severity.header_level(self.levels, data, stop, end)
        if reading.level == 0:
            reading.level = self.fields.prefixed_level(data, at, stop, end)
        return STAMPED

    def shouted_level(self, data: bytes, start: int, end: int) -> int:
        """java.util.logging starts a record's second line with its level, in capitals."""
        if end - start < 2 or not ord("A") <= data[start + 1] <= ord("Z"):
            return 0
        return severity.named_level(self.levels, data, start, end) if is_letter(data[start]) else 0

    def search(self, reading: Reading, data: bytes, start: int, end: int) -> int:
        """Looks for a stamp at the start of each word."""
        if self.anywhere.count == 0:
            return -1
        at = start
        while at < min(end, start + SEARCHED_BYTES):
            stop = self.anywhere.match(reading, data, at, end)
            if stop >= 0:
                return stop
            while at < end and data[at] not in b"\t[(<|\"'=,;:\x1b" and after_space(data, at, end) == at:
                at += 1
            if at < end and data[at] == ESCAPE:
                at = after_escape(data, at, end)
            else:
                at = max(at + 1, after_space(data, at, end))
        return -1


def line_end(data: bytes, at: int, size: int) -> int:
    """The place of the next line end, or `size`."""
    return system.find_byte(data, ord("\n"), at, size) if at < size else at


def may_hold_stamps(head: bytes) -> bool:
    """A quick test that most text fails: a time of day anywhere, or six digits in a row in the first line."""
    data = head
    size = len(head)
    at = digits = 0
    while at < size and data[at] != ord("\n"):
        digits = digits + 1 if is_digit(data[at]) else digits if data[at] >= 128 else 0
        if digits == 6:
            return True
        at += 1
    at = system.find_byte(data, ord(":"), 1, size) if size else 0
    while at < size - 2:
        if is_digit(data[at - 1]) & is_digit(data[at + 1]) & is_digit(data[at + 2]):
            return True
        at = system.find_byte(data, ord(":"), at + 1, size)
    return False
