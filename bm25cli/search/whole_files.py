"""Ranking with whole files as the documents. Each view becomes one made-up segment with a passage for each file."""

from __future__ import annotations

from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.lengths import pack_lengths
from bm25cli.kernels.packing import SLACK_BYTES, Column, Pages
from bm25cli.kernels.postings_writer import list_of
from bm25cli.kernels.scorer import Formula
from bm25cli.kernels.shards import Scope, Segment, Shard
from bm25cli.ranking.formulas import CURVES
from bm25cli.search.execution import IN_TEXT, REQUIRED, Execution
from bm25cli.search.passages import PassageHit
from bm25cli.store.container import numbers
from bm25cli.store.segment_writer import packed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.kernels.buffers import Buffer
    from bm25cli.kernels.leaders import Candidate
    from bm25cli.kernels.shards import TermKey
    from bm25cli.search.context import Context
    from bm25cli.search.files.snapshot import View
    from bm25cli.search.filters import Filters, Masks
    from bm25cli.search.query import Clause, Term

_LENGTHS = {"length": "words", "definition": "definition", "heading": "heading", "title": "title", "tag": "tag"}


def file_hits(context: Context, filters: Filters, wanted: int) -> Iterator[PassageHit]:
    if filters.records is not None:
        everything = filters.allowed or [bytearray(view.in_scope) for view in context.snapshot.views]
        filters.allowed = filters.files_with(filters.unfiltered_roles, everything)
    return FileExecution(context, filters).hits(wanted)


class FileExecution(Execution):
    def __init__(self, context: Context, filters: Filters) -> None:
        self._filters = filters
        self._holders: dict[int, Masks] = {}
        views = context.snapshot.views
        sums = [{name: _by_file(view, name) for name in ("passages", *_LENGTHS.values())} for view in views]
        self._files = [_file_scope(view, by_name) for view, by_name in zip(views, sums, strict=True)]
        context.documents = sum(scope.shards[0].live_extents for scope in self._files)
        context.idfs.clear()  # a filter may have ranked passages already
        averages = []
        for name in _LENGTHS.values():
            lengths = [length for by_name in sums for length in by_name[name].tolist()]
            averages.append(sum(lengths) / ((context.documents if name == "words" else sum(map(bool, lengths))) or 1))
        context.averages = averages + context.averages[len(averages) :]
        model = context.model
        context.formula = Formula(CURVES[model.variant], model.k1, model.weights, model.b, context.averages, False)
        self._keys = {term.text: self._sum(context, term) for clause, _ in filters.roles for term in clause.terms}
        super().__init__(context, filters.roles, filters.allowed, context.options.sort)
        self.passages = filters.execution()

    def _sum(self, context: Context, term: Term) -> TermKey:
        key: dict[Segment | None, Pages | int] = dict(term.key) if isinstance(term.key, dict) else {None: term.key}
        context.frequencies[term.text] = 0
        for view, scope in zip(context.snapshot.views, self._files, strict=True):
            values = zeros("I", len(view.in_scope))
            for shard in view.shards:
                shard.add_values_by_file(context.snapshot.cursor, term.key, values)
            key[scope.shards[0].segment] = list_of(values)
            context.frequencies[term.text] += scope.frequency(context.snapshot.cursor, key)
        return key

    def _scopes(self) -> list[Scope]:
        return self._files

    def _key(self, term: Term) -> TermKey:
        return self._keys[term.text]

    def _phrase(self, clause: Clause) -> None:
        return None  # a file has all the words of a phrase that is in it

    def _start_sifting(self, has_confirmed: bool) -> None:
        pass  # there is no one stretch of text to read

    def hit_for(self, candidate: Candidate) -> PassageHit:
        return FileHit(self, candidate)

    def _holds(self, hit: PassageHit, clause: Clause, place: int) -> bool:
        if place != IN_TEXT:
            return super()._holds(hit, clause, place)
        if id(clause) not in self._holders:
            self._holders[id(clause)] = self._filters.files_with([(clause, REQUIRED)], list(self.allowed))
        return bool(self._holders[id(clause)][hit.candidate[5]][hit.file])


class FileHit(PassageHit):
    """It is shown by its best passage."""

    _place: tuple[int, int] | None = None

    @property
    def opens_file(self) -> bool:
        return True

    @property
    def place(self) -> tuple[int, int]:
        if self._place is None:
            assert isinstance(self.execution, FileExecution)
            best = self.execution.passages.best_in(self.candidate[5], self.file)
            shard, extent = self.view.extents_of(self.file)[0]
            self._place = best.place if best else (shard, self.view.passages_of(shard, extent)[0])
        return self._place


def _by_file(view: View, name: str) -> Buffer:
    totals = zeros("q", len(view.in_scope))
    for shard, file in zip(view.shards, view.catalog.segments, strict=True):
        shard.add_by_file(file.column("extent " + name), totals)
    return totals


def _in_memory(data: Buffer) -> Pages:
    return Pages(memoryview(bytes(data) + bytes(SLACK_BYTES)), len(data), None, "the table of files")


def _file_scope(view: View, sums: dict[str, Buffer]) -> Scope:
    count = len(view.in_scope)

    def column(name: str) -> Column:
        values = (
            sums[_LENGTHS[name]] if name in _LENGTHS else range(count) if name in ("extent", "extent first") else None
        )
        pages = _in_memory(packed(values or zeros("B", count)))
        return Column(pages, 0, pages.size, count)

    lengths = _in_memory(pack_lengths(numbers([min(words, 0x7FFFFFFF) for words in sums["words"]] or [0], "I"), count))
    owners = numbers([file if passages else -1 for file, passages in enumerate(sums["passages"])], "i")
    shard = Shard(Segment(lengths, 0, None, column, count, 0), owners, memoryview(view.in_scope))
    return Scope([shard], view.scope.names, memoryview(view.in_scope), view.folder_row, view.scope.base)
