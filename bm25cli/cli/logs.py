"""`--histogram` and `--tail`, whose answers are no list of ranked hits, and the rows of `--group`."""

from __future__ import annotations

import os

from bm25cli.cli.request import STDIN
from bm25cli.cli.streams import output, report, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from datetime import datetime

    from bm25cli.api import Index
    from bm25cli.cli.request import Request
    from bm25cli.hits import Hit, Results
    from bm25cli.search.logs.histogram import Histogram


def write_group_rows(results: Results, request: Request) -> None:
    """The usual row, and after tabs the count and the times."""
    from bm25cli.cli.rows import ink_for, shortened

    write, ink = output().write, ink_for(request)
    for hit in results:
        line, group = shortened(hit.best_line, request), hit.group
        assert group is not None
        path = ink.path(hit.path, line.number) + (b"\0" if "null" in request.values else b":")
        place = path * request.with_path + (ink.number(line.number) + b":") * request.with_number
        facts = f"\tcount={group.count}\tfirst={_iso(group.first)}\tlast={_iso(group.last)}\n"
        write(place + ink.text(line.data, line.matches) + facts.encode())


def _iso(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else "-"


def run_histogram(index: Index, request: Request) -> int:
    return present_histogram(index.histogram(request.query, request.options), request, index)


def present_histogram(found: Histogram, request: Request, index: Index | None = None) -> int:
    if request.format == "cards":
        from bm25cli.cli.terminal.histogram import draw

        draw(found, request)
    elif request.format == "json":
        from bm25cli.cli.json_lines import write_object

        for each in found.buckets:
            write_object({"start": _iso(each.start), "end": _iso(each.end), "count": each.count, "levels": each.levels})
    elif request.format != "quiet":
        for each in found.buckets:
            show(f"{_iso(each.start)}\t{each.count}")
    report(found.results.notes, found.results.problems)
    if not found.count and request.format != "quiet":
        from bm25cli.cli.advice import explain_no_hits

        explain_no_hits(found.results, request, index)
    return 2 if found.results.problems else 0 if found.count else 1


def run_tail(index: Index, request: Request) -> int:
    from bm25cli.cli.advice import aside
    from bm25cli.cli.search import FORMATS

    tail = index.tail(request.query, request.options)
    report(tail.notes, tail.problems)
    tail.on_note = lambda note: report([note], [])
    # Only JSON has to have the whole record at once; and a later line could still bring an excluded word.
    ends_early = request.options.top is not None and request.format != "quiet"
    if not (request.format == "json" or request.options.must_not or ends_early) or tail.exact:
        tail.patience = 0.05 if request.format == "cards" else 0.0
    if request.paths != [STDIN] and request.format != "quiet":
        files = f" in {tail.files:,} file{'s' * (tail.files != 1)}" * bool(tail.files)
        aside(f"Waiting for new hits{files}. Ctrl-C ends it.", request.values.get("color", "auto"))
    _leave_with_the_reader()
    count = 0

    def flushed(hits: Iterator[Hit]) -> Iterator[Hit]:
        nonlocal count
        for hit in hits:
            count += 1
            has_rows = request.every_line and (not request.query.strip() or any(line.matches for line in hit.lines))
            if not hit.continues or request.format != "rows" or has_rows:
                yield hit
                if request.format != "quiet":
                    output().flush()

    tail.hits = flushed(tail.hits)
    module, function = FORMATS[request.format]
    getattr(__import__(module, fromlist=[function]), function)(tail, request)
    return 2 if tail.problems and not (count and request.format == "quiet") else 0 if count else 1


def _leave_with_the_reader() -> None:
    """After `| head -1` there may never be another write to fail."""
    import select
    import stat
    from threading import Thread

    def watch() -> None:
        poller = select.poll()
        poller.register(1, 0)
        poller.poll()
        os._exit(0)

    try:
        if hasattr(select, "poll") and stat.S_ISFIFO(os.fstat(1).st_mode):
            Thread(target=watch, daemon=True).start()
    except OSError:  # it is closed, which -q allows
        pass
