"""Decides whether a new record is a hit, by the rules of a search but without an index.

A tail has no collection to tell rare words from common ones, so every idf is 1 and length does not count.
"""

from __future__ import annotations

import time

from bm25cli.analysis.analyzer import term_number
from bm25cli.analysis.levels import LEVELS, parse_level
from bm25cli.analysis.logs import record_cutter
from bm25cli.hits import Hit, Line, TermScore
from bm25cli.kernels.clock import EITHER_ORDER, LEVEL_MASK, NO_TIME, kind_in, order_evidence
from bm25cli.kernels.leaders import Timeline
from bm25cli.search.context import Context
from bm25cli.search.dispatch import is_exact
from bm25cli.search.files.reading import Text
from bm25cli.search.files.snapshot import Snapshot
from bm25cli.search.logs.clocks import Zone, is_day_first
from bm25cli.search.logs.record_filter import time_window, unclear_dates_error
from bm25cli.search.passages import MOST_MARKS, mark_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from datetime import datetime

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.shards import TermKey
    from bm25cli.options import SearchOptions
    from bm25cli.search.tail.assembly import Record

_RECENT = 2 * 86_400_000  # milliseconds


class LiveHit(Hit):
    def __init__(self, record: Record, lines: list[Line], terms: Sequence[TermScore], moment: datetime | None) -> None:
        self.path = record.source.label
        self.is_record = record.is_log
        self.score = sum(term.score for term in terms) + 0.0
        self._lines = lines
        self._terms = terms
        self._time = moment
        self._level = record.marks & LEVEL_MASK

    @property
    def lines(self) -> Sequence[Line]:
        return self._lines

    @property
    def terms(self) -> Sequence[TermScore]:
        return self._terms

    @property
    def time(self) -> datetime | None:
        return self._time

    @property
    def level(self) -> str | None:
        return LEVELS[self._level] if self._level else None


class _OnlyTheQuery(Snapshot):
    """No files, but the query's own words are known, so Chinese is cut as it would be in a text that held it."""

    def __init__(self, analyzer: Analyzer, texts: Sequence[str]) -> None:
        super().__init__([])
        tokens = analyzer.tokens(" ".join(texts).encode(errors="replace"))
        self._terms = [term_number(token.term.encode()) for token in tokens]

    def frequency(self, term: TermKey) -> int:
        return int(term in self._terms)


class Judge:
    def __init__(self, analyzer: Analyzer, options: SearchOptions, query: str, note: Callable[[str], None]) -> None:
        self._options = options
        self._note = note
        self._zone = Zone(options.tz)
        self._level = parse_level(options.level) if options.level else 0
        self._since, self._until = time_window(options)
        by_pattern = is_exact(analyzer, options, query, has_logs=True)
        words = "" if by_pattern else query
        context = Context(_OnlyTheQuery(analyzer, [words, *options.must, *options.must_not]), analyzer, options, words)
        self.k1 = context.model.k1
        self._matcher = context.matcher
        self._scoring = [clause for clause in context.clauses if clause.weight]
        required = [clause for clause in context.clauses if clause.is_required and options.require_all]
        self._required = required + context.must
        self._marked = self._scoring + [clause for clause in self._required if clause not in self._scoring]
        self._excluded = context.must_not
        self.pattern = None
        if by_pattern:
            from bm25cli.search.patterns.pattern import Pattern

            self.pattern = Pattern(query, options.syntax == "regex", options.case, options.whole_word)

    def may_match(self, text: bytes) -> bool:
        """False only if no record of the text can be a hit."""
        if self.pattern is not None:
            return next(self.pattern.lines(text, self._options.invert), None) is not None
        self._matcher.read(text, 0, 0)
        # A phrase may span a record's time stamp, which is not passed over here.
        return all(" " in clause.word or clause.is_in(self._matcher) for clause in self._required)

    def hits(self, record: Record) -> Iterator[LiveHit]:
        """For an exact search, the matching lines that were not given before; otherwise at most one hit."""
        given = record.given
        if self.pattern is not None:
            record.given = len(record.data)
            spans = [span for span in self.pattern.lines(record.data, self._options.invert) if span[0] >= given]
            if spans and self._passes_filters(record, moment := self._time_of(record)):
                starts = {record.offset + start for start, _ in spans}
                for at, line in enumerate(Text(record.data, record.offset, record.line).lines()):
                    if (line.offset in starts or (not at and spans[0][0] == 0)) and self._has_words(line.data, 0, 0):
                        line.matches = [span for span in self.pattern.spans(line.data) if span[0] < span[1]]
                        yield LiveHit(record, [line], (), self._zone.moment(moment))
            return
        text = Text(record.data, record.offset, record.line)
        stamp = record_cutter(record.source.log_format).stamp_in(text.data) if record.is_log else (0, 0)
        has_words = self._has_words(text.data, *stamp)
        if (given or has_words) and self._passes_filters(record, moment := self._time_of(record)):
            record.given = len(record.data)
            lines = text.lines()
            terms = self._mark(lines, text.offset)
            if lines := [line for line in lines if line.offset >= record.offset + given]:
                hit = LiveHit(record, lines, terms, self._zone.moment(moment))
                hit.continues = given > 0
                yield hit

    def _has_words(self, data: bytes, skip_start: int, skip_end: int) -> bool:
        if not (self._marked or self._excluded):
            return True
        self._matcher.read(data, skip_start, skip_end)
        return (
            all(clause.is_in(self._matcher) for clause in self._required)
            and (not self._scoring or any(clause.is_in(self._matcher) for clause in self._scoring))
            and not any(clause.is_in(self._matcher) for clause in self._excluded)
        )

    def _mark(self, lines: list[Line], offset: int) -> list[TermScore]:
        """Sets each line's matches, and scores the text that the matcher holds."""
        terms = []
        marks = []
        for number, clause in enumerate(self._marked):
            matches = [match for steps in clause.patterns for match in self._matcher.find(steps, MOST_MARKS)]
            marks += [(start, end, number) for start, end, _, _ in matches]
            if matches and clause.weight:
                part = len(matches) * (self.k1 + 1) / (len(matches) + self.k1)
                name = " ".join(term.text for term in clause.terms)
                terms.append(TermScore(name, clause.word, len(matches), 0, 1.0, part, clause.weight, (), clause.origin))
        mark_lines(lines, offset, sorted(marks))
        return terms

    def _passes_filters(self, record: Record, moment: int) -> bool:
        options, level = self._options, record.marks & LEVEL_MASK
        label = record.source.name
        if options.since or options.until:
            if moment == NO_TIME:
                self._note(f"{label}: {'--since' if options.since else '--until'} leaves out records that have no time")
            if moment == NO_TIME or not self._since <= moment <= self._until:
                return False
        if self._level and not level:
            self._note(f"{label}: --level leaves out records that have no level")
        return level >= self._level

    def _time_of(self, record: Record) -> int:
        kind, source, now = kind_in(record.marks), record.source, int(time.time() * 1000)
        timeline = Timeline(lambda day_first: (now, bool(day_first)), self._zone.offset)
        if kind >= EITHER_ORDER:
            source.date_order |= order_evidence(record.stamp)
            if not (source.date_order or self._options.date_order):
                # A record that has just been written is of today.
                readings = {timeline.utc(record.stamp, kind, day_first) for day_first in (0, 1)}
                if recent := [each for each in readings if abs(each - now) < _RECENT or len(readings) == 1]:
                    return recent[0]
                if self._options.since or self._options.until:
                    raise unclear_dates_error(source.name)
        return timeline.utc(record.stamp, kind, is_day_first(source.date_order, self._options))
