"""The passages that a model finds nearest to the query, among those that pass the filters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from heapq import merge
from itertools import islice

import numpy as np

from bm25cli.hits import Adjustment
from bm25cli.neural.embedding import EmbeddedView
from bm25cli.neural.encoders import Encoder
from bm25cli.neural.texts import Numbers, Progress, key_of, model_text
from bm25cli.neural.vectors import VectorStore
from bm25cli.search.context import Context
from bm25cli.search.execution import FINDS, Execution
from bm25cli.search.filters import Filters
from bm25cli.search.passages import PassageHit

_FEW = 20_000  # up to this many passages that pass a filter are listed; beyond, candidates are tried one by one


class Sieve:
    """A search's filters without its words: it makes a hit of any passage that passes."""

    def __init__(self, context: Context, views: Sequence[EmbeddedView]) -> None:
        filters = Filters(context, [])
        filters.roles = [(clause, role & ~FINDS) for clause, role in filters.roles if role & ~FINDS]
        self._execution: Execution = filters.execution("score")
        self.views = views
        self.wanted = [view.passages.among(mask) for view, mask in zip(views, self._execution.allowed, strict=True)]
        if filters.roles or filters.records:
            passing = [hit.candidate[5:] for hit in islice(filters.execution("path").hits(_FEW), _FEW)]
            for number, view in enumerate(views) if len(passing) < _FEW else ():
                places = view.passages.shards.astype(np.int64) << 32 | view.passages.numbers
                own = [shard << 32 | passage for at, shard, passage in passing if at == number]
                self.wanted[number] = np.flatnonzero(np.isin(places, own))

    def hit(self, view: int, at: int) -> PassageHit | None:
        passages = self.views[view].passages
        return self._execution.at(view, int(passages.shards[at]), int(passages.numbers[at]))


class Neighbour:
    def __init__(self, hit: PassageHit, score: float, key: int, text: str, store: VectorStore) -> None:
        self.hit = hit
        self.score = score
        self.key = key
        self.text = text
        self.store = store


class Nearest:
    def __init__(self, sieve: Sieve, encoder: Encoder, query: str, notes: list[str], progress: Progress) -> None:
        self.encoder = encoder
        self._sieve = sieve
        self._query = query
        self._vector = encoder.encode_query(query, notes)
        self._stores = [
            view.update(encoder, wanted, progress) for view, wanted in zip(sieve.views, sieve.wanted, strict=True)
        ]

    def best(self, count: int, per_file: int | None) -> list[Neighbour]:
        """A log's pattern takes one place, or with `per_file` one for each file, and its newest record stands there."""
        found: list[Neighbour] = []
        in_file: dict[int, int] = {}
        patterns: set[int] = set()
        views = [self._in_view(number) for number in range(len(self._stores))]
        for each in merge(*views, key=lambda each: (-each.score, each.hit.candidate[1:4])):
            file = each.hit.candidate[2]
            if in_file.get(file, 0) == per_file or (per_file is None and each.hit.is_record and each.key in patterns):
                continue
            if each.hit.is_record:
                patterns.add(each.key)
            in_file[file] = in_file.get(file, 0) + 1
            found.append(each)
            if len(found) == count:
                break
        return found

    def _in_view(self, number: int) -> Iterator[Neighbour]:
        store, wanted = self._stores[number], self._sieve.wanted[number]
        passages = self._sieve.views[number].passages
        rows = store.find(passages.keys[wanted])
        wanted = wanted[rows >= 0]
        scores = store.scores(partial(self.encoder.scores, self._vector))[rows[rows >= 0]]
        order = np.argsort(-scores, kind="stable")
        wanted, losses = wanted[order], -scores[order]
        start = 0
        while start < len(wanted) and (losses[start] < 0 or not self.encoder.is_sparse):
            end = int(np.searchsorted(losses, losses[start], "right"))
            for at, hit in sorted(self._equals(number, wanted[start:end]), key=lambda each: each[1].candidate[1:4]):
                # Without a refresh, the lines that now stand there may not be those that were embedded.
                lines = hit.read()
                text = model_text(lines.data, hit.is_record) if lines else ""
                if key_of(text) == passages.keys[at]:
                    yield Neighbour(hit, float(-losses[start]), key_of(text), text, store)
            start = end

    def _equals(self, number: int, group: Numbers) -> Iterator[tuple[int, PassageHit]]:
        """The hits among passages of one score. Of the records of one pattern in one file, only the last."""
        passages = self._sieve.views[number].passages
        group = group[np.argsort(passages.keys[group], kind="stable")]
        changes = (np.diff(passages.keys[group]) != 0) | (np.diff(passages.files[group]) != 0)
        for alike in np.split(group, np.flatnonzero(changes) + 1):
            for at in map(int, alike[::-1]):
                if hit := self._sieve.hit(number, at):
                    yield at, hit
                    if hit.is_record:
                        break

    def by_pattern(self, records: Sequence[PassageHit]) -> dict[int, list[PassageHit]]:
        found: dict[int, list[PassageHit]] = {}
        for hit in records:
            if text := hit.read():
                found.setdefault(key_of(model_text(text.data, True)), []).append(hit)
        return found

    def explain(self, neighbour: Neighbour) -> list[Adjustment]:
        return self.encoder.explain(self._query, self._vector, neighbour.text, neighbour.store.row(neighbour.key))
