"""Exact patterns: the lines and the matches that ripgrep finds, in linear time."""

from __future__ import annotations

from bm25cli.errors import Bm25Error
from bm25cli.kernels import COMPILED, sweeps
from bm25cli.search.patterns import tree
from bm25cli.search.patterns.classes import compile_search
from bm25cli.search.patterns.matches import Cells, successive
from bm25cli.search.patterns.needs import needs_of, required_texts, texts_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeVar

    from bm25cli.search.patterns.classes import Search
    from bm25cli.search.patterns.matches import Span

    Wanted = TypeVar("Wanted")

MAX_PATTERN_CHARACTERS = 100_000
MAX_PROGRAM_SIZE = 1_000_000
_SHORTEST_NEEDLE = 3
# RE2 scans about this many bytes in the time it takes to try one line from Python, while other threads wait.
_BYTES_PER_TRY = 2000
_FREE_TRIES = 16
_SMALLEST_HALVED = 1 << 14  # bytes

_find = sweeps.find_bytes if COMPILED else bytes.find


class Pattern:
    """A literal or a regex, or several on separate lines. `case` is "sensitive", "ignore" or "smart".

    `needs` is what the index may narrow by (see `needs_of`), and `words` the literal text to rank lines by.
    """

    def __init__(self, text: str, regex: bool, case: str, whole_word: bool) -> None:
        self._tree = _parse(text, regex, case)
        if whole_word:
            self._tree = tree.sequence([tree.Assertion(tree.START_HALF), self._tree, tree.Assertion(tree.END_HALF)])
        self.needs = needs_of(self._tree)
        self.words = " ".join(dict.fromkeys(text.strip() for text in texts_in(self.needs)))
        longest = max(required_texts(self._tree), key=lambda text: len(text.text), default=tree.Text("", False))
        self._is_literal = longest is self._tree
        self._is_folded = longest.folded and longest.text.lower() != longest.text.upper()
        self._needle = longest.text.encode(errors="surrogateescape")
        if self._is_folded:
            self._needle = self._needle.lower() if self._needle.isascii() else b""
        if len(self._needle) < (1 if self._is_literal else _SHORTEST_NEEDLE):
            self._is_literal = False
            self._needle = b""
        if not (self._is_literal and not self._is_folded) and any("\ud800" <= c < "\ue000" for c in text):
            raise Bm25Error("The pattern is not valid UTF-8. Files are decoded first, so type it as text.")
        self._run = None
        if COMPILED and regex and not self._needle:
            from bm25cli.search.patterns.byte_runs import run_of

            self._run = run_of(self._tree)
        # Compiled when first needed: most searches never meet a line that takes more than one of them.
        self._programs: dict[type[tree.Writer], tuple[Search, bool]] = {}
        self._cells: Cells | None = None

    def lines(self, data: bytes, invert: bool = False) -> Iterator[Span]:
        """The start and end of each matching line in a buffer of whole lines. The end excludes the line end."""
        haystack = self._haystack(data)
        if haystack is None:
            found = self._sift(data, _lines_where(_find_run, data, self._run)) if self._run else self._scan(data, 0)
        elif self._is_literal:
            found = _lines_where(_find, haystack, self._needle)
        else:
            found = self._sift(data, _lines_where(_find, haystack, self._needle))
        return _other_lines(data, found) if invert else found

    def spans(self, line: bytes) -> list[Span]:
        """The matches in one line, given without its line end. Some may be empty."""
        haystack = self._haystack(line) if self._is_literal else None
        if haystack is not None:
            spans = []
            start = haystack.find(self._needle)
            while start >= 0:
                spans.append((start, start + len(self._needle)))
                start = haystack.find(self._needle, start + len(self._needle))
            return spans
        search, is_exact = self._program(line)
        if is_exact:
            return list(successive(lambda at: search(line, at, len(line))[0], lambda at: at + 1, len(line)))
        return list(self._cell_matches(line))

    def _haystack(self, data: bytes) -> bytes | None:
        """Where bytes.find can look for the needle, at the same offsets as in `data`."""
        if not self._needle:
            return None
        if not self._is_folded:
            return data
        # The Kelvin sign and the long s are the only other characters that fold to ASCII.
        return data.lower() if data.isascii() or (b"\xe2\x84\xaa" not in data and b"\xc5\xbf" not in data) else None

    def _program(self, data: bytes) -> tuple[Search, bool]:
        """A search that misses no match in `data`, and whether it also finds no others."""
        return self._compiled(tree.AsciiWriter if data.isascii() else tree.Writer)

    def _compiled(self, writer: type[tree.Writer]) -> tuple[Search, bool]:
        if writer not in self._programs:
            written = writer(self._tree)
            self._programs[writer] = compile_search(written.source), written.is_exact
        return self._programs[writer]

    def _holds_match(self, line: bytes) -> bool:
        search, is_exact = self._program(line)
        return search(line, 0, len(line))[0][0] >= 0 and (is_exact or any(self._cell_matches(line)))

    def _sift(self, data: bytes, likely: Iterator[Span]) -> Iterator[Span]:
        """Tries only the likely lines, for as long as that beats a scan."""
        failures = -_FREE_TRIES
        for start, end in likely:
            if self._holds_match(data[start:end]):
                yield start, end
            else:
                failures += 1
                if failures * _BYTES_PER_TRY > end:
                    yield from self._scan(data, end + 1)
                    return

    def _scan(self, data: bytes, at: int) -> Iterator[Span]:
        search, is_exact = self._program(data)
        # One character beyond ASCII should not cost a large buffer the program that is exact.
        if not is_exact and len(data) - at > _SMALLEST_HALVED and not data.isascii():
            middle = data.rfind(b"\n", at, (at + len(data)) // 2) + 1
            if middle > at + (len(data) - at) // 4:
                for first, half in ((at, data[at:middle]), (middle, data[middle:])):
                    yield from ((first + start, first + end) for start, end in self._scan(half, 0))
                return
        size = len(data)
        last = size - data.endswith(b"\n")
        find, rfind = data.find, data.rfind
        while at < size:
            start, end = search(data, at, last)[0]
            if start < 0:
                return
            start = rfind(b"\n", 0, start) + 1
            end = find(b"\n", end)
            if end < 0:
                end = size
            if is_exact or self._holds_match(data[start:end]):
                yield start, end
            at = end + 1

    def _cell_matches(self, line: bytes) -> Iterator[Span]:
        if self._cells is None:
            self._cells = Cells(self._tree)
        return self._cells.matches(line)


def _parse(text: str, regex: bool, case: str) -> tree.Node:
    if len(text) > MAX_PATTERN_CHARACTERS:
        raise Bm25Error(f"The pattern is longer than {MAX_PATTERN_CHARACTERS:,} characters. Search for a part of it.")
    lines = text.removesuffix("\n").split("\n")
    if regex:
        from bm25cli.search.patterns.regex_parser import RegexParser
    if case == "smart":
        literals = [character for line in lines for character in (RegexParser(line, False).literals if regex else line)]
        case = "ignore" if literals and not any(character.isupper() for character in literals) else "sensitive"
    folded = case == "ignore"
    branches = [
        RegexParser(line, folded).tree if regex else tree.sequence([tree.Text(line, folded)] * bool(line))
        for line in lines
    ]
    node = tree.Choice(branches) if len(branches) > 1 else branches[0]
    if node.size > MAX_PROGRAM_SIZE:
        raise Bm25Error(r"The regex is too big. Lower its counts, or write [a-zA-Z0-9_] for a repeated \w.")
    return node


def _lines_where(find: Callable[[bytes, Wanted, int], int], data: bytes, wanted: Wanted) -> Iterator[Span]:
    end = 0
    while (at := find(data, wanted, end)) >= 0:
        end = data.find(b"\n", at)
        if end < 0:
            end = len(data)
        yield data.rfind(b"\n", 0, at) + 1, end


def _find_run(data: bytes, run: tuple[bytes, int], at: int) -> int:
    return sweeps.find_run(data, memoryview(run[0]), run[1], at)


def _other_lines(data: bytes, matching: Iterator[Span]) -> Iterator[Span]:
    size = len(data)
    start = 0
    while start < size:
        stop, resume = next(matching, (size, size))
        while start < stop:
            end = data.find(b"\n", start)
            if end < 0:
                end = size
            yield start, end
            start = end + 1
        start = resume + 1
