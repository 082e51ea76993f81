"""Fuses BM25's hits with those of other retrievers, and reranks the best."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from bm25cli.hits import Stage
from bm25cli.neural.nearest import Nearest
from bm25cli.neural.rerankers import Reranker, Verdict
from bm25cli.neural.staged import BM25, StagedHit
from bm25cli.neural.texts import Progress, plain_text
from bm25cli.options import SearchOptions
from bm25cli.ranking.fusion import stages
from bm25cli.search.filters import limit_per_file
from bm25cli.search.passages import PassageHit

DEPTH = 100  # of each retriever's list, whatever -k is
_JUDGED_AT_ONCE = 5


def unfused(found: Iterable[PassageHit]) -> Iterator[StagedHit]:
    for rank, hit in enumerate(found, 1):
        staged = StagedHit(hit)
        staged.add_bm25(Stage(BM25, rank, hit.score, hit.score), hit)
        yield staged


def fused(found: Iterator[PassageHit], retrievers: Sequence[Nearest], options: SearchOptions) -> Iterator[StagedHit]:
    """The fused lists, and after them the rest of BM25's hits, which score nothing."""
    whole_files = options.by_file or options.unit == "file"
    per_file = 1 if whole_files else limit_per_file(options)

    def identity(hit: PassageHit) -> tuple[int, ...]:
        return hit.candidate[2:3] if whole_files else hit.candidate[5:]

    pool: dict[tuple[int, ...], StagedHit] = {}
    best = list(islice(found, DEPTH))
    nearest = [retriever.best(DEPTH, per_file) for retriever in retrievers]
    # A short list is filled up with zeros, so that the one passage with a rare word stands out as far as it does.
    length = min(DEPTH, max(len(best) + 1, *map(len, nearest)))
    ranking = stages(BM25, [hit.score for hit in best], options.fusion, 1 - options.fusion_weight, length - len(best))
    for hit, stage in zip(best, ranking, strict=True):
        pool[identity(hit)] = StagedHit(hit)
        pool[identity(hit)].add_bm25(stage, hit)
    records = [] if whole_files else [hit for hit in best if hit.is_record]
    for retriever, near in zip(retrievers, nearest, strict=True):
        zeros = length - len(near) if retriever.encoder.is_sparse else 0
        weight = options.fusion_weight / len(retrievers)
        ranking = stages(retriever.encoder.name, [each.score for each in near], options.fusion, weight, zeros)
        alike = retriever.by_pattern(records)
        for each, stage in zip(near, ranking, strict=True):
            # The records that BM25 found say what their pattern's newest one says, and stand in its place.
            for hit in (alike.pop(each.key, None) if each.hit.is_record else None) or [each.hit]:
                staged = pool.setdefault(identity(hit), StagedHit(hit))
                if all(stage.name != earlier.name for earlier in staged.stages):
                    if (
                        all(stage.share > earlier.share for earlier in staged.stages)
                        and hit.place != staged.shown.place
                    ):
                        staged.shown = hit  # a file is shown by the passage that earned it most
                    staged.add(stage, partial(retriever.explain, each))

    def in_order() -> Iterator[StagedHit]:
        yield from sorted(pool.values(), key=lambda hit: (-hit.score, hit.shown.candidate[1:4]))
        for rank, hit in enumerate(found, DEPTH + 1):
            if identity(hit) not in pool:
                staged = StagedHit(hit)
                staged.add_bm25(Stage(BM25, rank, hit.score, 0.0), hit)
                yield staged

    return in_order() if per_file is None else _within_limit(in_order(), per_file)


def _within_limit(hits: Iterator[StagedHit], per_file: int) -> Iterator[StagedHit]:
    counts: dict[int, int] = {}
    for hit in hits:
        file = hit.shown.candidate[2]
        counts[file] = counts.get(file, 0) + 1
        if counts[file] <= per_file:
            yield hit


def reranked(
    hits: Iterator[StagedHit], reranker: Reranker, query: str, depth: int, progress: Progress
) -> Iterator[StagedHit]:
    """The best `depth` in the model's order and with its scores. The rest are lowered, if need be, to stay behind."""
    best = [(hit, plain_text(lines.data)) for hit in islice(hits, depth) if (lines := hit.shown.read())]
    texts = list(dict.fromkeys(text for _, text in best))
    verdicts: dict[str, Verdict] = {}
    try:
        for done in range(0, len(texts), _JUDGED_AT_ONCE):
            progress("Reranking", done, len(texts))
            batch = texts[done : done + _JUDGED_AT_ONCE]
            verdicts.update(zip(batch, reranker.judge(query, batch), strict=True))
    finally:
        progress("Reranking", len(texts), len(texts))
    best.sort(key=lambda each: -verdicts[each[1]][0])
    for rank, (hit, text) in enumerate(best, 1):
        score, parts = verdicts[text]
        hit.overrule(Stage(reranker.name, rank, score, score), parts)
        yield hit
    drop = None
    for hit in hits:
        if drop is None:
            drop = min(0.0, best[-1][0].score - 1 - hit.score) if best else 0.0
        if drop:
            hit.add(Stage("not reranked", 0, 0.0, drop))
        yield hit
