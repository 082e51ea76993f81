"""Runs a ranked search from end to end."""

from __future__ import annotations

from bm25cli.search.execution import Execution
from bm25cli.search.filters import Filters, limit_per_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.hits import Results
    from bm25cli.search.context import Context
    from bm25cli.search.passages import PassageHit

_FIRST_ROUND = 256


def ranked_hits(context: Context, results: Results) -> Iterator[PassageHit]:
    """Every hit in order, with no more for each file than is allowed."""
    options = context.options
    filters = Filters(context, results.notes)
    wanted = _FIRST_ROUND if options.top is None else options.top + 1
    limit = limit_per_file(options)
    if options.unit == "file":
        from bm25cli.search.whole_files import file_hits

        hits = file_hits(context, filters, wanted)
    elif options.counting and options.sort == "path" and limit is None and context.snapshot.totals["records"]:
        from bm25cli.search.logs.counting import HitCounter

        hits = HitCounter(filters, logs_only=False).folded_hits()
    elif context.model.is_plain or not filters.unfiltered_roles or (options.sort != "score" and not options.read_text):
        hits = filters.execution(options.sort).hits(wanted)
    else:
        hits = _refined(context, filters, wanted)
    results.documents = context.documents
    results.missing = missing_words(context)
    if limit is not None or options.read_text:
        hits = _within_limit(hits, filters, limit, options.read_text)
    if options.sort == "path":
        from bm25cli.search.path_order import in_path_order

        hits = in_path_order(hits, context.snapshot)
    return hits


def _within_limit(hits: Iterator[PassageHit], filters: Filters, limit: int | None, read: bool) -> Iterator[PassageHit]:
    counts: dict[int, int] = {}
    for hit in hits:
        count = counts.get(hit.candidate[2], 0) + 1
        if (limit is not None and count > limit) or (read and not hit.is_current()):
            continue
        if limit is not None:
            counts[hit.candidate[2]] = count
            if count == limit and filters.allowed:
                filters.allowed[hit.candidate[5]][hit.file] = 0
        yield hit


def refined_pool(filters: Filters) -> list[PassageHit]:
    """The hits that the second stage looks at, with their bonuses, whether they pass the filters or not."""
    from bm25cli.search.refining.second_stage import DEPTH, refine

    return refine(filters.context, Execution(filters.context, filters.unfiltered_roles).hits(DEPTH))


def _refined(context: Context, filters: Filters, wanted: int) -> Iterator[PassageHit]:
    from bm25cli.search.refining.second_stage import DEPTH, refine

    sort = context.options.sort
    execution = filters.execution(sort)
    if filters.is_narrowing or sort != "score":
        pool = refined_pool(filters)
        rest = execution.hits(wanted)
    else:
        rest = execution.hits(DEPTH + 1)
        pool = refine(context, rest)
    refined = {hit.candidate[5:]: hit for hit in pool}
    if sort != "score":
        yield from (refined.get(hit.candidate[5:], hit) for hit in rest)
        return
    if filters.is_narrowing:
        pool = [hit for hit in pool if execution.at(*hit.candidate[5:])]
    pool.reverse()
    for hit in rest:
        while pool and pool[-1].candidate <= hit.candidate:
            yield pool.pop()
        if hit.candidate[5:] not in refined:
            yield hit
    yield from reversed(pool)


def missing_words(context: Context) -> list[str]:
    """The query's words that no file's text can hold."""
    missing = []
    for clause in context.clauses:
        if clause.origin == "query" and clause.is_required and (clause.weight or not clause.is_stop_word):
            counts = [context.frequency(term) for term in clause.terms]
            if not all(
                (whole >= 0 and counts[whole]) or all(counts[at] for at in parts) for whole, parts in clause.groups
            ):
                missing.append(clause.word)
    return missing
