"""Runs an exact search over the files of a snapshot."""

from __future__ import annotations

from codecs import BOM_UTF8

from bm25cli.kernels.line_finder import LineFinder, as_flags
from bm25cli.search.exact.lines import LineHit, Origin, lines_around
from bm25cli.search.exact.narrowing import Narrower, Terms, bits_of, plan_of
from bm25cli.search.exact.ordering import in_order
from bm25cli.search.exact.scanning import NO_PASSAGE, FileScanner
from bm25cli.search.exact.scoring import Scoring
from bm25cli.search.files.reading import Text
from bm25cli.search.path_order import path_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.hits import Line, Results
    from bm25cli.kernels.line_finder import Row
    from bm25cli.options import SearchOptions
    from bm25cli.search.exact.bulk_search import Job
    from bm25cli.search.files.snapshot import Snapshot
    from bm25cli.search.passages import PassageHit
    from bm25cli.search.path_order import Key
    from bm25cli.search.query import Clause

    Candidates = dict[tuple[int, int], int]  # by view and shard, a bit for each passage

# The best passages are read first, in up to two rounds, if a round is a small share of all candidates.
FIRST_ROUND = 128
_GROWTH = 32


class ExactSearch(Origin):
    def __init__(
        self, snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, results: Results
    ) -> None:
        super().__init__(query, options)
        self.views = snapshot.views
        self.scoring = scoring = Scoring(snapshot, analyzer, options, self.pattern, results.notes)
        self._context = context = scoring.context
        self._judge = scoring.judge if scoring.order != "path" or scoring.records else None
        self._tests_words = bool(context.must or context.must_not) and not options.by_file
        self._split_files: list[set[int]] = [set() for _ in self.views]
        results.exact, results.documents, results.k1 = True, context.documents, context.model.k1

    def hits(self) -> Iterator[LineHit]:
        paths: dict[int, str] = {}
        by_file = self.options.by_file
        for row in self._rows():
            path = paths.get(row[2])
            if path is None:
                view = self.views[row[6]]
                path = paths[row[2]] = view.label(row[2] - view.scope.base)
            elif by_file:
                continue
            yield LineHit(self, path, row)

    def _rows(self) -> Iterator[Row]:
        candidates = self._candidates()
        if self.scoring.order == "path":
            rows: Iterator[Row] = (row for rows in self._scan(candidates) for row in rows)
            split: Iterator[Row] = (row for rows in self._scan_split_files() for row in rows)
        else:
            rows, split = self._best_first(candidates), in_order(self._scan_split_files())
        if not any(self._split_files):
            return rows
        from heapq import merge

        return merge(rows, split, key=self._path_key) if self.options.sort == "path" else merge(rows, split)

    def _candidates(self) -> Candidates:
        plan = None if self.options.invert else plan_of(self.pattern.needs)
        terms = Terms(self._context.analyzer)
        found = {}
        for at, view in enumerate(self.views):
            for number, shard in enumerate(view.shards):
                if not shard.live_extents:
                    continue
                narrower = Narrower(view, number, self._context.snapshot.cursor, terms)
                among = narrower.everything
                for extent in self.scoring.extents_out_of_time(at, number):
                    among ^= bits_of(view.passages_of(number, extent))
                if bits := narrower.narrow(plan, among):
                    found[at, number] = bits
                self._split_files[at].update(file for file in narrower.split_files if self.scoring.allowed[at][file])
        return found

    def _best_first(self, candidates: Candidates) -> Iterator[Row]:
        """The top of a long list comes before the rest has been read."""
        wanted, after = FIRST_ROUND, None
        count = sum(bits.bit_count() for bits in candidates.values())
        given: set[tuple[int, int, int]] = set()
        # With -m, a line counts only if few stand before it in its file.
        while self.scoring.order == "score" and not self.options.max_count and wanted * _GROWTH <= count:
            best = self.scoring.best(wanted, after)
            chosen: Candidates = {}
            for candidate in best:
                view, shard, passage = place = candidate[5:]
                if self.scoring.judge(*place) == candidate[:2]:
                    chosen[view, shard] = chosen.get((view, shard), 0) | 1 << passage
                    given.add(place)
            chosen = {key: bits & candidates.get(key, 0) for key, bits in chosen.items()}
            yield from in_order(self._scan(chosen, with_changed=False))
            if len(best) < wanted or len(given) > FIRST_ROUND:
                break
            wanted, after = wanted * _GROWTH, best[-1]
        # These are read again, since that is how their files are found to have changed.
        rest = in_order(self._scan(candidates))
        yield from (row for row in rest if row[6:] not in given) if given else rest

    def _scanner(self, view: int) -> FileScanner:
        return FileScanner(self.views[view], view, self.find, self._judge, self.scoring.order == "score")

    def _scan(self, candidates: Candidates, with_changed: bool = True) -> Iterator[list[Row]]:
        finders: list[dict[int, LineFinder]] = [{} for _ in self.views]
        for (at, number), bits in candidates.items():
            shard = self.views[at].shards[number]
            finders[at][number] = LineFinder(at, number, shard, as_flags(bits, shard.segment))
        jobs = []
        for at, mask in enumerate(self.scoring.allowed):
            allowed = bytearray(mask)
            for file in self._split_files[at]:
                allowed[file] = 0
            jobs.append(sorted([job for finder in finders[at].values() for job in finder.extents(memoryview(allowed))]))
        for at, run in self._in_turn(jobs):
            scanner = self._scanner(at)
            yield from self._kept(scanner.scan(finders[at], run, with_changed), scanner)

    def _scan_split_files(self) -> Iterator[list[Row]]:
        """A match may cross the cut in a very long line, so such files are read whole."""
        for at, run in self._in_turn([[(file, 0, 0, 0) for file in sorted(files)] for files in self._split_files]):
            scanner = self._scanner(at)
            yield from self._kept((rows for job in run for rows in scanner.scan_whole(job[0])), scanner)

    def _in_turn(self, jobs: list[list[Job]]) -> Iterable[tuple[int, list[Job]]]:
        """Takes each view's jobs, and gives runs of them, each with its view's number, in the order of the output."""
        if self.options.sort != "path":
            return enumerate(jobs)
        from itertools import groupby

        keyed = sorted([(path_key(self.views[at], job[0]), at, job) for at, each in enumerate(jobs) for job in each])
        return [(at, [each[2] for each in run]) for at, run in groupby(keyed, lambda each: each[1])]

    def _path_key(self, row: Row) -> Key:
        view = self.views[row[6]]
        return path_key(view, row[2] - view.scope.base)

    def _kept(self, batches: Iterator[list[Row]], scanner: FileScanner) -> Iterator[list[Row]]:
        """Applies --must, --not and the limit for each file, and closes the scanner."""
        options = self.options
        limit = 1 if options.by_file and self.scoring.order == "path" else options.max_count
        file, room = -1, 0
        try:
            for rows in batches:
                if self._tests_words:
                    rows = [row for row in rows if not self.words_against(row)]
                if rows and limit is not None:
                    if rows[0][2] != file:
                        file, room = rows[0][2], limit
                    base = self.views[rows[0][6]].scope.base
                    rows = rows[:room]
                    room -= len(rows)
                    if not room:
                        scanner.finished_file = file - base
                yield [min(rows)] if rows and options.by_file else rows
        finally:
            scanner.close()

    def words_against(self, row: Row) -> list[Clause]:
        """The words of --must that the line lacks, and those of --not that it has."""
        context, view = self._context, self.views[row[6]]
        file = row[2] - view.scope.base
        stamps = view.spans_in(file, Text(row[5], 1, 1)) if view.catalog.traits(file).log_format else ()
        matcher = context.matcher_on(row[5], stamps[0] if stamps else (0, 0))
        return [
            clause
            for clauses, is_wanted in ((context.must, True), (context.must_not, False))
            for clause in clauses
            if clause.is_in(matcher) != is_wanted
        ]

    def passage(self, row: Row) -> tuple[PassageHit | None, bool]:
        return (None, False) if row[8] == NO_PASSAGE else self.scoring.passage(*row[6:])

    def around(self, row: Row, first: int, last: int) -> Sequence[Line]:
        view = self.views[row[6]]
        file = row[2] - view.scope.base
        source = view.reader.open(file)
        is_plain = view.catalog.traits(file).encoding == "utf-8" and source and source.read(0, 3) != BOM_UTF8
        if source and is_plain and source.read(row[4], len(row[5])) == row[5]:
            return lines_around(source.read, row, first, last)
        return view.reader.lines(file, first, last)
