"""Ranks a collection's documents for its queries."""

from collections.abc import Iterable, Iterator

from bm25cli.api import Index
from bm25cli.evaluation.collection import Collection
from bm25cli.evaluation.runs import Ranking
from bm25cli.options import SearchOptions


class Searcher:
    """Ranks files as `bm25 search -l` does, from the index as it stands."""

    def __init__(self, collection: Collection, index: Index, skip_own_id: bool = False) -> None:
        self.collection = collection
        self.index = index
        self._skip_own_id = skip_own_id

    def rankings(self, queries: Iterable[str], options: SearchOptions, depth: int) -> Iterator[tuple[str, Ranking]]:
        """Takes query ids, and gives each with its best `depth` documents."""
        collection = self.collection
        options = collection.search_options(options).but(
            top=depth + self._skip_own_id, by_file=True, read_text=False, refresh=False
        )
        for query in queries:
            scores: dict[str, float] = {}
            for hit in self.index.search(collection.queries[query], options):
                scores.setdefault(collection.document(hit.path), hit.score)
            if self._skip_own_id:
                scores.pop(query, None)
            yield query, list(scores.items())[:depth]
