"""Where a large file is cut into extents.

Each cut depends only on the bytes near it, so workers can start anywhere, and a log that is indexed as it grows
ends up with the same records as one that is indexed at once.
"""

from __future__ import annotations

from bm25cli.analysis.logs import record_cutter
from bm25cli.kernels.cuts import word_break
from bm25cli.sources.encoding import newline_of, to_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.sources.reader import Source
    from bm25cli.store.traits import Traits

WINDOW = 1 << 20
_GLANCE = 16 << 10


def extents(source: Source, traits: Traits, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Splits a range whose ends are cuts."""
    cuts = {
        end,
        traits.resume,
        *(cut_in(source, traits, window) for window in range(start // WINDOW, end // WINDOW + 1)),
    }
    for cut in sorted(cut for cut in cuts if start < cut <= end):
        yield start, cut
        start = cut


def cut_in(source: Source, traits: Traits, window: int) -> int:
    """The first start of a record, else of a line, else of a word, in a window; 0 if it has no cut."""
    start = window * WINDOW
    if not window or start >= source.size:
        return 0
    is_whole = start + WINDOW <= source.size
    first_line = 0
    for size in (_GLANCE, WINDOW):
        for at, line in _whole_lines(source, traits, start, size):
            if not traits.log_format or _starts_record(line, traits):
                return at
            first_line = first_line or at
    if not is_whole:
        return 0
    if first_line or traits.encoding != "utf-8":
        return first_line or start + max(_find(source.read(start, WINDOW), " ".encode(traits.encoding), 0), 0)
    return start + word_break(source.read(start, 8192), 4096)


def resume_point(source: Source, traits: Traits) -> int:
    """The start of a log's last record whose first line is complete, or failing that an earlier cut."""
    for size in (_GLANCE, WINDOW):
        start = max(source.size - size, 0) & ~3
        for at, line in reversed(list(_whole_lines(source, traits, start, source.size - start))):
            if _starts_record(line, traits):
                return at
    return cut_in(source, traits, max(source.size // WINDOW - 1, 0))


def _starts_record(line: bytes, traits: Traits) -> bool:
    return record_cutter(traits.log_format).starts_record(to_utf8(line, traits.encoding))


def _whole_lines(source: Source, traits: Traits, start: int, size: int) -> Iterator[tuple[int, bytes]]:
    """The lines that begin after `start` and end within `size` bytes of it."""
    data = source.read(start, size)
    newline = newline_of(traits.encoding)
    end = _find(data, newline, 0)
    while end >= 0:
        at = end + len(newline)
        end = _find(data, newline, at)
        if end >= 0:
            yield start + at, data[at : end + len(newline)]


def _find(data: bytes, unit: bytes, start: int) -> int:
    found = data.find(unit, start)
    while found > 0 and found % len(unit):
        found = data.find(unit, found + 1)
    return found
