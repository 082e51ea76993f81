"""`--histogram` and `--group` on a cluster. The buckets and the templates are the local ones."""

from collections import Counter
from collections.abc import Callable, Iterable

from bm25cli.analysis.levels import LEVELS
from bm25cli.hits import Results
from bm25cli.kernels.time_counts import grain_for
from bm25cli.options import SearchOptions
from bm25cli.remote.cluster import Json
from bm25cli.remote.hits import RemoteHit
from bm25cli.search.logs.clocks import Zone
from bm25cli.search.logs.groups import Tallies, with_groups
from bm25cli.search.logs.histogram import Histogram, fill_buckets
from bm25cli.search.logs.zones import zone

_COUNTS_AT_ONCE = 10_000


def count_over_time(found: Histogram, aggregate: Callable[[Json], Json], options: SearchOptions) -> None:
    """`aggregate` runs an aggregation over the matching records that have a time."""
    span = aggregate({"stats": {"field": "time"}})
    if not span["count"]:
        return
    first, last = round(span["min"]), round(span["max"])
    grain = grain_for(last - first)
    sources = [
        {"time": {"date_histogram": {"field": "time", "fixed_interval": f"{grain}ms"}}},
        {"level": {"terms": {"field": "level", "missing_bucket": True}}},
    ]
    composite: Json = {"size": _COUNTS_AT_ONCE, "sources": sources}
    counts: Counter[int] = Counter()
    while buckets := aggregate({"composite": composite})["buckets"]:
        for bucket in buckets:
            moment, level = bucket["key"]["time"], bucket["key"]["level"]
            if first // grain <= moment // grain <= last // grain:  # a push may have added later ones since
                counts[moment // grain << 3 | LEVELS.index(level or "unknown")] += bucket["doc_count"]
        composite["after"] = buckets[-1]["key"]
    clock = Zone(options.tz)
    found.count, found.first, found.last = counts.total(), clock.moment(first), clock.moment(last)
    fill_buckets(found, counts, grain, first, last, zone(options.tz))


def grouped(hits: Iterable[RemoteHit], options: SearchOptions, results: Results) -> Results:
    tallies = Tallies()
    for hit in hits:
        if hit.is_record:
            tallies.add(hit, hit.read().data, hit.spans()[0][:2])
        else:
            tallies.add(hit, hit.best_line.data, (0, 0))
    return with_groups(results, tallies, None, options)
