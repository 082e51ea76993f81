"""`bm25 search`: gets Results for a Request, and hands them to a format."""

from __future__ import annotations

import os

from bm25cli.cli import flags
from bm25cli.cli.grammar import Command
from bm25cli.cli.request import STDIN, Request
from bm25cli.cli.streams import complain, report, show, start_over, streamed
from bm25cli.cli.typos import refuse_typos
from bm25cli.errors import DamagedIndexError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.api import Index
    from bm25cli.cli.grammar import Call
    from bm25cli.hits import Hit, Results

# Each format is a function of (Results, Request) that writes to standard output.
FORMATS = {
    "rows": ("bm25cli.cli.rows", "write_rows"),
    "groups": ("bm25cli.cli.logs", "write_group_rows"),
    "paths": ("bm25cli.cli.rows", "write_paths"),
    "counts": ("bm25cli.cli.rows", "write_counts"),
    "quiet": ("bm25cli.cli.rows", "write_nothing"),
    "json": ("bm25cli.cli.json_lines", "write_hits"),
    "rg-json": ("bm25cli.cli.rg_json", "write_events"),
    "trec": ("bm25cli.cli.trec", "write_run"),
    "cards": ("bm25cli.cli.terminal.cards", "write_cards"),
}
OPEN_PIPE_MILLISECONDS = 3000


def run(call: Call) -> int:
    if "type_list" in call.values:
        return _list_types()
    if "remote" in call.values:
        from bm25cli.cli.remote import search_cluster

        return search_cluster(call)
    return search_files(Request(call))


def search_files(request: Request) -> int:
    from bm25cli.api import Index

    refuse_typos(request.query, request.options)
    if STDIN in request.paths and "tail" not in request.values:
        _hint_if_the_pipe_stays_open()
    if request.options.uses_models:
        from bm25cli.cli.models import index_for

        with index_for(request.paths, request.index_options, request.options) as index:
            return _answer(index, request)
    if not os.isatty(2) or request.format == "quiet":
        with Index(*request.paths, options=request.index_options) as index:
            return _answer_despite_damage(index, request)
    from bm25cli.cli.progress import IndexingBar

    with IndexingBar() as bar, Index(*request.paths, options=request.index_options, progress=bar) as index:
        return _answer_despite_damage(index, request)


def _answer_despite_damage(index: Index, request: Request) -> int:
    """A hit reads parts of the index only as it is being written out."""
    try:
        return _answer(index, request)
    except DamagedIndexError as error:
        notes = index.repair(error)
    start_over()
    status = _answer(index, request)
    report(notes, ())
    return status


def _answer(index: Index, request: Request) -> int:
    if "files" in request.values:
        from bm25cli.cli.rows import write_names

        paths = index.files(request.options)
        write_names(paths, request)
        return 0 if paths else 1
    if "tail" in request.values or "histogram" in request.values:
        from bm25cli.cli.logs import run_histogram, run_tail

        return (run_tail if "tail" in request.values else run_histogram)(index, request)
    return present(index.search(request.query, request.options), request, index)


def present(results: Results, request: Request, index: Index | None = None) -> int:
    """Writes Results from any source, and returns the exit status. With an index, the footer can give advice."""
    count = 0
    first: Hit | None = None

    def counted(hits: Iterator[Hit]) -> Iterator[Hit]:
        nonlocal count, first
        for hit in hits:
            count += hit.repeats
            first = first or hit
            yield hit

    results.hits = streamed(counted(results.hits))
    module, function = FORMATS[request.format]
    getattr(__import__(module, fromlist=[function]), function)(results, request)
    report(results.notes, results.problems)
    if request.format == "quiet":
        if count:
            return 0  # as in grep, whatever else could not be read
    elif os.isatty(2):
        from bm25cli.cli.advice import write_footer

        write_footer(results, request, index, count, first)
    elif not count and index is not None and (request.options.since or request.options.until):
        from bm25cli.cli.advice import explain_no_hits

        explain_no_hits(results, request, index)
    return 2 if results.problems else 0 if count else 1


def _list_types() -> int:
    from bm25cli.sources.filetypes import FILE_TYPES

    for name, globs in sorted(FILE_TYPES.items()):
        show(f"{name}: {', '.join(globs)}")
    return 0


def _hint_if_the_pipe_stays_open() -> None:
    import _thread
    import select
    import stat

    def watch() -> None:
        poller = select.poll()
        poller.register(0, select.POLLHUP | getattr(select, "POLLRDHUP", 0))
        if not poller.poll(OPEN_PIPE_MILLISECONDS):
            complain(
                "still reading standard input, which is ranked once it ends. "
                "Use --tail for hits as they come, or give a PATH to search files."
            )

    if hasattr(select, "poll") and not stat.S_ISREG(os.fstat(0).st_mode) and not os.isatty(0):
        _thread.start_new_thread(watch, ())


COMMAND = Command(
    "search",
    "[QUERY] [PATH...]",
    "Print the passages that best match QUERY.",
    "PATH is a folder, a file or - for standard input. With no PATH the search reads standard input if that is a pipe "
    "or a file, and the current folder otherwise. The first search of a folder builds its index, and every later one "
    "brings it up to date.\n\n"
    'Words are alternatives: more and rarer ones rank first. "two words" is a phrase, and word* is a prefix. '
    "Everything else is text.\n\n"
    "The word search can be left out, unless QUERY is a command's name. The exit status is 0 with a hit, 1 with none "
    "and 2 on an error.",
    flags.SEARCH,
    run,
    (
        ("bm25 'tcp congestion window'", "The ten best passages under the current folder."),
        ("bm25 -F spin_lock_irqsave -t c drivers/", "Every line that holds this text, as grep finds it."),
        ("bm25 ERR_CARD_4417 logs/ --since 2h", "The log records of the last two hours with this code."),
        ("journalctl | bm25 'disk error'", "The best lines of standard input."),
        ("bm25 -l -0 retry | xargs -0 wc -l", "Files, best first, for another tool."),
    ),
)
