"""Blanks the parts of a log message that are variable by their shape alone."""

from __future__ import annotations

from bm25cli.kernels import characters, system
from bm25cli.kernels.buffers import zeros

MAX_MASKED_BYTES = 2000  # of a message; the rest is ignored


def is_run_byte(byte: int) -> bool:
    return characters.is_letter(byte) or characters.is_digit(byte) or byte in b"_./:\\@+%~$#-"


class Masker:
    def __init__(self) -> None:
        self.out = zeros("B", 3 * MAX_MASKED_BYTES)

    def mask(self, message: bytes) -> bytes:
        """Each word with a digit, path, address or hash becomes `<*>`, as does a list of them. Blanks become one."""
        data = message
        end = min(len(message), MAX_MASKED_BYTES)
        at = size = 0
        list_end = -1  # in the output, of a `<*>` that only blanks and commas have followed
        while at < end:
            byte = data[at]
            if byte == 27:
                at = characters.after_escape(data, at, end)
                continue
            if byte <= ord(" "):
                if size > 0 and self.out[size - 1] != ord(" "):
                    self.out[size] = ord(" ")
                    size += 1
                at += 1
                continue
            stop = at
            while stop < end and is_run_byte(data[stop]):
                stop += 1
            last = stop
            while last > at and data[last - 1] in b".:\\":  # the sentence's, not the word's
                last -= 1
            if is_variable(data, at, last):
                if list_end < 0:
                    self.out[size] = ord("<")
                    self.out[size + 1] = ord("*")
                    self.out[size + 2] = ord(">")
                    list_end = size + 3
                size = list_end
                at = last
                continue
            if byte != ord(","):
                list_end = -1
            stop = max(stop, at + 1)
            while at < stop:
                self.out[size] = data[at]
                size += 1
                at += 1
        return system.to_bytes(self.out, size - 1 if size > 0 and self.out[size - 1] == ord(" ") else size)


def is_variable(data: bytes, start: int, end: int) -> bool:
    slashes = hex_letters = 0
    for at in range(start, end):
        byte = data[at]
        if characters.is_digit(byte) or (byte == ord("@") and at > start):
            return True
        slashes += byte == ord("/") or byte == ord("\\")
        hex_letters += ord("a") <= byte | 32 <= ord("f")
    if slashes == 1:
        return end - start > 1 and data[start] in b"/.~"
    return slashes > 1 or (hex_letters == end - start and hex_letters >= 8)
