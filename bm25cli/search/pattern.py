"""Exact patterns: the lines and the matches that ripgrep finds, in linear time."""

from __future__ import annotations

from bm25cli.errors import Bm25Error
from bm25cli.search import regex_tree as tree
from bm25cli.search.regex_classes import WORD, compile_search
from bm25cli.search.regex_needs import needs_of, required_texts, texts_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from bm25cli.search.regex_classes import Search

    Span = tuple[int, int]

MAX_PATTERN_CHARACTERS = 100_000
MAX_PROGRAM_SIZE = 1_000_000
_SHORTEST_NEEDLE = 3
# RE2 scans about this many bytes in the time it takes to try one line from Python.
_BYTES_PER_TRY = 500
_FREE_TRIES = 16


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
        # Compiled when first needed: most searches never meet a line that takes more than one of them.
        self._programs: dict[type[tree.Writer], tuple[Search, bool]] = {}
        self._cells: _Cells | None = None

    def lines(self, data: bytes, invert: bool = False) -> Iterator[Span]:
        """The start and end of each matching line in a buffer of whole lines. The end excludes the line end."""
        haystack = self._haystack(data)
        if haystack is None:
            found = self._scan(data, 0)
        elif self._is_literal:
            found = _lines_holding(haystack, self._needle)
        else:
            found = self._sift(data, haystack)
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
            return list(_matches(lambda at: search(line, at, len(line))[0], lambda at: at + 1, len(line)))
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

    def _sift(self, data: bytes, haystack: bytes) -> Iterator[Span]:
        """Tries only the lines that hold the needle, for as long as that beats a scan."""
        failures = -_FREE_TRIES
        for start, end in _lines_holding(haystack, self._needle):
            if self._holds_match(data[start:end]):
                yield start, end
            else:
                failures += 1
                if failures * _BYTES_PER_TRY > end and self._program(data)[1]:
                    yield from self._scan(data, end + 1)
                    return

    def _scan(self, data: bytes, at: int) -> Iterator[Span]:
        search, is_exact = self._program(data)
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
            self._cells = _Cells(self._tree)
        return self._cells.matches(line)


class _Cells(dict[int, str]):
    """Matches with Unicode's word assertions. As a mapping, it gives each character's cell: see CellWriter."""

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
        for start, end in _matches(lambda at: self._search(cells, at, len(cells))[1], next_cell, len(cells)):
            marks += len(cells[counted:start].decode()) // 3 * 2
            first = start - marks
            marks += len(cells[start:end].decode()) // 3 * 2
            counted = end
            yield first, end - marks


def _parse(text: str, regex: bool, case: str) -> tree.Node:
    if len(text) > MAX_PATTERN_CHARACTERS:
        raise Bm25Error(f"The pattern is longer than {MAX_PATTERN_CHARACTERS:,} characters. Search for a part of it.")
    lines = text.removesuffix("\n").split("\n")
    if regex:
        from bm25cli.search.regex_syntax import Parser
    if case == "smart":
        literals = [character for line in lines for character in (Parser(line, False).literals if regex else line)]
        case = "ignore" if literals and not any(character.isupper() for character in literals) else "sensitive"
    folded = case == "ignore"
    branches = [
        Parser(line, folded).tree if regex else tree.sequence([tree.Text(line, folded)] * bool(line)) for line in lines
    ]
    node = tree.Choice(branches) if len(branches) > 1 else branches[0]
    if node.size > MAX_PROGRAM_SIZE:
        raise Bm25Error(r"The regex is too big. Lower its counts, or write [a-zA-Z0-9_] for a repeated \w.")
    return node


def _lines_holding(data: bytes, needle: bytes) -> Iterator[Span]:
    find, rfind = data.find, data.rfind
    at = find(needle)
    while at >= 0:
        end = find(b"\n", at)
        if end < 0:
            end = len(data)
        yield rfind(b"\n", 0, at) + 1, end
        at = find(needle, end)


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


def _matches(search: Callable[[int], Span], step: Callable[[int], int], size: int) -> Iterator[Span]:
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
