"""The Python interface to hybrid search and reranking."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, cast

from bm25cli.api import Index
from bm25cli.errors import Bm25Error
from bm25cli.extras import has_extra, require_extra
from bm25cli.hits import Hit, Results
from bm25cli.options import IndexOptions, SearchOptions
from bm25cli.search.dispatch import find_hits, prepare
from bm25cli.search.explanation import DEEPEST_RANK, Explanation, passage_at, split_place
from bm25cli.search.files.snapshot import Snapshot
from bm25cli.search.passages import PassageHit
from bm25cli.settings import checked, fraction

if TYPE_CHECKING:
    from bm25cli.indexing.build import Progress
    from bm25cli.neural import texts
    from bm25cli.neural.embedding import EmbeddedView
    from bm25cli.neural.encoders import Encoder
    from bm25cli.neural.rerankers import Reranker


class HybridIndex(Index):
    """An Index whose searches also take `hybrid`, `splade`, `rerank` and `colbert`. It keeps its models loaded."""

    def __init__(
        self,
        *paths: str | os.PathLike[str],
        options: IndexOptions | None = None,
        progress: Progress | None = None,
        model_progress: texts.Progress | None = None,
    ) -> None:
        """`model_progress` is called with "Reading", "Embedding" or "Reranking", the passages done and those in all."""
        super().__init__(*paths, options=options, progress=progress)
        self._progress: texts.Progress = model_progress or (lambda doing, done, total: None)
        self._models: dict[tuple[object, ...], Any] = {}
        self._embedded: tuple[Snapshot, list[EmbeddedView]] | None = None

    def embed(self, options: SearchOptions | None = None, notes: list[str] | None = None, **changes: Any) -> int:
        """Embeds now what a search with these options would, and returns the number of texts that it took."""
        chosen = (options or SearchOptions(hybrid=not changes.get("splade"))).but(**changes)
        check_options(chosen)
        notes = [] if notes is None else notes

        def update(snapshot: Snapshot) -> int:
            from bm25cli.neural.nearest import Sieve

            views = self._views(snapshot, notes)
            before = sum(view.embedded for view in views)
            sieve = Sieve(prepare(snapshot, self.analyzer, chosen, ""), views)
            for encoder in self._encoders(chosen):
                for view, wanted in zip(views, sieve.wanted, strict=True):
                    view.update(encoder, wanted, self._progress)
            return sum(view.embedded for view in views) - before

        return self.with_snapshot(update, chosen.refresh, notes, chosen)

    def search(self, query: str, options: SearchOptions | None = None, **changes: Any) -> Results:
        options = (options or SearchOptions()).but(**changes)
        if options.uses_models:
            check_options(options)
            if not query.strip():
                raise Bm25Error("a model needs a query to compare passages with; give one, or search without models")
        return super().search(query, options)

    def _find(self, snapshot: Snapshot, options: SearchOptions, query: str, results: Results) -> Iterator[Hit]:
        if not options.uses_models:
            return super()._find(snapshot, options, query, results)
        from bm25cli.neural import pipeline
        from bm25cli.neural.nearest import Nearest, Sieve
        from bm25cli.neural.texts import plain_text

        plain = options.without_models().but(top=None)
        found = find_hits(snapshot, self.analyzer, plain, query, results)
        first = list(islice(found, 1))
        if results.exact:  # a query with no word in it, such as "->"
            return chain(first, found)
        passages = cast("Iterator[PassageHit]", chain(first, found))
        encoders, reranker = self._encoders(options), self._reranker(options)
        asked = plain_text(query.encode(errors="replace"))
        if encoders:
            sieve = Sieve(prepare(snapshot, self.analyzer, plain, query), self._views(snapshot, results.notes))
            retrievers = [Nearest(sieve, encoder, asked, results.notes, self._progress) for encoder in encoders]
            hits = pipeline.fused(passages, retrievers, options)
        else:
            hits = pipeline.unfused(passages)
        return pipeline.reranked(hits, reranker, asked, options.rerank_depth, self._progress) if reranker else hits

    def explain(self, query: str, place: str, options: SearchOptions | None = None) -> Explanation:
        if options is None or not options.uses_models:
            return super().explain(query, place, options)
        plain = super().explain(query, place, options.without_models())
        results = self.search(query, options, top=DEEPEST_RANK, refresh=False)
        snapshot = self.with_snapshot(lambda snapshot: snapshot, False, [], options)
        path, line = split_place(place)
        located = snapshot.locate(path)
        if located is None or not snapshot.views[located[0]].extents_of(located[1]):
            return plain
        view, file = snapshot.views[located[0]], located[1]
        wanted = None if line is None or options.unit == "file" else passage_at(view, file, line)
        for hit in results:
            shown = getattr(hit, "shown", None)
            if shown and shown.view is view and shown.file == file and wanted in (None, shown.place):
                return Explanation(results, hit)
        if plain.reason and (options.hybrid or options.splade):
            plain.reason += ", and no model has it among its best 100"
        return plain

    def _views(self, snapshot: Snapshot, notes: list[str]) -> list[EmbeddedView]:
        from bm25cli.neural.embedding import EmbeddedView

        if self._embedded is None or self._embedded[0] is not snapshot:
            self._embedded = snapshot, [EmbeddedView(view, notes) for view in snapshot.views]
        for view in self._embedded[1]:
            view.shelf.notes = notes
        return self._embedded[1]

    def _model(self, kind: Callable[..., Any], *settings: str | None) -> Any:
        if (kind, *settings) not in self._models:
            self._models[kind, *settings] = kind(*settings)
        return self._models[kind, *settings]

    def _encoders(self, options: SearchOptions) -> list[Encoder]:
        from bm25cli.neural.encoders import DenseEncoder, SparseEncoder

        found = []
        if options.hybrid:
            prefixes = options.query_prefix, options.passage_prefix
            found.append(self._model(DenseEncoder, options.embedding_model, *prefixes))
        if options.splade:
            found.append(self._model(SparseEncoder, options.splade_model))
        return found

    def _reranker(self, options: SearchOptions) -> Reranker | None:
        from bm25cli.neural.rerankers import CrossEncoder, LateInteraction

        reranker: Reranker | None = None
        if options.colbert:
            reranker = self._model(LateInteraction, options.colbert_model)
        elif options.rerank:
            reranker = self._model(CrossEncoder, options.rerank_model)
        return reranker

    def close(self) -> None:
        self._embedded = None
        super().close()


def check_options(options: SearchOptions) -> None:
    """Refuses before any indexing or downloading is done."""
    if options.syntax != "words" or options.sort != "score" or options.group:
        raise Bm25Error("models rank passages by score, so they do not apply with -F, -E, --group or --sort path|time")
    if options.rerank and options.colbert:
        raise Bm25Error("--rerank and --colbert are two ways to rerank; choose one")
    checked(fraction, options.fusion_weight, "fusion_weight")
    if options.rerank_depth < 1:
        raise Bm25Error("rerank_depth must be at least 1")
    for mode in ("splade", "rerank", "colbert"):
        if getattr(options, mode):
            require_extra("neural", "--" + mode)
    if options.hybrid and not has_extra("neural"):
        require_extra("hybrid", "--hybrid")
