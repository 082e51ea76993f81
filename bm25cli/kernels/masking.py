"""Blanks the parts of a log message that are variable by their shape alone."""

from __future__ import annotations

from bm25cli.kernels import system
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.characters import ESCAPE, after_escape, after_space, is_digit, is_letter

MAX_MASKED_BYTES = 2000  # of a message; the rest is ignored
STAMP_MARK = 0  # stands in a shape for the time stamp

# What a byte says about the run that it is in, as bits.
RUN_BYTE = 1
RUN_HAS_DIGIT = 2
RUN_HAS_SIGN = 4  # of a path or an address
RUN_IS_NO_HASH = 8


def run_bits(byte: int) -> int:
    if is_digit(byte):
        return RUN_BYTE | RUN_HAS_DIGIT
    if byte in b"/\\@":
        return RUN_BYTE | RUN_HAS_SIGN
    if ord("a") <= byte | 32 <= ord("f") or byte in b".:":
        return RUN_BYTE
    return RUN_BYTE | RUN_IS_NO_HASH if is_letter(byte) or byte in b"_+%~$#-" else 0


class Masker:
    """In a message's *shape* each word with a digit, path, address or hash is `<*>`, as is a list of them."""

    def __init__(self) -> None:
        self.out = zeros("B", 4 * MAX_MASKED_BYTES)  # a shape is at most three times as long; the rest is for `put`
        self.size = 0
        self.bits = zeros("B", 256)
        for byte in range(256):
            self.bits[byte] = run_bits(byte)

    def mask(self, message: bytes) -> bytes:
        self.take(message, 0, len(message), 0, 0)
        return self.taken()

    def take(self, data: bytes, start: int, end: int, stamp_start: int, stamp_stop: int) -> None:
        """Makes the shape of data[start:end]. A stamp that stops at 0 is none."""
        self.size = 0
        room = MAX_MASKED_BYTES
        if start <= stamp_start < stamp_stop <= end and stamp_start - start < room:
            self._put_masked(data, start, stamp_start)
            self.put(STAMP_MARK)
            room -= stamp_start - start
            start = stamp_stop
        self._put_masked(data, start, min(end, start + room))
        if self.size > 0 and self.out[self.size - 1] == ord(" "):
            self.size -= 1

    def taken(self) -> bytes:
        return system.to_bytes(self.out, self.size)

    def put(self, byte: int) -> None:
        self.out[self.size] = byte
        self.size += 1

    def put_text(self, data: bytes, start: int, end: int) -> None:
        for at in range(start, end):
            self.put(data[at])

    def _put_masked(self, data: bytes, at: int, end: int) -> None:
        out = system.bytes_of(self.out)
        bits = system.bytes_of(self.bits)
        size = self.size
        list_end = -1  # in the output, of a `<*>` that only blanks and commas have followed
        while at < end:
            byte = data[at]
            if bits[byte] == 0:
                if byte == ESCAPE:
                    at = after_escape(data, at, end)
                elif byte <= ord(" ") or after_space(data, at, end) > at:  # blanks become one
                    out[size] = ord(" ")
                    size += size > 0 and out[size - 1] != ord(" ")
                    at = max(at + 1, after_space(data, at, end))
                else:
                    list_end = list_end if byte == ord(",") else -1
                    out[size] = byte
                    size += 1
                    at += 1
                continue
            stop = at
            seen = 0
            while stop < end and bits[data[stop]] != 0:
                seen |= bits[data[stop]]
                out[size + stop - at] = data[stop]
                stop += 1
            last = stop
            while last > at and data[last - 1] in b".:\\":  # the sentence's, not the word's
                last -= 1
            is_doubtful = seen & RUN_HAS_SIGN != 0 or seen & RUN_IS_NO_HASH == 0
            if seen & RUN_HAS_DIGIT or (is_doubtful and is_variable(data, at, last)):
                if list_end < 0:
                    out[size] = ord("<")
                    out[size + 1] = ord("*")
                    out[size + 2] = ord(">")
                    list_end = size + 3
                size = list_end
                at = last
            else:
                list_end = -1
                size += stop - at
                at = stop
        self.size = size


def is_variable(data: bytes, start: int, end: int) -> bool:
    """Whether a run without a digit is a mail address, a path or a hash."""
    slashes = hex_letters = 0
    for at in range(start, end):
        byte = data[at]
        if byte == ord("@") and at > start:
            return True
        slashes += byte == ord("/") or byte == ord("\\")
        hex_letters += ord("a") <= byte | 32 <= ord("f")
    if slashes == 1:
        return end - start > 1 and data[start] in b"/.~"
    return slashes > 1 or (hex_letters == end - start and hex_letters >= 8)
