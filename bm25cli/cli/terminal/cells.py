"""Fitting a line of a file into the cells of a terminal."""

from __future__ import annotations

import os

from bm25cli.cli.escaping import visible_bytes
from bm25cli.cli.windows import richest_stretch, window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.hits import Line

TAB = 4
DEFAULT_COLUMNS = 100
FEWEST_COLUMNS = 40
_OWN_SIGNS = dict.fromkeys(map(ord, "…├└×−′"), " ")


def terminal_columns() -> int:
    """As `shutil.get_terminal_size`, which is slow to import. In a pipe to a pager, stderr still knows the size."""
    chosen = os.environ.get("COLUMNS", "")
    sizes = [int(chosen)] if chosen.isascii() and chosen.isdigit() else []
    sizes += [os.get_terminal_size(descriptor).columns for descriptor in (1, 2) if os.isatty(descriptor)]
    return max(next(filter(None, sizes), DEFAULT_COLUMNS), FEWEST_COLUMNS)


def width(text: str) -> int:
    if text.isascii() or text.translate(_OWN_SIGNS).isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def fitting(text: str, cells: int) -> int:
    """How many of the first characters fit."""
    text = text[: max(0, cells) * 4]  # a cell holds few combining marks
    if text.isascii():
        return max(0, min(len(text), cells))
    for count, character in enumerate(text):
        cells -= width(character)
        if cells < 0:
            return count
    return len(text)


def clipped(text: str, cells: int) -> str:
    return text if width(text) <= cells else text[: fitting(text, cells - 1)] + "…"


def clipped_left(text: str, cells: int) -> str:
    return clipped(text[::-1], cells)[::-1]


class Marked:
    """Text that is safe to show, with the ranges of characters that matched."""

    def __init__(self, text: str, marks: list[tuple[int, int]]) -> None:
        self.text = text
        self.marks = marks

    @classmethod
    def of(cls, line: Line, most_cells: int) -> Marked:
        line = window(line, most_cells * 8)  # which is more than can be shown, in any script
        text, marks, at = "", [], 0
        for start, end in line.matches:
            text = (text + visible_bytes(line.data[at:start])).expandtabs(TAB)
            first = len(text)
            text = (text + visible_bytes(line.data[start:end])).expandtabs(TAB)
            marks.append((first, len(text)))
            at = end
        return cls((text + visible_bytes(line.data[at:]).rstrip()).expandtabs(TAB), marks)

    @property
    def indent(self) -> int:
        blank = len(self.text) - len(self.text.lstrip(" "))
        return min(blank, self.marks[0][0]) if self.marks else blank

    def part(self, start: int, end: int, head: str = "", tail: str = "") -> Marked:
        shift = len(head) - start
        marks = [(max(a, start) + shift, min(b, end) + shift) for a, b in self.marks if b > start and a < end]
        return Marked(head + self.text[start:end] + tail, marks)

    def rows(self, cells: int, most: int) -> list[Marked]:
        """The text wrapped into at most `most` rows. If they cannot hold it all, they hold its matches."""
        if width(self.text) <= cells:
            return [self]
        whole = self.part(self.indent, len(self.text)) if self.indent > cells // 3 else self
        rest = whole._from_its_matches(cells * most - (most - 1) * cells // 5)
        rows: list[Marked] = []
        while width(rest.text) > cells:
            if len(rows) == most - 1:
                return [*rows, rest.part(0, fitting(rest.text, cells - 1), tail="…")]
            end = fitting(rest.text, cells)
            space = rest.text.rfind(" ", end - end // 5, end + 1)
            rows.append(rest.part(0, end if space < 0 else space))
            rest = rest.part(end if space < 0 else space + 1, len(rest.text))
        return [*rows, rest]

    def _from_its_matches(self, cells: int) -> Marked:
        text = self.text
        characters = cells * len(text) // max(1, width(text))
        first, last = richest_stretch(text, self.marks, characters * 3 // 4)
        if width(text[:last]) < cells:
            return self
        lead = max(0, cells - 2 - width(text[first:last])) // 3
        start = min(first - fitting(text[:first][::-1], lead), len(text) - fitting(text[::-1], cells - 1))
        space = text.find(" ", start, min(first, start + 12))
        return self.part(max(start, space + 1), len(text), head="…")
