"""What a line takes from its passage: its score, its time and its level."""

from __future__ import annotations

from bm25cli.kernels.clock import UTC, WALL_CLOCK
from bm25cli.search.context import Context
from bm25cli.search.execution import Execution
from bm25cli.search.filters import Filters, selected_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.options import SearchOptions
    from bm25cli.search.files.snapshot import Snapshot
    from bm25cli.search.passages import PassageHit
    from bm25cli.search.patterns.pattern import Pattern

_MOST_CHARACTERS = 1000  # of a pattern's words that are scored
_OPERATORS = str.maketrans('"*', "  ")
_NO_SCORE = (0, 0)


class Scoring:
    """The first stage of a ranked search for the pattern's words. The line is the proof that they stand together, so
    the passage is not read for that, and there are no bonuses."""

    def __init__(
        self, snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, pattern: Pattern, notes: list[str]
    ) -> None:
        words = "" if options.invert else pattern.words[:_MOST_CHARACTERS].translate(_OPERATORS)
        ranking = options.but(syntax="words", unit="passage", require_all=False, relevant=(), expand=False)
        self.context = context = Context(snapshot, analyzer, ranking, words)
        filters = Filters(context, notes)
        self.allowed = filters.allowed or selected_files(snapshot, options)
        self.records = filters.records
        self._roles = filters.unfiltered_roles
        self._execution: Execution | None = None
        self.order = options.sort
        if self.order == "score" and not any(context.frequency(t) for each, _ in self._roles for t in each.terms):
            self.order = "path"

    @property
    def execution(self) -> Execution:
        if self._execution is None:
            self._execution = Execution(self.context, self._roles, self.allowed, self.order, records=self.records)
        return self._execution

    def judge(self, view: int, shard: int, passage: int) -> tuple[int, int] | None:
        """The numbers that order a passage's lines, or None if a filter leaves it out."""
        execution = self._execution or self.execution
        candidate = execution.ranker.candidate_at(view, shard, passage)
        if candidate is None:
            return None
        if self.order == "score" and not (candidate[4] and execution.scorer.is_found):
            return _NO_SCORE
        return candidate[:2]

    def passage(self, view: int, shard: int, passage: int) -> tuple[PassageHit | None, bool]:
        candidate = self.execution.ranker.candidate_at(view, shard, passage)
        if candidate is None:
            return None, False
        return self.execution.hit_for(candidate), bool(self._roles) and self.execution.scorer.is_found

    def best(self, wanted: int, after: Candidate | None) -> list[Candidate]:
        """The next best passages, whether or not they have a matching line."""
        leaders = self.execution.ranker.collect(wanted, after)
        return [leaders.get(rank) for rank in range(leaders.sort())]

    def extents_out_of_time(self, view: int, shard: int) -> Iterator[int]:
        """Those in which no record can pass the filters on time and level, as far as their totals tell."""
        options, records = self.context.options, self.records
        by_time = bool(options.since or options.until)
        if records is None or not (by_time or records.level):
            return
        catalog = self.context.snapshot.views[view].catalog
        stored = catalog.segments[shard]
        for extent, file in enumerate(catalog.owners(shard)):
            if file < 0 or not self.allowed[view][file]:
                continue
            if not stored.of_extent("with time" if by_time else "with level", extent):
                yield extent
            # Other kinds of stamp lack a year, may have the day first or are mixed, and so are not kept in order.
            elif by_time and (kind := stored.of_extent("clock", extent)) in (UTC, WALL_CLOCK):
                utc = self.context.clocks.timelines[view].utc
                oldest, newest = (utc(stored.of_extent(end, extent), kind, file) for end in ("oldest", "newest"))
                if max(oldest, newest) < records.since or min(oldest, newest) > records.until:
                    yield extent
