"""Text to clauses. Anything is a query: the only syntax is a "phrase" and a prefix*."""

from __future__ import annotations

from itertools import pairwise

from bm25cli.analysis.analyzer import term_number
from bm25cli.analysis.stop_words import ENGLISH
from bm25cli.errors import Bm25Error
from bm25cli.kernels.folded_text import HAN_MARKER
from bm25cli.kernels.matcher import ANYTHING, BLANKS, SAME_LINE
from bm25cli.search.query import Clause, Term, single_term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.matcher import Step
    from bm25cli.options import SearchOptions
    from bm25cli.search.files.snapshot import Snapshot

LONGEST_QUERY = 32_768  # characters
JOINED_WEIGHT = 0.3
LONGEST_CHINESE_WORD = 8
_CHINESE_STOPS = str.maketrans("，。、；！？", "      ")


class Unit:
    """A word, an identifier or a character of the query."""

    __slots__ = ("end", "marker", "parts", "spellings", "start", "whole")

    def __init__(self, start: int, marker: int) -> None:
        self.start = start
        self.end = start
        self.marker = marker
        self.spellings: list[bytes] = []
        self.parts: list[bytes] = []  # their stems
        self.whole = b""


class Parser:
    def __init__(self, snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions) -> None:
        self._snapshot = snapshot
        self._analyzer = analyzer
        self._options = options

    def parse(self, text: str) -> list[Clause]:
        """The clauses in order. A word that is repeated is one clause that weighs more."""
        if len(text) > LONGEST_QUERY:
            raise Bm25Error(f"the query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}")
        stop_words = self.stop_words()
        merged: dict[object, Clause] = {}
        for chunk, is_phrase in _chunks(text):
            for clause in self._clauses(chunk.encode(errors="replace"), is_phrase, stop_words):
                key = (
                    clause.terms[0].text if len(clause.terms) == 1 and not clause.needs_order else repr(clause.patterns)
                )
                first = merged.setdefault((key, clause.weight > 0, clause.is_stop_word), clause)
                if first is not clause:
                    first.weight += clause.weight
                    first.is_required |= clause.is_required
        clauses = list(merged.values())
        if not all(clause.is_stop_word for clause in clauses):
            for clause in clauses:
                clause.weight *= not clause.is_stop_word
        return clauses

    def parse_as_one(self, text: str) -> Clause:
        """The text as one word: a phrase if it has several."""
        clauses = self.parse(text)
        if len(clauses) == 1 and len(text.split()) == 1:
            return clauses[0]
        units = self.units(text.encode(errors="replace"))
        if not units:
            raise Bm25Error(f"{text!r} has no word in it, so it cannot be required or excluded; search with -F or -E")
        return self._sequence(text, units, ANYTHING)

    def joined_words(self, clauses: Sequence[Clause]) -> list[Clause]:
        """For `rate limit`, the one word `ratelimit`, if some text has it. That also stands for `RateLimit`."""
        known = {term.text.encode() for clause in clauses for term in clause.terms}
        words = [clause.word if clause.weight and clause.word.isascii() else "" for clause in clauses]
        found = []
        for first, second in pairwise(words):
            if first.isalpha() and second.isalpha():
                stem = self._analyzer.stem((first + second).lower().encode())
                if stem not in known and self._snapshot.frequency(term_number(stem)):
                    known.add(stem)
                    found.append(single_term(f"{first} {second}", stem, JOINED_WEIGHT, "joined"))
                    found[-1].is_required = False
        return found

    def stop_words(self) -> frozenset[bytes]:
        if self._options.stop_words is None:
            return ENGLISH if self._analyzer.language in ("english", "porter", "none") else frozenset()
        return frozenset(
            b"".join(unit.spellings)
            for word in self._options.stop_words
            for unit in self.units(word.encode(errors="replace"))
        )

    def units(self, data: bytes) -> list[Unit]:
        scanner = self._analyzer.scanner
        scanner.scan(data, 0, len(data))
        # A run's whole comes before that of its identifier, so the widest stays.
        wholes = {scanner.wholes[3 * whole]: whole for whole in range(scanner.whole_count)}
        units = []
        part = 0
        while part < scanner.count:
            unit = Unit(scanner.start_of(part), scanner.marker(part))
            last = part
            if part in wholes:
                last = scanner.wholes[3 * wholes[part] + 1]
                unit.whole = scanner.stemmed(scanner.spell_whole(wholes[part]))
            for each in range(part, last + 1):
                size = scanner.spell(each)
                unit.spellings.append(scanner.spelling(size))
                unit.parts.append(scanner.stemmed(size))
            unit.end = scanner.end_of(last)
            if unit.whole and part == last:  # C++ is not C
                unit.parts, unit.spellings, unit.whole = [unit.whole], [unit.whole], b""
            units.append(unit)
            part = last + 1
        return units

    def _clauses(self, data: bytes, is_phrase: bool, stop_words: frozenset[bytes]) -> Iterator[Clause]:
        units = self.units(data)
        if not units:
            return
        if is_phrase:
            yield self._sequence(f'"{data.decode()}"', units, ANYTHING)
            return
        if len(units) > 1 and units[-1].spellings == [b"s"] and data[: units[-1].start].endswith((b"'", "’".encode())):
            units.pop()
        start = 0
        for end in range(1, len(units) + 1):
            is_alike = end < len(units) and units[end].marker == units[start].marker
            if is_alike and (not units[end].marker or units[end].start == units[end - 1].end):
                continue
            run = units[start:end]
            word = data[run[0].start if start else 0 : run[-1].end if end < len(units) else len(data)].decode()
            start = end
            if run[0].marker == HAN_MARKER:
                yield from self._chinese(data, run)
            elif end == len(units) and data[run[-1].end :] == b"*" and not run[0].marker:
                yield self._sequence(word, run, SAME_LINE, is_prefix=True)
            elif len(run) == 1 and len(run[0].parts) == 1:
                clause = single_term(word, run[0].parts[0])
                clause.is_stop_word = run[0].spellings[0] in stop_words
                yield from self._with_synonyms(clause)
            else:
                yield from self._with_synonyms(self._sequence(word, run, SAME_LINE))

    def _sequence(self, word: str, units: Sequence[Unit], gap: int, is_prefix: bool = False) -> Clause:
        clause = Clause(word)
        steps: list[Step] = []
        for at, unit in enumerate(units):
            is_open = is_prefix and unit is units[-1]
            stems = unit.parts[:-1] if is_open else unit.parts
            parts = [clause.add_term(stem) for stem in stems]
            wanted: list[int | bytes] = [term_number(stem) for stem in stems]
            whole = b"" if is_open else unit.whole
            if is_open:
                # Twice, so that the text is consulted: a stem also stands for spellings that lack the prefix.
                parts += [self._add_prefix(clause, unit.spellings[-1])] * 2
                wanted.append(unit.spellings[-1])
            clause.groups.append((clause.add_term(whole) if whole else -1, parts))
            is_touching = at and unit.marker and units[at - 1].marker and units[at - 1].end == unit.start
            steps.append((BLANKS if is_touching else gap, term_number(whole) if whole else 0, wanted))
        clause.patterns.append(steps)
        if is_prefix and (start := _start_of_id(units[-1])):
            clause.groups[-1] = self._add_prefix(clause, start), clause.groups[-1][1]
            clause.patterns.append([*steps[:-1], (gap, 0, [start])])
        return clause

    def _add_prefix(self, clause: Clause, prefix: bytes) -> int:
        from bm25cli.search.vocabulary import terms_with_prefix

        terms = terms_with_prefix(self._snapshot, self._analyzer, prefix)
        return clause.add_term(prefix + b"*", self._snapshot.joined(terms))

    def _chinese(self, data: bytes, run: Sequence[Unit]) -> Iterator[Clause]:
        """Characters and words score. What is required is that each word's characters stand together."""
        characters = [unit.parts[0] for unit in run]
        words = {
            (start, end): b"".join(characters[start:end])
            for start in range(len(run))
            for end in range(start + 2, min(start + LONGEST_CHINESE_WORD, len(run)) + 1)
        }
        words = {place: word for place, word in words.items() if self._snapshot.frequency(term_number(word))}
        longest = dict(list(words))
        start = 0
        while start < len(run):
            end = longest.get(start, start + 1)
            while start not in longest and end < len(run) and end not in longest:
                end += 1
            typed = data[run[start].start : run[end - 1].end].decode()
            together = self._sequence(typed, run[start:end], SAME_LINE)
            together.weight = 0
            yield together
            for first in range(start, end):
                for last in range(longest.get(first, 0), first + 1, -1):
                    if (first, last) in words:
                        clause = single_term(typed, words[first, last])
                        clause.patterns = self._sequence(typed, run[first:last], SAME_LINE).patterns
                        for each in self._with_synonyms(clause):
                            each.is_required = False
                            yield each
            for character in characters[start:end]:
                clause = single_term(typed, character)
                clause.is_required = False
                yield clause
            start = end

    def _with_synonyms(self, clause: Clause) -> Iterator[Clause]:
        """Synonyms of one term each count as one term. Any other is a further word that can find a hit."""
        if not self._options.synonyms:
            yield clause
            return
        own = {term.text for term in clause.terms}
        others: list[Clause] = []
        for group in self._options.synonyms:
            members = [self._synonym(word) for word in group]
            if any(member and {term.text for term in member.terms} == own for member in members):
                others += [member for member in members if member and {term.text for term in member.terms} != own]
        joinable = [other for other in others if not other.needs_order and not clause.needs_order]
        if joinable:
            texts = list(dict.fromkeys(each.terms[0].text for each in (clause, *joinable)))
            clause.terms = [
                Term("|".join(texts), self._snapshot.joined([term_number(text.encode()) for text in texts]))
            ]
            for other in joinable:
                clause.patterns += other.patterns
                clause.initials += other.initials
        yield clause
        for other in others:
            if other not in joinable:
                other.is_required = False
                other.origin = "synonym"
                yield other

    def _synonym(self, word: str) -> Clause | None:
        units = self.units(word.encode(errors="replace"))
        if not units:
            return None
        clause = self._sequence(word, units, ANYTHING)
        joined = b"".join(unit.parts[0] for unit in units)
        if all(unit.marker == HAN_MARKER for unit in units) and self._snapshot.frequency(term_number(joined)):
            patterns = clause.patterns
            clause = single_term(word, joined)
            clause.patterns, clause.initials = patterns, bytes(unit.parts[0][0] for unit in units)
        return clause


def _start_of_id(unit: Unit) -> bytes:
    """`abc1234` has two parts, but the hexadecimal id that goes on from it has one."""
    spelling = b"".join(unit.spellings)
    is_mixed = len(unit.spellings) == 2 and unit.spellings[0].isdigit() != unit.spellings[1].isdigit()
    is_one_run = unit.end - unit.start == len(spelling)
    return spelling if is_mixed and is_one_run and not spelling.strip(b"0123456789abcdef") else b""


def _chunks(text: str) -> Iterator[tuple[str, bool]]:
    """Words, and phrases: those start with a quote at the start of a word and end at the next quote."""
    if not text.isascii():
        text = text.translate(_CHINESE_STOPS)
    start = 0
    opening = text.find('"')
    while opening >= 0 and (closing := text.find('"', opening + 1)) >= 0:
        if opening == start or text[opening - 1].isspace() or text[opening - 1] >= "\u3000":
            yield from ((word, False) for word in text[start:opening].split())
            yield text[opening + 1 : closing], True
            start = closing + 1
            opening = text.find('"', start)
        else:
            opening = closing
    yield from ((word, False) for word in text[start:].split())
