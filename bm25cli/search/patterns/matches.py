"""The matches of a regex within one line."""

from __future__ import annotations

from bm25cli.search.patterns import tree
from bm25cli.search.patterns.classes import WORD, compile_search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Span = tuple[int, int]


class Cells(dict[int, str]):
    """Matches with Unicode's word assertions. As a mapping, it gives each character's cell: see `tree.CellWriter`."""

    def __init__(self, pattern: tree.Node) -> None:
        is_unicode = any(assertion.is_unicode for assertion in tree.word_assertions(pattern))
        self._find_word = compile_search(f"[{WORD}]" if is_unicode else r"\w")
        # Skipping whole cells keeps a match from starting inside one.
        self._search = compile_search(rf"(?:\C.\C)*?({tree.CellWriter(pattern).source})", in_cells=True)

    def __missing__(self, code: int) -> str:
        character = "\x1a" if 0xD800 <= code < 0xE000 else chr(code)  # a stray byte stays one byte
        encoded = character.encode()
        mark = "a" if self._find_word(encoded, 0, len(encoded))[0][0] == 0 else "\n"
        self[code] = mark + character + mark
        return self[code]

    def matches(self, line: bytes) -> Iterator[Span]:
        cells = line.decode(errors="surrogateescape").translate(self).encode()

        def next_cell(at: int) -> int:
            lead = cells[at + 1] if at < len(cells) else 0
            return at + 3 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)

        counted = marks = 0
        for start, end in successive(lambda at: self._search(cells, at, len(cells))[1], next_cell, len(cells)):
            marks += len(cells[counted:start].decode()) // 3 * 2
            first = start - marks
            marks += len(cells[start:end].decode()) // 3 * 2
            counted = end
            yield first, end - marks


def successive(search: Callable[[int], Span], step: Callable[[int], int], size: int) -> Iterator[Span]:
    """Successive matches by ripgrep's rule: an empty one does not count where another has just ended."""
    at = 0
    last_end = -1
    while at <= size:
        start, end = search(at)
        if start < 0:
            return
        if end != last_end:
            yield start, end
        at = end if end > start else step(end)
        last_end = end
