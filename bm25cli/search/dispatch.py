"""Chooses the kind of search that a query and its options call for."""

from __future__ import annotations

from bm25cli.search.context import Context
from bm25cli.search.ranked import ranked_hits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.hits import Hit, Results
    from bm25cli.options import SearchOptions
    from bm25cli.search.snapshot import Snapshot


def prepare(snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str) -> Context:
    return Context(snapshot, analyzer, options, query)


def find_hits(
    snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, results: Results
) -> Iterator[Hit]:
    context = prepare(snapshot, analyzer, options, query)
    results.k1 = context.model.k1
    return ranked_hits(context, results)
