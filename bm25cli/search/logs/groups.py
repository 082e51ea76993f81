"""Folds hits that differ only in their variable parts. Memory grows with the groups, which are limited."""

from __future__ import annotations

from itertools import islice

from bm25cli.analysis.levels import LEVELS
from bm25cli.analysis.logs import record_cutter
from bm25cli.analysis.templates import MAX_GROUPS, Grouper
from bm25cli.hits import Group, Hit, Results
from bm25cli.kernels.clock import NO_TIME
from bm25cli.kernels.leaders import in_units
from bm25cli.kernels.tallies import Tallier, Tally
from bm25cli.search.dispatch import find_hits, prepare
from bm25cli.search.filters import Filters, selected_files
from bm25cli.search.logs.clocks import Zone, milliseconds_of
from bm25cli.search.logs.counting import HitCounter
from bm25cli.search.logs.record_filter import (
    SAY_DATE_ORDER,
    UNCLEAR_DATES,
    log_files,
    unclear_dates,
    unclear_dates_error,
)
from bm25cli.search.logs.record_runs import runs_in
from bm25cli.search.ranked import refined_pool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.options import SearchOptions
    from bm25cli.search.execution import Execution
    from bm25cli.search.files.snapshot import Snapshot

_MAX_REMEMBERED_BYTES = 32 << 20
_OVERFLOW = (MAX_GROUPS, b"")


class Tallies(dict[tuple[int, bytes], Tally]):
    """By the number of the template and the rest of the signature."""

    def __init__(self) -> None:
        self.grouper = Grouper()
        self.tallier = Tallier(self._choose, _MAX_REMEMBERED_BYTES)

    def _choose(self, shape: bytes, rest: bytes) -> Tally:
        key = self.grouper.add(shape), rest
        return self.setdefault(key if len(self) < MAX_GROUPS or key in self else _OVERFLOW, Tally())

    def tally_of(self, hit: Hit, record: bytes, stamp: tuple[int, int]) -> Tally:
        return self.tallier.tally_of(record, LEVELS.index(hit.level or "unknown"), *stamp)

    def add(self, hit: Hit, record: bytes, stamp: tuple[int, int]) -> None:
        tally = self.tally_of(hit, record, stamp)
        if tally.add(milliseconds_of(hit.time), in_units(hit.score)):
            tally.best = hit


def grouped(snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, notes: list[str]) -> Results:
    """The best hit of each group, the newest of equals. Groups of equal score come largest first."""
    results = Results()
    results.notes, results.problems = notes, list(snapshot.problems)
    every = options.but(group=False, top=None, sort="path", read_text=True)
    hits = find_hits(snapshot, analyzer, every, query, results)  # grouping depends on the order, so that is fixed
    tallies, execution = Tallies(), None
    if results.exact or options.max_count or options.by_file or options.unit == "file":
        for hit, record, stamp in _with_records(hits, snapshot):
            tallies.add(hit, record, stamp)
    else:
        filters = Filters(prepare(snapshot, analyzer, every, query), [])
        counter = HitCounter(filters, logs_only=False)
        execution = counter.execution
        _tally_passages(counter, tallies, results.notes)
        _give_bonuses(filters, execution, tallies)
    for label in unclear_dates(log_files(snapshot, selected_files(snapshot, options)), options)[:1]:
        if options.sort == "time":
            raise unclear_dates_error(label)
        results.notes.append(f"{label}: {UNCLEAR_DATES}, and are read month first. {SAY_DATE_ORDER}")
    return with_groups(results, tallies, execution, options)


def with_groups(results: Results, tallies: Tallies, execution: Execution | None, options: SearchOptions) -> Results:
    if _OVERFLOW in tallies:
        results.notes.append(f"there are over {MAX_GROUPS:,} kinds of record; all further ones share the group <*>")
    results.is_cut = options.top is not None and len(tallies) > options.top
    results.hits = islice(_in_order(tallies, execution, options), options.top)
    return results


def _in_order(tallies: Tallies, execution: Execution | None, options: SearchOptions) -> Iterator[Hit]:
    zone = Zone(options.tz)
    groups = [group for group in tallies.items() if group[1].count]  # as they first appear, which is by path
    if options.sort == "score":
        groups.sort(key=lambda group: (-group[1].units, -group[1].count, -group[1].last))
    elif options.sort == "time":
        groups.sort(key=lambda group: (group[1].first == NO_TIME, group[1].first))
    rank = 0
    for (number, _), tally in groups:
        if isinstance(tally.best, Hit):
            hit = tally.best
        else:
            assert execution is not None and tally.best is not None
            hit = passage = execution.hit_for(tally.best)
            if not (execution.confirm(passage) and passage.is_current()):
                continue
        template = tallies.grouper.template(number)
        hit.rank = rank = rank + 1
        hit.group = Group(tally.count, zone.moment(tally.first), zone.moment(tally.last), template)
        yield hit


def _tally_passages(counter: HitCounter, tallies: Tallies, notes: list[str]) -> None:
    execution = counter.execution
    context = execution.context
    for batch in counter.batches(in_order=True):
        for run in runs_in(context.snapshot, batch):
            if not run.log_format:
                for hit in map(execution.hit_for, run.candidates()):
                    if execution.confirm(hit) and hit.is_current():
                        tally = tallies.tally_of(hit, hit.best_line.data, (0, 0))
                        if tally.add(NO_TIME, in_units(hit.score)):
                            tally.best = hit.candidate  # a hit would hold on to its text
                continue
            cutter, timeline = record_cutter(run.log_format), context.clocks.timelines[run.view_number]
            if tallies.tallier.add_records(batch, run.first, run.records(), cutter, run.segment, timeline, run.file):
                note = f"{run.view.label(run.file)}: it has changed, so some records are not counted"
                notes += [note] * (note not in notes)


def _give_bonuses(filters: Filters, execution: Execution, tallies: Tallies) -> None:
    """The second stage of ranking adds to a few hits, which may then be the best of their groups."""
    context = filters.context
    if context.model.is_plain or not filters.unfiltered_roles:
        return
    pool = [hit for hit in refined_pool(filters) if execution.at(*hit.candidate[5:]) and hit.is_current()]
    for hit, record, stamp in _with_records(pool, context.snapshot):
        tally = tallies.tally_of(hit, record, stamp)
        if in_units(hit.score) > tally.units:
            tally.best, tally.units = hit, in_units(hit.score)


def _with_records(hits: Iterable[Hit], snapshot: Snapshot) -> Iterator[tuple[Hit, bytes, tuple[int, int]]]:
    """Each with the text that decides its group, and the place of the stamp in that."""
    formats: dict[str, str] = {}
    for hit in hits:
        if not hit.is_record:
            yield hit, hit.best_line.data, (0, 0)
            continue
        log_format = formats.get(hit.path) or formats.setdefault(hit.path, _format_of(snapshot, hit.path))
        record = b"\n".join([line.data for line in hit.lines])
        yield hit, record, record_cutter(log_format).stamp_in(record)


def _format_of(snapshot: Snapshot, path: str) -> str:
    if place := snapshot.locate(path):
        return snapshot.views[place[0]].catalog.traits(place[1]).log_format
    for view in snapshot.views:  # a stream, which has no real path
        if path in view.place.files.values():
            return view.catalog.traits(next(view.files())).log_format
    return ""
