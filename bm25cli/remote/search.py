"""Searches what was pushed, by the local rules for queries and filters."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

from bm25cli.analysis.analyzer import Analyzer
from bm25cli.errors import Bm25Error
from bm25cli.hits import Line, Results
from bm25cli.options import IndexOptions, SearchOptions
from bm25cli.remote.census import Census
from bm25cli.remote.cluster import PAGE, Cluster, Json
from bm25cli.remote.filters import Filters, among
from bm25cli.remote.hits import RemoteHit, Search, label_of, text_of
from bm25cli.remote.schema import RECORD, SHOWN, open_for_search
from bm25cli.remote.scoring import Scoring
from bm25cli.remote.summaries import count_over_time, grouped
from bm25cli.search.filters import limit_per_file
from bm25cli.search.logs.histogram import Histogram
from bm25cli.search.ranked import missing_words

_DATED = {"range": {"time": {"lt": 253_000_000_000_000}}}  # a later time has no date in some zones
_BY_PLACE = ["host", "path", "line", "offset"]
_ORDERS = {"score": ["_score", {"time": "desc"}, *_BY_PLACE], "time": [{"time": "asc"}, *_BY_PLACE], "path": _BY_PLACE}
_ACROSS_SHARDS = {"search_type": "dfs_query_then_fetch"}


class RemoteIndex:
    """The files that these hosts pushed at or below these absolute paths; by default all. Both are filters: the
    statistics are the whole index's."""

    def __init__(self, cluster: Cluster, hosts: Sequence[str] = (), paths: Sequence[str] = ()) -> None:
        self._cluster = cluster
        self._target = open_for_search(cluster)
        self._analyzer = Analyzer(IndexOptions(language=str(self._target.analysis["language"])))
        self._filters = Filters(cluster, self._target.name, hosts, paths)

    def files(self, options: SearchOptions) -> list[str]:
        return sorted(map(label_of, self._filters.chosen_files(options, None)))

    def search(self, query: str, options: SearchOptions, explain: bool = True) -> Results:
        """Without `explain` the hits have no breakdown, and come much faster."""
        results = Results()
        listed = options.but(top=None, sort="path") if options.group else options
        search, matching = self._prepare(query, listed, results)
        body: Json = {
            "query": matching,
            "sort": _ORDERS[listed.sort],
            "track_scores": listed.sort != "score",
            "explain": explain,
            "_source": SHOWN,
        }
        results.hits = hits = self._hits(body, search, results)
        return grouped(hits, options, results) if options.group else results

    def histogram(self, query: str, options: SearchOptions) -> Histogram:
        found = Histogram()
        _, matching = self._prepare(query, options, found.results)
        undated = {"bool": {"filter": [matching, {"term": {"kind": RECORD}}], "must_not": _DATED}}

        def ask(body: Json) -> Json:
            return self._cluster.search(self._target.name, {"size": 0, **body}, found.results.problems)

        def aggregate(aggregation: Json) -> Json:
            reply = ask({"query": {"bool": {"filter": [matching, _DATED]}}, "aggs": {"it": aggregation}})
            return dict(reply["aggregations"]["it"])

        count_over_time(found, aggregate, options)
        if count := ask({"query": undated, "track_total_hits": True})["hits"]["total"]["value"]:
            found.results.notes.append(f"--histogram left out the hits that have no time: {count:,}")
        return found

    def _prepare(self, query: str, options: SearchOptions, results: Results) -> tuple[Search, Json]:
        self._check(options, results.notes)
        census = Census(self._cluster, self._target.name, results.problems)
        context = census.context(self._analyzer, options, query)
        if query.strip() and not context.clauses:
            raise Bm25Error("the query has no word in it, and a cluster cannot be searched for signs alone")
        results.k1, results.documents = self._target.k1, context.documents
        results.missing = missing_words(context)
        scoring = Scoring(context, self._target)
        matching = {"bool": {"must": scoring.query(), **self._filters.clauses(context, census, results)}}
        return Search(context, scoring, partial(self._lines, results)), matching

    def _check(self, options: SearchOptions, notes: list[str]) -> None:
        usual = SearchOptions()
        for name in ("syntax", "unit", "variant", "relevant", "expand", "hybrid", "splade", "rerank", "colbert"):
            if (value := getattr(options, name)) and value != getattr(usual, name):
                raise Bm25Error(
                    f"the setting {name} = {value} cannot work on a cluster; leave it out, or use --no-config"
                )
        k1, b = self._target.k1, self._target.b
        if options.k1 not in (None, k1) or any(each != b for each in options.b.values()):
            notes.append(f"the settings' k1 and b are not applied: the index was created with k1 {k1:g} and b {b:g}")

    def _hits(self, body: Json, search: Search, results: Results) -> Iterator[RemoteHit]:
        options = search.context.options
        with closing(self._found(body, options, results.problems)) as matches:
            for rank, found in enumerate(matches, 1):
                if options.top is not None and rank > options.top:
                    results.is_cut = True
                    return
                hit = RemoteHit(search, found)
                hit.rank = rank
                if body["explain"] and rank == 1 and hit.terms:
                    results.documents = search.scoring.documents
                yield hit

    def _found(self, body: Json, options: SearchOptions, problems: list[str]) -> Generator[Json, None, None]:
        cluster, index, limit = self._cluster, self._target.name, limit_per_file(options)
        if limit is not None:
            page = PAGE if options.top is None else min(5 * options.top + 50, PAGE)
            yield from self._within_limit({**body, "size": page}, limit, problems)
        elif options.top is None or options.top >= PAGE:
            yield from cluster.scan(index, body, problems, **_ACROSS_SHARDS)
        else:
            best = {**body, "size": options.top + 1, "track_total_hits": False}
            yield from cluster.search(index, best, problems, **_ACROSS_SHARDS)["hits"]["hits"]

    def _within_limit(self, body: Json, limit: int, problems: list[str]) -> Iterator[Json]:
        """One log may have millions of hits, so once many were passed over, the search restarts without full files."""
        counts: Counter[str] = Counter()
        given: set[tuple[str, str]] = set()
        while True:
            full = among(file for file, count in counts.items() if count == limit)
            narrowed = {**body, "query": {"bool": {"must": body["query"], "must_not": full}}}
            passed_over = 0
            with closing(self._cluster.scan(self._target.name, narrowed, problems, **_ACROSS_SHARDS)) as matches:
                for found in matches:
                    file, key = found["_source"]["file"], (found["_index"], found["_id"])
                    if counts[file] == limit:
                        passed_over += 1
                        if passed_over > body["size"] + len(given):
                            break
                    elif key not in given:
                        counts[file] += 1
                        given.add(key)
                        yield found
                else:
                    return

    def _lines(self, results: Results, file: str, first: int, last: int) -> list[Line]:
        near = [{"term": {"file": file}}, {"range": {"line": {"lte": last}}}, {"range": {"end_line": {"gte": first}}}]
        body = {"query": {"bool": {"filter": near}}, "sort": ["line", "offset"], "size": PAGE, "_source": SHOWN}
        found = self._cluster.search(self._target.name, body, results.problems)["hits"]["hits"]
        if len(found) == PAGE:
            found = list(self._cluster.scan(self._target.name, body, results.problems))
        # A line that is cut into several passages is given by its first piece, which comes last here.
        return [line for each in reversed(found) for line in text_of(each["_source"]).lines()]
