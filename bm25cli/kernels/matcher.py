"""Finds a query's words in a passage's text. The index has no positions, so this is what knows their order."""

from __future__ import annotations

from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    from bm25cli.kernels.scanner import Scanner

    # What may lie before a step, its whole's term or 0, and its parts: a term each, or the start of a spelling.
    Step: TypeAlias = tuple[int, int, Sequence[int | bytes]]

# What may lie between two parts.
ANYTHING = 0
SAME_LINE = 1
BLANKS = 2


class Matcher:
    def __init__(self, scanner: Scanner, initials: bytes) -> None:
        """`initials` has a flag for each byte. Only words that start with a flagged one are stemmed and compared."""
        self.scanner = scanner
        self.initials = initials
        self.unfinished = -1
        self.known: dict[int, int] = {}
        self.terms = zeros("q", 4 * 512)  # by part: its term; the run and the identifier that start there; spare
        self.whole_terms = zeros("q", 512)

    def read(self, data: bytes, skip_start: int, skip_end: int) -> int:
        """Takes the text that the next calls of `find` search, and returns its number of words."""
        scanner = self.scanner
        scanner.scan(data, 0, len(data), skip_start, skip_end)
        if 4 * scanner.count > len(self.terms):
            self.terms = zeros("q", 8 * scanner.count)
            self.whole_terms = zeros("q", 2 * scanner.count)
        if scanner.whole_count > len(self.whole_terms):
            self.whole_terms = zeros("q", 2 * scanner.whole_count)
        for part in range(scanner.count):
            self.terms[4 * part] = -1
            self.terms[4 * part + 1] = -1
            self.terms[4 * part + 2] = -1
            if self.initials[scanner.packed[scanner.places[part]]]:
                term = self.known.get(scanner.hashes[part])
                if term is None:
                    term = self.known[scanner.hashes[part]] = scanner.term(scanner.spell(part))
                self.terms[4 * part] = term
        for whole in range(scanner.whole_count):
            part = scanner.wholes[3 * whole]
            if self.terms[4 * part] >= 0:
                self.terms[4 * part + 1 + scanner.wholes[3 * whole + 2]] = whole
                self.whole_terms[whole] = scanner.whole_term(whole)
        if len(self.known) > 100000:
            self.known.clear()
        return scanner.count

    def find(self, steps: Sequence[Step], limit: int) -> list[tuple[int, int, int, int]]:
        """Up to `limit` places where the steps follow one another: start and end byte, first and end word.

        Afterwards `unfinished` is the first byte from which some steps follow up to the text's last word, or -1.
        """
        scanner = self.scanner
        self.unfinished = -1
        found: list[tuple[int, int, int, int]] = []
        _, whole, parts = steps[0]
        first = parts[0] if isinstance(parts[0], int) else -1
        start = 0
        while start < scanner.count and len(found) < limit:
            at = -1
            term = self.terms[4 * start]
            if term >= 0 and (
                term == first
                or term == whole
                or first < 0
                or self.terms[4 * start + 1] & self.terms[4 * start + 2] >= 0
            ):
                at = self._follow(steps, start)
            if at < 0:
                start += 1
            else:
                found.append((scanner.start_of(start), scanner.end_of(at - 1), start, at))
                start = at
        return found

    def _follow(self, steps: Sequence[Step], start: int) -> int:
        at = start
        for gap, whole, parts in steps:
            if at == self.scanner.count and self.unfinished < 0:
                self.unfinished = self.scanner.start_of(start)
            if at > start and not self._is_joined(at, gap):
                return -1
            after = self._take(at, whole) if whole else -1
            if after < 0:
                after = at
                for part in parts:
                    if after > at and not self._is_joined(after, SAME_LINE):
                        return -1
                    after = self._take_prefix(after, part) if isinstance(part, bytes) else self._take(after, part)
                    if after < 0:
                        return -1
            at = after
        return at

    def _take(self, at: int, term: int) -> int:
        """The part after the word at `at` if that is the term, else -1."""
        if at >= self.scanner.count:
            return -1
        for kind in range(2, 0, -1):
            whole = self.terms[4 * at + kind]
            if whole >= 0 and self.whole_terms[whole] == term:
                return self.scanner.wholes[3 * whole + 1] + 1
        return at + 1 if self.terms[4 * at] == term else -1

    def _take_prefix(self, at: int, prefix: bytes) -> int:
        scanner = self.scanner
        if at >= scanner.count or self.terms[4 * at] < 0:
            return -1
        if scanner.spelling(scanner.spell(at)).startswith(prefix):
            return at + 1
        run = self.terms[4 * at + 1]
        if run >= 0 and scanner.spelling(scanner.spell_whole(run)).startswith(prefix):
            return scanner.wholes[3 * run + 1] + 1
        return -1

    def _is_joined(self, at: int, gap: int) -> bool:
        scanner = self.scanner
        if at >= scanner.count:
            return False
        for between in range(scanner.ends[at - 1], scanner.starts[at] if gap != ANYTHING else 0):
            byte = scanner.text[between]
            if byte == 10 if gap == SAME_LINE else 32 < byte < 0xFE:
                return False
        return True
