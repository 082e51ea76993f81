"""Knows the lines of a stack trace, and the exceptions that they name."""

from __future__ import annotations

from bm25cli.kernels.characters import is_digit, is_letter, is_word_byte

TRACE_STARTS = (
    b"Traceback (\nCaused by\nDuring handling of\nThe above exception\nStack trace:\nat \n...\n--- End of\n"
    b"goroutine \ncreated by \n[signal \nexit status \nstack backtrace:\n}\n]\n)\n"
)
EXCEPTION_ENDS = b"Error\nException\nThrowable\nInterrupt\nExit\n"
CAUSE_START = b"Caused by: \n"
LONGEST_CLASS = 256


def is_trace(data: bytes, start: int, end: int) -> bool:
    """Whether a line that is not indented belongs to a stack trace all the same."""
    if has_one_of(TRACE_STARTS, data, start, end, False):
        return True
    at = start
    dotted = False
    while at < end and (is_word_byte(data[at]) or data[at] in b".$/-"):
        dotted = dotted or data[at] == ord(".")
        at += 1
    if at == end or data[at] in b":\r":
        return has_one_of(EXCEPTION_ENDS, data, start + 1, at, True)
    # A frame of Go: main.(*Server).handle(0xc000010000)
    last = end - 2 if data[end - 1] == ord("\r") else end - 1
    return data[at] == ord("(") and data[last] == ord(")") and (dotted or data[at + 1] == ord("{"))


def after_cause(data: bytes, at: int, end: int) -> int:
    return at + len(CAUSE_START) - 1 if at < end and has_one_of(CAUSE_START, data, at, end, False) else at


def after_exception(data: bytes, start: int, end: int) -> int:
    """The end of the name of an exception's class that starts at `start`, or `start`."""
    at = start
    end = min(end, start + LONGEST_CLASS)
    while at < end and (is_letter(data[at]) or is_digit(data[at]) or data[at] in b"_.$"):
        at += 1
    while at > start and not has_one_of(EXCEPTION_ENDS, data, start + 1, at, True):
        at -= 1
        while at > start and data[at] not in b".$":
            at -= 1
    return at


def has_one_of(choices: bytes, data: bytes, start: int, end: int, at_end: bool) -> bool:
    """Whether data[start:end] starts, or ends, with one of the lines of `choices`."""
    letters = choices
    first = 0
    for stop in range(len(choices)):
        if letters[stop] == ord("\n"):
            if stop - first <= end - start:
                shift = end - stop if at_end else start - first
                while first < stop and data[first + shift] == letters[first]:
                    first += 1
                if first == stop:
                    return True
            first = stop + 1
    return False
