"""Folds hits that differ only in their variable parts. Memory grows with the groups, which are limited."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from itertools import islice

from bm25cli.analysis.levels import LEVELS
from bm25cli.analysis.logs import record_cutter
from bm25cli.analysis.templates import MAX_GROUPS, Grouper
from bm25cli.errors import Bm25Error
from bm25cli.hits import Group, Hit, Results
from bm25cli.kernels.clock import KIND_SHIFT, LEVEL_MASK
from bm25cli.search.counting import Counter, by_extent, records_in
from bm25cli.search.dispatch import find_hits, prepare
from bm25cli.search.filters import Filters, selected_files
from bm25cli.search.passages import SCORE_UNIT
from bm25cli.search.records import SAY_DATE_ORDER, UNCLEAR_DATES, log_files, unclear_dates
from bm25cli.search.timing import NO_TIME, Zone, milliseconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.options import SearchOptions
    from bm25cli.search.execution import Execution
    from bm25cli.search.snapshot import Snapshot

    Key = tuple[int, int, bytes]  # the template's number, the level and the classes of the first and last exception

_WITH_BONUSES = 100  # no more hits than this get points from the second stage of ranking
_EXCEPTION = re.compile(rb"\n(?:Caused by: )?([\w.$]{1,200}(?:Error|Exception|Throwable))\b")
_OVERFLOW = (MAX_GROUPS, 0, b"")


class _Tally:
    __slots__ = ("best", "count", "first", "last", "score", "time")

    def __init__(self, best: Hit | Candidate, score: float, time: int) -> None:
        self.count = 0
        self.first = self.last = self.time = time
        self.best = best
        self.score = score


class Tallies(dict["Key", _Tally]):
    def __init__(self) -> None:
        self.grouper = Grouper()

    def key(self, record: bytes, level: int, log_format: str) -> Key:
        line, _, trace = record.lstrip(b"\0").removeprefix(BOM_UTF8).partition(b"\n")
        reading = record_cutter(log_format).read(line) if log_format else None
        if reading is not None and reading.stop:
            line = line[: reading.start] + line[reading.stop :]
        thrown = _EXCEPTION.findall(record) if trace else None
        key = self.grouper.add_bytes(line), level, thrown[0] + thrown[-1] if thrown else b""
        return key if len(self) < MAX_GROUPS or key in self else _OVERFLOW

    def add(self, key: Key, time: int, score: float, hit: Hit | Candidate) -> None:
        tally = self.get(key)
        if tally is None:
            tally = self[key] = _Tally(hit, score, time)
        tally.count += 1
        if time > tally.last:
            tally.last = time
        if time != NO_TIME and (time < tally.first or tally.first == NO_TIME):
            tally.first = time
        if score > tally.score or (score == tally.score and time > tally.time):
            tally.best, tally.score, tally.time = hit, score, time

    def key_of(self, hit: Hit, snapshot: Snapshot, formats: dict[str, str]) -> Key:
        if not hit.is_record:
            return self.key(hit.best_line.data, 0, "")
        if hit.path not in formats:
            formats[hit.path] = _format_of(snapshot, hit.path)
        record = b"\n".join([line.data for line in hit.lines])
        return self.key(record, LEVELS.index(hit.level or "unknown"), formats[hit.path])


def grouped(snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, notes: list[str]) -> Results:
    """The best hit of each group, the newest of equals. Groups of equal score come largest first."""
    results = Results()
    results.notes, results.problems = notes, list(snapshot.problems)
    every = options.but(group=False, top=None, sort="path", read_text=True)
    hits = find_hits(snapshot, analyzer, every, query, results)  # grouping depends on the order, so that is fixed
    tallies, execution = Tallies(), None
    formats: dict[str, str] = {}
    if results.exact or options.max_count or options.by_file or options.unit == "file":
        for hit in hits:
            tallies.add(tallies.key_of(hit, snapshot, formats), milliseconds_of(hit.time), hit.score, hit)
    else:
        counter = Counter(Filters(prepare(snapshot, analyzer, every, query), []), logs_only=False)
        execution = counter.execution
        _tally_passages(counter, tallies, results.notes)
        leaders = find_hits(snapshot, analyzer, every.but(sort="score", top=_WITH_BONUSES), query, Results())
        for hit in islice(leaders, _WITH_BONUSES if query.strip() else 0):
            tally = tallies.get(tallies.key_of(hit, snapshot, formats))
            if tally is not None and hit.score > tally.score:
                tally.best, tally.score = hit, hit.score
    for label in unclear_dates(log_files(snapshot, selected_files(snapshot, options)), options)[:1]:
        if options.sort == "time":
            raise Bm25Error(f"{label}: {UNCLEAR_DATES}\n{SAY_DATE_ORDER}")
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
    groups = list(tallies.items())  # as they first appear, which is the order by path
    if options.sort == "score":
        groups.sort(key=lambda group: (-group[1].score, -group[1].count, -group[1].last))
    elif options.sort == "time":
        groups.sort(key=lambda group: (group[1].first == NO_TIME, group[1].first))
    rank = 0
    for (number, _, _), tally in groups:
        if isinstance(tally.best, Hit):
            hit = tally.best
        else:
            assert execution is not None
            hit = passage = execution.hit_for(tally.best)
            if not (execution.confirm(passage) and passage.is_current()):
                continue
        template = tallies.grouper.template(number).removeprefix("[]").strip()
        hit.rank = rank = rank + 1
        hit.group = Group(tally.count, zone.moment(tally.first), zone.moment(tally.last), template)
        yield hit


def _tally_passages(counter: Counter, tallies: Tallies, notes: list[str]) -> None:
    execution = counter.execution
    context = execution.context
    key, add = tallies.key, tallies.add
    for batch in counter.batches("path"):
        for view, file, shard, extent, candidates in by_extent(context.snapshot, batch):
            number = candidates[0][5]
            log_format = view.catalog.traits(file).log_format
            if not log_format:
                for hit in map(execution.hit_for, candidates):
                    if execution.confirm(hit) and hit.is_current():
                        add(key(hit.best_line.data, 0, ""), NO_TIME, hit.score, hit.candidate)
                continue
            segment, utc = view.shards[shard].segment, context.clocks.timelines[number].utc
            marks_of, stamp_of = segment.marks.get, segment.stamps.get
            for candidate, record in zip(candidates, records_in(view, file, shard, extent, candidates), strict=True):
                if record is not None:
                    marks = marks_of(candidate[7])
                    time = utc(stamp_of(candidate[7]), marks >> KIND_SHIFT & 7, file)
                    add(key(record, marks & LEVEL_MASK, log_format), time, candidate[4] * SCORE_UNIT, candidate)
                elif (note := f"{view.label(file)}: it has changed, so some records are not counted") not in notes:
                    notes.append(note)


def _format_of(snapshot: Snapshot, path: str) -> str:
    if place := snapshot.locate(path):
        return snapshot.views[place[0]].catalog.traits(place[1]).log_format
    for view in snapshot.views:  # a stream, which has no real path
        if path in view.place.files.values():
            return view.catalog.traits(next(view.files())).log_format
    return ""
