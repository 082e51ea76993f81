"""Passes over a whole buffer, in blocks that the C compiler turns into vector instructions."""

from __future__ import annotations

from bm25cli.kernels import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.kernels.buffers import Buffer

_SWEPT = 64  # bytes at a time
_TALLIED = 240  # few enough to be counted in a byte
_FREE_COMPARISONS = 256


def find_bytes(data: bytes, needle: bytes, at: int) -> int:
    """As `bytes.find`, for a needle that is not empty. It looks first for three of the needle's bytes."""
    text = data
    wanted = needle
    last = len(needle) - 1
    middle = last >> 1
    head = wanted[0]
    core = wanted[middle]
    tail = wanted[last]
    allowance = _FREE_COMPARISONS
    while at + last + _SWEPT <= len(data) and allowance > 0:
        seen = 0
        for step in range(_SWEPT):
            seen |= (text[at + step] == head) & (text[at + step + middle] == core) & (text[at + step + last] == tail)
        for step in range(_SWEPT if seen else 0):
            same = 0
            while same <= last and text[at + step + same] == wanted[same]:
                same += 1
            if same > last:
                return at + step
            allowance -= same
        at += _SWEPT
        allowance += _SWEPT
    return data.find(needle, at)  # which takes linear time on any text


def count_line_ends(data: bytes, start: int, end: int) -> int:
    text = data
    if not 0 <= start <= end <= len(data):
        raise IndexError(start)
    count = 0
    while start + _TALLIED <= end:
        tally = 0
        for step in range(_TALLIED):
            tally += text[start + step] == 10
        count += tally
        start += _TALLIED
    for step in range(start, end):
        count += text[step] == 10
    return count


def find_run(data: bytes, members: Buffer, length: int, at: int) -> int:
    """Where `length` bytes in a row, from `at` on, first have a flag among the 256 `members`; or -1."""
    if len(members) < 256 or length < 1 or at < 0:
        raise IndexError(length)
    text = data
    size = len(data)
    state = system.release_interpreter()  # type: ignore[func-returns-value]
    known = at  # the bytes from `at` up to here are members
    while known < at + length <= size:
        probe = at + length
        while probe > known and members[text[probe - 1]]:
            probe -= 1
        start = probe if probe > known else at
        known = at + length
        at = start
    system.resume_interpreter(state)
    return at if at + length <= size else -1
