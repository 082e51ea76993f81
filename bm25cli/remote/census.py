"""The counts that reading a query needs, taken from the cluster. They stand in for a local snapshot."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from bm25cli.analysis.analyzer import Analyzer, term_number
from bm25cli.errors import Bm25Error
from bm25cli.kernels.folded_text import HAN_MARKER
from bm25cli.kernels.tokens import token_of
from bm25cli.options import FIELDS, SearchOptions
from bm25cli.remote.cluster import Cluster, Json, UnavailableError
from bm25cli.remote.schema import PASSAGE, RECORD, TERMS
from bm25cli.search.context import Context
from bm25cli.search.files.snapshot import Snapshot
from bm25cli.search.parser import LONGEST_CHINESE_WORD, Parser
from bm25cli.search.query import Term

LONGEST_QUERY = 2000  # characters
_COUNTS_AT_ONCE = 200


def token(text: str) -> str:
    return token_of(text.encode()).decode()


def holds(term: Term) -> Json:
    """Matches the passages that have a term, a prefix* or one of several|synonyms."""
    if term.text.endswith("*"):
        return {"bool": {"should": [{"prefix": {TERMS: mark + term.text[:-1]}} for mark in ("", "=")]}}
    if "|" in term.text:
        return {"bool": {"should": [{"term": {TERMS: token(each)}} for each in term.text.split("|")]}}
    return {"term": {TERMS: token(term.text)}}


class Census:
    views = ()

    def __init__(self, cluster: Cluster, index: str, problems: list[str]) -> None:
        self._cluster = cluster
        self._index = index
        self._problems = problems
        self._frequencies: dict[object, int] = {}
        self.totals: dict[str, int] = {}

    def context(self, analyzer: Analyzer, options: SearchOptions, query: str) -> Context:
        """The query's clauses by the local rules, with the cluster's N and df."""
        texts = [query, *options.must, *options.must_not]
        if (length := sum(map(len, texts))) > LONGEST_QUERY:
            raise Bm25Error(f"the query has {length:,} characters, and the limit on a cluster is {LONGEST_QUERY:,}")
        snapshot = cast(Snapshot, self)
        texts += [word for group in options.synonyms for word in group]
        words = list(dict.fromkeys(_chinese_candidates(Parser(snapshot, analyzer, options), texts)))
        kinds = [{"term": {"kind": kind}} for kind in (PASSAGE, RECORD)]
        passages, records, *counts = self.count([*kinds, *({"term": {TERMS: word.decode()}} for word in words)])
        self.totals = {"passages": passages + records, "records": records}
        self._frequencies = dict(zip(map(term_number, words), counts, strict=True))
        context = Context(snapshot, analyzer, options, query)
        terms = {term.text: term for clause in (*context.clauses, *context.must) for term in clause.terms}
        context.frequencies.update(zip(terms, self.count([holds(term) for term in terms.values()]), strict=True))
        return context

    def count(self, queries: Sequence[Json]) -> list[int]:
        counts = []
        for start in range(0, len(queries), _COUNTS_AT_ONCE):
            for reply in self._replies(queries[start : start + _COUNTS_AT_ONCE]):
                counts.append(reply["hits"]["total"]["value"])
        return counts

    def _replies(self, queries: Sequence[Json]) -> list[Json]:
        bodies = [{"query": query, "size": 0, "track_total_hits": True} for query in queries]
        lines = [line for body in bodies for line in ({}, body)]
        cluster = self._cluster
        replies = cluster.persist(lambda: cluster.client.msearch(index=self._index, body=lines))["responses"]
        if len(replies) != len(queries):
            raise UnavailableError(f"{cluster.address.label} did not answer every part of the search")
        # One that failed is asked again by itself, which tells a passing fault from a lasting one.
        return [
            cluster.search(self._index, body, self._problems)
            if "error" in reply or (cluster.shortfall(reply) and not self._problems)
            else reply
            for body, reply in zip(bodies, replies, strict=True)
        ]

    def frequency(self, key: object) -> int:
        return self._frequencies.get(key, 0)

    def joined(self, terms: Sequence[int]) -> Any:
        return tuple(terms)

    def averages(self, flat_records: bool) -> list[float]:
        """The cluster scores with its own."""
        return [1.0] * len(FIELDS)


def _chinese_candidates(parser: Parser, texts: Iterable[str]) -> Iterator[bytes]:
    """Chinese is cut by looking up which runs of its characters are words in the index."""
    for text in texts:
        run: list[bytes] = []
        end = 0
        for unit in parser.units(text.encode(errors="replace")):
            run = run[1 - LONGEST_CHINESE_WORD :] if unit.start == end and unit.marker == HAN_MARKER else []
            end = unit.end
            if unit.marker == HAN_MARKER:
                run.append(unit.parts[0])
                yield from (b"".join(run[first:]) for first in range(len(run) - 1))
