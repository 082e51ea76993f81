"""A hit of a ranked search. Its text and its explanation are worked out when they are first asked for."""

from __future__ import annotations

from bm25cli.errors import Bm25Error
from bm25cli.hits import Adjustment, Hit
from bm25cli.kernels.clock import LEVEL_MASK, RECORD_MARK, kind_in
from bm25cli.kernels.leaders import in_units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from datetime import datetime

    from bm25cli.hits import Line, TermScore
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.search.execution import Execution
    from bm25cli.search.files.reading import Text
    from bm25cli.search.query import Clause

    Span = tuple[int, int, int]  # start, end and field
    Mark = tuple[int, int, int]  # start and end byte, and the number of a clause
    Match = tuple[int, int, int, int]  # start and end byte, first and end word

SCORE_UNIT = 1 / in_units(1.0)
MOST_MARKS = 1000


class PassageHit(Hit):
    refuted: Mapping[int, int] = {}  # by clause, the places where its words were seen not to stand together
    bonuses: Sequence[Adjustment] = ()  # from the second stage
    has_neighbours = True  # the passages around it can be read
    _is_read = False
    _text: Text | None = None
    _spans: list[Span] | None = None
    _lines: list[Line] | None = None
    _marks_found: list[Mark] | None = None
    _best = -1  # where the best line starts

    def __init__(self, execution: Execution, candidate: Candidate) -> None:
        self.execution = execution
        self.candidate = candidate
        self.view = execution.context.snapshot.views[candidate[5]]
        self.file = candidate[2] - self.view.scope.base
        self.score = candidate[4] * SCORE_UNIT

    def rescore(self, units: int, reorder: bool) -> None:
        old = self.candidate
        self.candidate = (-units if reorder else old[0], old[1], old[2], old[3], units, old[5], old[6], old[7])
        self.score = units * SCORE_UNIT

    def add_bonus(self, reason: str, score: float) -> None:
        units = round(score / SCORE_UNIT)
        if units > 0:
            self.bonuses = (*self.bonuses, Adjustment(reason, units * SCORE_UNIT))
            self.rescore(self.candidate[4] + units, True)

    @property
    def place(self) -> tuple[int, int]:
        """The shard and the passage whose text is shown."""
        return self.candidate[6:]

    @property
    def path(self) -> str:  # type: ignore[override]
        return self.view.label(self.file)

    @property
    def _marks(self) -> int:
        shard, passage = self.place
        segment = self.view.shards[shard].segment
        return segment.marks.get(passage) if segment.records else 0

    @property
    def is_record(self) -> bool:  # type: ignore[override]
        return self._marks >= RECORD_MARK

    @property
    def opens_file(self) -> bool:
        return self.candidate[3] == 0 and not self.is_record

    @property
    def terms(self) -> Sequence[TermScore]:
        return self.execution.explain(self)

    @property
    def adjustments(self) -> Sequence[Adjustment]:
        classes = self.execution.classes
        found = []
        reasons = classes.reasons(self.candidate[5], self.file) if classes else ()
        score = self.execution.score(self) if reasons else 0.0
        for reason, factor in reasons:
            found.append(Adjustment(reason, score * (factor - 1)))
            score *= factor
        return [*found, *self.bonuses]

    @property
    def time(self) -> datetime | None:
        kind = kind_in(self._marks)
        if not kind:
            return None
        shard, passage = self.place
        stamp = self.view.shards[shard].segment.stamps.get(passage)
        clocks = self.execution.context.clocks
        return clocks.moment(clocks.timelines[self.candidate[5]].utc(stamp, kind, self.file))

    @property
    def level(self) -> str | None:
        if not self._marks & LEVEL_MASK:
            return None
        from bm25cli.analysis.levels import LEVELS

        return LEVELS[self._marks & LEVEL_MASK]

    def read(self) -> Text | None:
        """None if the file, or this part of it, has gone since it was indexed."""
        if not self._is_read:
            self._text = self.view.reader.passage(self.file, *self.place)
            self._is_read = True
        return self._text

    def release_text(self) -> None:
        self._is_read, self._text, self._spans = False, None, None
        if self.execution.context.read_last is self:
            self.execution.context.read_last = None

    def is_current(self) -> bool:
        """Whether its text is still there, or still holds a word of the query."""
        text = self.read()
        if text is None or text.is_as_indexed:
            return text is not None
        clauses = self._marked_clauses()
        return not clauses or any(self.find(clause, 1) for clause in clauses)

    def spans(self) -> list[Span]:
        """Its time stamp, or its definitions and headings."""
        if self._spans is None:
            text = self.read()
            self._spans = [] if text is None else self.view.spans_in(self.file, text)
        return self._spans

    def find(self, clause: Clause, limit: int = MOST_MARKS) -> list[Match]:
        """Where the clause is in the text. Of a phrase that runs on into the next passage, the part that is here."""
        context = self.execution.context
        if context.read_last is not self:
            text = self.read()
            if text is None:
                return []
            stamp = self.spans()[:1] if self.is_record else ()
            context.matcher_on(text.data, stamp[0] if stamp else (0, 0), self)
        if len(clause.patterns) > 1:
            return sorted(match for steps in clause.patterns for match in context.matcher.find(steps, limit))
        found = context.matcher.find(clause.patterns[0], limit)
        if context.matcher.unfinished >= 0 and len(found) < limit and clause.is_phrase and self.has_neighbours:
            from bm25cli.search.phrases import running_on

            found += running_on(self, clause)
        return found

    def _marked_clauses(self) -> list[Clause]:
        context = self.execution.context
        every_word = context.options.require_all
        return [each for each in context.clauses if each.weight or (every_word and each.is_stop_word)] + context.must

    def _present_text(self) -> Text:
        text = self.read()
        if text is None:
            raise Bm25Error(f"{self.path} has changed since the search")
        if self.has_neighbours and text.is_as_indexed and text.offset and self.view.reader.may_be_cut(*self.place):
            from bm25cli.search.files.positions import bytes_before

            text.column = bytes_before(self.view, self.file, *self.place)
        return text

    def _matches(self) -> list[Mark]:
        if self._marks_found is None:
            clauses = enumerate(self._marked_clauses())
            self._marks_found = sorted([(match[0], match[1], at) for at, each in clauses for match in self.find(each)])
        return self._marks_found

    @property
    def lines(self) -> Sequence[Line]:
        if self._lines is None:
            text = self._present_text()
            self._lines = text.lines()
            mark_lines(self._lines, text.offset, self._matches())
        return self._lines

    @property
    def best_line(self) -> Line:
        """The one with the most of the query in it. Only that line is made, unless the others have been asked for."""
        text = self._present_text()
        if self._best < 0:
            self._best = self._best_start(text.data)
        if self._lines is not None:
            return self._lines[text.data.count(b"\n", 0, self._best)]
        line = text.line_at(self._best)
        mark_lines([line], text.offset, self._matches())
        return line

    def only_line(self) -> tuple[int, bytes] | None:
        text = self.read()
        if text is None or not 0 <= text.data.find(b"\n") == len(text.data) - 1:
            return None
        return text.line, text.data[:-1].removesuffix(b"\r")

    def _best_start(self, data: bytes) -> int:
        matches = self._matches()
        held = clauses_by_line(data, matches)
        if len(held) < 2:
            return (
                min(held) if held else data.rfind(b"\n", 0, len(data) - len(data.lstrip()) if data.strip() else 0) + 1
            )
        worths = [self.execution.context.worth(clause) + 1e-6 for clause in self._marked_clauses()]
        merits = {start: sum([worths[clause] for clause in sorted(clauses)]) for start, clauses in held.items()}
        # A word that is being defined, or is in a heading, counts for more than one that is only used.
        if self.execution.has_fields(self):
            for start, clauses in clauses_by_line(data, within(matches, self.spans())).items():
                merits[start] += sum([worths[clause] for clause in sorted(clauses)]) / 2
        return max(merits, key=merits.__getitem__)

    def around(self, first: int, last: int) -> Sequence[Line]:
        own = {line.number: line for line in self.lines}
        if first in own and last in own:
            return self.lines[first - self.start_line : last - self.start_line + 1]
        return [own.get(line.number, line) for line in self.view.reader.lines(self.file, max(first, 1), last)]

    @property
    def symbol(self) -> str | None:
        from bm25cli.analysis.structure import symbol_of

        text, line = self.read(), self.best_line
        if text is None or self.is_record:
            return None
        start = line.offset - text.offset
        return symbol_of(text.data, self.spans(), start, start + len(line.data))


def mark_lines(lines: list[Line], offset: int, marks: list[Mark]) -> None:
    """Sets the lines' matches. The marks are in order, count from `offset`, and may overlap or span lines."""
    row = 0
    for start, end, _ in marks:
        while row + 1 < len(lines) and lines[row + 1].offset <= offset + start:
            row += 1
        for at in range(row, len(lines)):
            line = lines[at]
            first, last = max(offset + start - line.offset, 0), min(offset + end - line.offset, len(line.data))
            if last < 0:
                break
            if first >= last:
                continue
            if not isinstance(line.matches, list):
                line.matches = []
            if line.matches and first <= line.matches[-1][1]:
                line.matches[-1] = line.matches[-1][0], max(last, line.matches[-1][1])
            else:
                line.matches.append((first, last))


def clauses_by_line(data: bytes, marks: list[Mark]) -> dict[int, set[int]]:
    """By where each line starts."""
    held: dict[int, set[int]] = {}
    line_start = searched = 0
    for start, _, clause in marks:
        line_start = data.rfind(b"\n", searched, start) + 1 or line_start
        searched = start
        held.setdefault(line_start, set()).add(clause)
    return held


def within(marks: list[Mark], spans: list[Span]) -> list[Mark]:
    """The marks that start inside a span. Both are in order."""
    found = []
    at = 0
    for mark in marks:
        while at < len(spans) and spans[at][1] <= mark[0]:
            at += 1
        if at < len(spans) and spans[at][0] <= mark[0]:
            found.append(mark)
    return found
