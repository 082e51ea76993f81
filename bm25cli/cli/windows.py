"""The part of a long line that is worth showing."""

from __future__ import annotations

from bm25cli.hits import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

ELLIPSIS = "…".encode()
MATCHES_WEIGHED = 200


def richest_stretch(text: str | bytes, matches: Sequence[tuple[int, int]], size: int) -> tuple[int, int]:
    """The first run of matches, no longer than `size`, that has the most different words."""
    matches = matches[:MATCHES_WEIGHED]
    best, most = matches[0] if matches else (0, 0), 0
    for at, (first, _) in enumerate(matches):
        seen, last = set(), first
        for start, end in matches[at:]:
            if end - first > size:
                break
            if (word := text[start:end].lower()) not in seen:
                seen.add(word)
                last = end
        if len(seen) > most:
            best, most = (first, last), len(seen)
    return best


def window(line: Line, size: int) -> Line:
    """About `size` bytes of a line around its matches, with an ellipsis where it is cut."""
    data = line.data
    if len(data) <= size:
        return line
    first, last = richest_stretch(data, line.matches, size)
    start = max(0, min(first - max(0, size - (last - first)) // 2, len(data) - size))
    start, end = _character_start(data, start), _character_start(data, start + size)
    head, tail = ELLIPSIS if start else b"", ELLIPSIS if end < len(data) else b""
    shift = len(head) - start
    matches = [(max(a, start) + shift, min(b, end) + shift) for a, b in line.matches if b > start and a < end]
    return Line(line.number, line.offset - shift, head + data[start:end] + tail, matches, line.ending)


def _character_start(data: bytes, at: int) -> int:
    earliest = max(0, at - 3)
    while earliest < at < len(data) and data[at] & 0xC0 == 0x80:
        at -= 1
    return at
