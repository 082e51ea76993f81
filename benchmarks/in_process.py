"""Queries a second beside tantivy and bm25s, on the same passages: python -m benchmarks.in_process FOLDER"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import fresh_cache, report
from benchmarks.peers import tantivy_index
from benchmarks.queries import Queries
from bm25cli import Index, SearchOptions


def rate(search: Callable[[str], object], queries: list[str]) -> float:
    """The best of three passes."""
    best = 0.0
    for _ in range(3):
        started = time.perf_counter()
        for query in queries:
            search(query)
        best = max(best, len(queries) / (time.perf_counter() - started))
    return best


def tantivy_rate(passages: list[str], queries: list[str]) -> float:
    with tempfile.TemporaryDirectory() as out:
        index = tantivy_index((("", passage) for passage in passages), out, tokenizer="en_stem")
        searcher = index.searcher()
        return rate(lambda query: searcher.search(index.parse_query(query, ["body"]), 10, count=False).hits, queries)


def bm25s_rate(passages: list[str], queries: list[str]) -> float:
    import bm25s
    import Stemmer

    settings = {"stemmer": Stemmer.Stemmer("english"), "token_pattern": r"[^\W_]+", "show_progress": False}
    peer = bm25s.BM25(k1=1.2)
    peer.index(bm25s.tokenize(passages, **settings), show_progress=False)

    def search(query: str) -> object:
        return peer.retrieve(bm25s.tokenize(query, return_ids=False, **settings), k=10, show_progress=False)

    return rate(search, queries[:200])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--without-bm25s", action="store_true", help="it takes minutes to index a large tree")
    arguments = parser.parse_args()
    source = Queries(arguments.folder)
    queries = [source.words() for _ in range(1000)]
    with fresh_cache(), Index(arguments.folder) as index:
        passages = [hit.passage for hit in index.search("", top=None, sort="path")]
        # The peers give a number and a score for each hit, and check no file, so neither does this.
        options = SearchOptions(ranking="plain", refresh=False, read_text=False)
        ours = rate(lambda query: [hit.score for hit in index.search(query, options)], queries)
    work = f"Top 10 in one process, {len(passages):,} passages"
    report(work, ours, tantivy_rate(passages, queries), "tantivy", "queries a second")
    if not arguments.without_bm25s:
        report(work, ours, bm25s_rate(passages, queries), "bm25s", "queries a second")


if __name__ == "__main__":
    main()
