"""Matches a time stamp pattern against a line. docs/log-formats.md has the notation."""

from __future__ import annotations

from bm25cli.kernels import severity
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.characters import after_blanks, digit_at, is_digit, is_letter, letter_at
from bm25cli.kernels.clock import LEVEL_MASK
from bm25cli.kernels.stamp_parts import StampParts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.severity import Vocabulary

DIGITS = 1
LETTERS = 2
OTHERS = 4


def byte_class(byte: int) -> int:
    return DIGITS if is_digit(byte) else LETTERS if is_letter(byte) else OTHERS


class Patterns:
    """Patterns, each with its line end, tried in order."""

    def __init__(self, codes: bytes) -> None:
        self.codes = codes
        self.count = codes.count(b"\n")
        self.table = zeros("i", 2 * self.count)  # where it starts, the classes of byte that it can start with
        self.fill_table(codes)

    def fill_table(self, codes: bytes) -> None:
        step = 0
        for index in range(self.count):
            self.table[2 * index] = step
            if codes[step] != ord("%"):
                self.table[2 * index + 1] = byte_class(codes[step])
            elif codes[step + 1] in b"FYymdoHMSTsP":
                self.table[2 * index + 1] = DIGITS
            else:
                self.table[2 * index + 1] = LETTERS if codes[step + 1] in b"abl" else DIGITS | LETTERS | OTHERS
            while codes[step] != ord("\n"):
                step += 1
            step += 1

    def match(self, reading: Reading, data: bytes, at: int, end: int) -> int:
        if at >= end:
            return -1
        first = byte_class(data[at])
        for index in range(self.count):
            if self.table[2 * index + 1] & first:
                stop = reading.match(self.codes, self.table[2 * index], data, at, end)
                if stop >= 0:
                    return stop
        return -1


class Reading:
    """What one line's header says. After a match, `stamp`, `kind` and `level` hold it and start:stop is the stamp."""

    def __init__(self, levels: Vocabulary) -> None:
        self.levels = levels
        self.parts = StampParts()
        self.stamp = self.kind = self.level = self.start = self.stop = self.level_read = 0

    def match(self, pattern: bytes, step: int, data: bytes, at: int, end: int) -> int:
        """Matches the pattern that starts at pattern[step] and ends with a line end. Returns its end, or -1."""
        self.parts.reset()
        start = stop = -1
        level = 0
        while True:
            code = pattern[step]
            step += 1
            if code == ord("\n"):
                break
            first = at
            if code == ord(" "):
                at = after_blanks(data, at, end)
                if at == first:
                    return -1
                continue
            if code != ord("%") or pattern[step] == ord("%"):
                if at >= end or data[at] != code:
                    return -1
                step += code == ord("%")
                at += 1
                if code >= 128 and stop == at - 1:  # 日 and 秒 belong to the stamp
                    stop = at
                continue
            code = pattern[step]
            step += 1
            if code == ord("w"):
                while at < end and data[at] > ord(" ") and (data[at] != pattern[step] or data[at] == ord("%")):
                    at += 1
                if at == first:
                    return -1
            elif code in b"lvP":
                at = self.read_level(code, data, at, end)
                level = self.level_read
            else:
                # Numbers that touch must have all their digits.
                packed = (pattern[step] == ord("%") and pattern[step + 1] in b"ymdHMS") or (
                    at == stop and digit_at(data, at - 1, end)
                )
                at = self.parts.read_time(code, data, at, end, 2 if packed else 1)
                stop = at
                if start < 0:
                    start = first
            if at < 0:
                return -1
        if start < 0 or digit_at(data, stop, end) or not self.parts.finish():
            return -1
        self.stamp = self.parts.stamp
        self.kind = self.parts.kind
        self.start = start
        self.stop = stop
        self.level = level
        return at

    def read_level(self, code: int, data: bytes, at: int, end: int) -> int:
        """Reads a level into `level_read`: a word or a letter, one of Redis's signs, or syslog's priority."""
        first = at
        self.level_read = 0
        if code == ord("l"):
            while letter_at(data, at, end):
                at += 1
            self.level_read = self.levels.find(data, first, at) & LEVEL_MASK
        elif code == ord("v"):
            if at < end and data[at] in b".-*#":
                self.level_read = 2 if data[at] in b".-" else 4 if data[at] == ord("*") else 5
            at += 1
        else:
            priority = 0
            while digit_at(data, at, end) and at - first < 3:
                priority = priority * 10 + data[at] - ord("0")
                self.level_read = severity.numbered_level(priority & 7)
                at += 1
        return at if self.level_read != 0 else -1
