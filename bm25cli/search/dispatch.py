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
    from bm25cli.search.explanation import Explanation
    from bm25cli.search.files.snapshot import Snapshot

# A query's shape has 0 for each digit, and - for what may stand between the parts of a date.
_SHAPE = str.maketrans("123456789/,Tt", "000000000-.  ")
_DATES = ("0000-00-00", "0000-00", "00-00-0000", "0-0-0000", "0-00-0000", "00-0-0000", "0000.00.00", "00.00.0000")
_TIMES = ("00:00", "0:00", "00:00:00", "0:00:00")


def prepare(snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str) -> Context:
    context = Context(snapshot, analyzer, options, query)
    if not context.model.is_plain and options.unit == "passage":
        context.add_clauses(context.parser.joined_words(context.clauses))
    if options.relevant or options.expand:
        from bm25cli.search import feedback

        if options.relevant:
            feedback.learn_from_marks(context)
        if options.expand:
            feedback.expand(context)
    return context


def find_hits(
    snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, results: Results
) -> Iterator[Hit]:
    if is_exact(analyzer, options, query, bool(snapshot.totals["records"])):
        from bm25cli.search.exact.indexed import ExactSearch

        return ExactSearch(snapshot, analyzer, options, query, results).hits()
    context = prepare(snapshot, analyzer, options, query)
    results.k1 = context.model.k1
    return ranked_hits(context, results)


def explain_place(
    snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str, place: str
) -> Explanation:
    if is_exact(analyzer, options, query, bool(snapshot.totals["records"])):
        from bm25cli.hits import Results
        from bm25cli.search.exact.explanation import explain_line
        from bm25cli.search.exact.indexed import ExactSearch

        results = Results()
        return explain_line(ExactSearch(snapshot, analyzer, options, query, results), place, results)
    from bm25cli.search.explanation import explain

    return explain(prepare(snapshot, analyzer, options, query), place)


def is_exact(analyzer: Analyzer, options: SearchOptions, query: str, has_logs: bool) -> bool:
    """What the index has no words for is searched as a fixed text: signs alone, and a log's dates and times."""
    if options.syntax != "words" or (has_logs and _is_moment(query)):
        return True
    if not query.strip():
        return False
    data = query.encode(errors="replace")
    analyzer.scanner.scan(data, 0, len(data))
    return not analyzer.scanner.count


def needs_no_index(analyzer: Analyzer, options: SearchOptions, query: str) -> bool:
    """Whether the text alone tells which lines are hits."""
    asks_index = options.must or options.must_not or options.since or options.until or options.level
    return not asks_index and options.sort != "time" and is_exact(analyzer, options, query, False)


def _is_moment(query: str) -> bool:
    date, _, time = query.translate(_SHAPE).removesuffix("Z").partition(" ")
    if ":" in date and not time:
        date, time = _DATES[0], date
    clock, _, fraction = time.partition(".")
    return date in _DATES and (not time or clock == "00" or clock in _TIMES) and not fraction.strip("0")
