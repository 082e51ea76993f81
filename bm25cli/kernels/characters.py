"""What the kernels that read text ask about a byte, and what they pass over."""

from __future__ import annotations

ESCAPE = 27


def is_letter(byte: int) -> bool:
    return ord("a") <= byte | 32 <= ord("z")


def is_digit(byte: int) -> bool:
    return ord("0") <= byte <= ord("9")


def is_letter_or_digit(byte: int) -> bool:
    return is_letter(byte) | is_digit(byte)


def is_word_byte(byte: int) -> bool:
    return is_letter_or_digit(byte) or byte == ord("_") or byte >= 128


def letter_at(data: bytes, at: int, end: int) -> bool:
    return at < end and is_letter(data[at])


def digit_at(data: bytes, at: int, end: int) -> bool:
    return at < end and is_digit(data[at])


def after_space(data: bytes, at: int, end: int) -> int:
    """The place after the space at `at`, or `at`. Locales and web pages also write U+00A0, U+202F and U+2009."""
    if at >= end:
        return at
    if data[at] < 0xC2:
        return at + 1 if data[at] == ord(" ") else at
    if data[at] == 0xC2 and at + 2 <= end and data[at + 1] == 0xA0:
        return at + 2
    if data[at] == 0xE2 and at + 3 <= end and data[at + 1] == 0x80 and (data[at + 2] == 0xAF or data[at + 2] == 0x89):
        return at + 3
    return at


def after_blanks(data: bytes, at: int, end: int) -> int:
    """Passes spaces and tabs."""
    while at < end:
        after = at + 1 if data[at] == ord("\t") else after_space(data, at, end)
        if after == at:
            break
        at = after
    return at


def after_escape(data: bytes, at: int, end: int) -> int:
    """The place after the terminal escape sequence that starts at `at`."""
    at += 2
    while at < end and not is_letter(data[at]):
        at += 1
    return min(at + 1, end)


def after_noise(data: bytes, at: int, end: int) -> int:
    """Passes NULs, byte order marks and colours."""
    while at < end:
        if data[at] == 0:
            at += 1
        elif data[at] == ESCAPE:
            at = after_escape(data, at, end)
        elif data[at] == 0xEF and at + 3 <= end and data[at + 1] == 0xBB and data[at + 2] == 0xBF:
            at += 3
        else:
            break
    return at
