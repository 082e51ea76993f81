"""What narrows a search of a cluster without changing its scores."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from bm25cli.analysis.levels import LEVELS, parse_level
from bm25cli.errors import Bm25Error
from bm25cli.hits import Results
from bm25cli.options import SearchOptions
from bm25cli.remote.census import Census
from bm25cli.remote.cluster import Cluster, Json
from bm25cli.remote.files import below_root
from bm25cli.remote.ledger import at_or_below, path_in, states
from bm25cli.remote.matching import present
from bm25cli.remote.schema import FILE, RECORD
from bm25cli.search.context import Context
from bm25cli.search.logs.record_filter import time_window
from bm25cli.sources.selection import FileSelector

_MOST_TERMS = 65_536  # in one terms query
_MATCHED_AT_ONCE = 65_536  # files


class Filters:
    def __init__(self, cluster: Cluster, index: str, hosts: Sequence[str], paths: Sequence[str]) -> None:
        self._cluster = cluster
        self._index = index
        self._places = {
            "host": {host: _from_host(host) for host in hosts},
            "path": {path: at_or_below(os.fsencode(path)) for path in paths},
        }
        self._scope = [{"bool": {"should": list(each.values())}} for each in self._places.values() if each]

    def clauses(self, context: Context, census: Census, results: Results) -> Json:
        """The `filter` and the `must_not` of a bool query."""
        options = context.options
        self._note_empty_places(census, results)
        filters = self._scope + self._record_filters(options, census, results)
        if options.globs or options.types or options.types_not:
            filters.append(among(source["file"] for source in self.chosen_files(options, results.problems)))
        return self._with_words(context, filters, results)

    def _note_empty_places(self, census: Census, results: Results) -> None:
        places = [(what, name, query) for what, each in self._places.items() for name, query in each.items()]
        counts = census.count([{"bool": {"filter": [{"term": {"kind": FILE}}, query]}} for _, _, query in places])
        for (what, name, _), count in zip(places, counts, strict=True):
            if not count:
                results.notes.append(f"nothing in the index was pushed from the {what} {name}")

    def chosen_files(self, options: SearchOptions, problems: list[str] | None) -> Iterator[Json]:
        """Globs have ripgrep's rules, which the cluster lacks, so they are matched here."""
        selector = FileSelector(options.globs, options.types, options.types_not)
        sources = states(self._cluster, self._index, self._scope, problems)
        while batch := list(islice(sources, _MATCHED_AT_ONCE)):
            paths = [below_root(path_in(source), source["state"]["depth"]) for source in batch]
            chosen = set(selector.select(paths))
            yield from (source for source, path in zip(batch, paths, strict=True) if path in chosen)

    def _record_filters(self, options: SearchOptions, census: Census, results: Results) -> list[Json]:
        filters: dict[str, Json] = {}
        if options.since or options.until:
            since, until = time_window(options)
            # No time on the cluster is before 1970, and it takes no such bound.
            span = {"gte": max(since, 0), **({"lte": max(until, 0)} if options.until else {})}
            filters["time"] = {"range": {"time": span}}
        if options.level:
            filters["level"] = {"terms": {"level": LEVELS[parse_level(options.level) :]}}
        records = [*self._scope, {"term": {"kind": RECORD}}]
        for what in filters:
            flag = "--level" if what == "level" else "--since" if options.since else "--until"
            total, judged = census.count(
                [{"bool": {"filter": records + more}} for more in ([], [{"exists": {"field": what}}])]
            )
            if total and not judged:
                raise Bm25Error(f"{flag} cannot be applied: no record there has a {what}\nLeave it out.")
            if judged < total:
                results.notes.append(f"{flag} left out {total - judged:,} of {total:,} records that have no {what}")
            elif not total:
                results.notes.append(f"{flag} left out everything: no log was pushed there")
        return list(filters.values())

    def _with_words(self, context: Context, filters: list[Json], results: Results) -> Json:
        """Adds the required and the excluded words to the filters."""
        every = [clause for clause in context.clauses if clause.is_required] if context.options.require_all else []
        required, excluded = ([present(each) for each in side] for side in (every + context.must, context.must_not))

        def in_its_file(word: Json) -> Json:
            query = {"bool": {"filter": [*filters, word]}}
            return among(self._cluster.values(self._index, query, "file", results.problems))

        if context.options.by_file:
            required, excluded = list(map(in_its_file, required)), list(map(in_its_file, excluded))
        return {"filter": filters + required, "must_not": excluded}


def _from_host(host: str) -> Json:
    return {"prefix": {"host": host[:-1]}} if host.endswith("*") else {"term": {"host": host}}


def among(files: Iterable[str]) -> Json:
    keys = list(files)
    lists = [keys[start : start + _MOST_TERMS] for start in range(0, len(keys) or 1, _MOST_TERMS)]
    return {"bool": {"should": [{"terms": {"file": each}} for each in lists]}}
