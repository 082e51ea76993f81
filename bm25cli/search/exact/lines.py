"""A hit of an exact search. There may be millions, so all but its place and its bytes is worked out on demand."""

from __future__ import annotations

from bm25cli.hits import Hit, Line
from bm25cli.search.files.reading import Text
from bm25cli.search.patterns.pattern import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from datetime import datetime

    from bm25cli.hits import Adjustment, TermScore
    from bm25cli.kernels.line_finder import Row
    from bm25cli.options import SearchOptions
    from bm25cli.search.passages import PassageHit

_BYTES_PER_LINE = 256  # a first guess


class Origin:
    """The search that found a line, as its hit needs it."""

    def __init__(self, query: str, options: SearchOptions) -> None:
        self.options = options
        self.pattern = Pattern(query, options.syntax == "regex", options.case, options.whole_word)

    def find(self, data: bytes) -> Iterator[tuple[int, int]]:
        """The start and end of each wanted line."""
        return self.pattern.lines(data, self.options.invert)

    def matches(self, line: bytes) -> list[tuple[int, int]]:
        return [] if self.options.invert else self.pattern.spans(line)

    def passage(self, row: Row) -> tuple[PassageHit | None, bool]:
        """The line's passage if the index has it, and whether it holds a word of the pattern."""
        raise NotImplementedError

    def around(self, row: Row, first: int, last: int) -> Sequence[Line]:
        raise NotImplementedError


class LineHit(Hit):
    line: int = 0
    raw: bytes = b""
    _lines: Sequence[Line] = ()
    _passage: tuple[PassageHit | None, bool] | None = None

    def __init__(self, origin: Origin, path: str, row: Row) -> None:
        self._origin = origin
        self.path = path
        self.row = row
        self.line = row[3]
        self.raw = row[5]

    @property
    def lines(self) -> Sequence[Line]:
        if not self._lines:
            data = self.raw.removesuffix(b"\n")
            matches = self._origin.matches(data)
            # To a pattern, a carriage return is part of the line.
            if self.raw.endswith(b"\r\n") and not (matches and matches[-1][1] == len(data)):
                data = data[:-1]
            self._lines = (Line(self.line, self.row[4], data, matches, self.raw[len(data) :]),)
        return self._lines

    @property
    def best_line(self) -> Line:
        return self.lines[0]

    def around(self, first: int, last: int) -> Sequence[Line]:
        lines = self._origin.around(self.row, max(first, 1), last) if first <= last else ()
        return [self.lines[0] if line.number == self.line else line for line in lines]

    def _in_index(self, scored: bool = False) -> PassageHit | None:
        self._passage = passage, has_words = self._passage or self._origin.passage(self.row)
        return passage if has_words or not scored else None

    @property
    def score(self) -> float:  # type: ignore[override]
        return passage.score if (passage := self._in_index(scored=True)) else 0.0

    @property
    def terms(self) -> Sequence[TermScore]:
        return passage.terms if (passage := self._in_index(scored=True)) else ()

    @property
    def adjustments(self) -> Sequence[Adjustment]:
        return passage.adjustments if (passage := self._in_index(scored=True)) else ()

    @property
    def is_record(self) -> bool:  # type: ignore[override]
        return passage.is_record if (passage := self._in_index()) else False

    @property
    def time(self) -> datetime | None:
        return passage.time if (passage := self._in_index()) else None

    @property
    def level(self) -> str | None:
        return passage.level if (passage := self._in_index()) else None


def lines_around(read: Callable[[int, int], bytes], row: Row, first: int, last: int) -> list[Line]:
    """Reads outwards from a line of a UTF-8 text. `read` takes an offset and a count."""
    number, offset = row[3], row[4]
    above, below = max(number - first, 0), max(last - number, 0)
    before, reach = b"", 0
    while above and reach < offset and before.count(b"\n") <= above:
        reach = min(2 * reach or _BYTES_PER_LINE * above, offset)
        before = read(offset - reach, reach)
    if before.count(b"\n") > above:
        before = before[len(before.rsplit(b"\n", above + 1)[0]) + 1 :]
    after = row[5]
    while after.count(b"\n") <= below and (more := read(offset + len(after), len(after) + 4 * _BYTES_PER_LINE)):
        after += more
    if after.count(b"\n") > below:
        after = after[: len(after) - len(after.split(b"\n", below + 1)[-1])]
    lines = Text(before + after, offset - len(before), number - before.count(b"\n")).lines()
    return [line for line in lines if first <= line.number <= last]
