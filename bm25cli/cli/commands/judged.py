"""What `bm25 eval` and `bm25 tune` share: their options, and opening a collection to search it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bm25cli import settings
from bm25cli.cli import flags
from bm25cli.cli.grammar import Call, Option, positive
from bm25cli.cli.streams import report
from bm25cli.errors import Bm25Error
from bm25cli.extras import require_extra
from bm25cli.options import IndexOptions, SearchOptions

if TYPE_CHECKING:
    from bm25cli.evaluation.collection import Collection
    from bm25cli.evaluation.measures import Comparison
    from bm25cli.evaluation.searcher import Searcher

DEPTH = 1000

COLLECTION = [
    Option("--queries FILE", "The queries: TSV, JSON lines or TREC topics.", key="queries_file", check=settings.text),
    Option("--qrels FILE", "The judgments: lines of QUERY-ID 0 PATH GRADE.", check=settings.text),
    Option("--split NAME", "Which of a BEIR folder's qrels/*.tsv to use. The default is test.", excludes="--qrels"),
    Option("--skip-own-id", "Leave out a document whose id is the query's, as BEIR does for ArguAna and Quora."),
    Option("-k --top N", f"Rank N files for each query. The default is {DEPTH}.", key="depth", check=positive),
]
FILES = [*flags.FILTERS, *flags.INDEX]
JSON = Option("--json", "Write one JSON object.")


def open_collection(call: Call) -> "Collection":
    """The call gains the settings that hold in the collection's folder."""
    from bm25cli.evaluation.collection import Collection

    require_extra("eval", call.command.name)
    folder = call.arguments[0] if call.arguments else "."
    take_settings(call, folder)
    values = call.values
    with progress_bar("Writing the documents to the cache") as progress:
        collection = Collection(
            folder, values.get("queries_file"), values.get("qrels"), values.get("split"), lambda done: progress(done, 0)
        )
    for option in flags.FILTERS:
        if collection.is_beir and option.name in call.given:
            raise Bm25Error(f"{option.label} does not apply to a BEIR folder, whose documents have no file names")
    return collection


def take_settings(call: Call, folder: str) -> None:
    call.add_settings(folder)
    if call.values.get("ranking") == "plain" and "--weight" in call.given:
        raise Bm25Error("--weight does not apply with --ranking plain; leave one of them out")


@contextmanager
def searching(call: Call, collection: "Collection", *, match: bool = True) -> Iterator["Searcher"]:
    """Brings the index up to date, once. With `match`, it ties the judgments to the files and says what is amiss."""
    from bm25cli.cli.models import embed_ahead, index_for
    from bm25cli.evaluation.searcher import Searcher

    options = collection.index_options(call.options(IndexOptions))
    wanted = collection.search_options(call.options(SearchOptions)).but(refresh=False)
    with index_for([collection.root], options, wanted, shows_reranking=False) as index:
        update = index.update()
        embed_ahead(index, wanted, update.notes)
        if match:
            collection.match(index.files(wanted))
            collection.notes += [*update.notes, *update.problems]
            report(collection.notes, ())
        yield Searcher(collection, index, "skip_own_id" in call.values)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of the steps done and the steps in all, 0 if unknown. It draws only on a terminal."""
    if not os.isatty(2):
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn(label),
        progress.BarColumn(complete_style="cyan"),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=None, visible=False)
    with bar:
        yield lambda done, total: bar.update(task, completed=done, total=total or None, visible=True)


def p_value(comparison: "Comparison") -> str:
    return "<0.001" if comparison.p < 0.001 else f"{comparison.p:.3f}"


def interval(comparison: "Comparison") -> str:
    return "{:+.4f} to {:+.4f}".format(*comparison.interval) if comparison.interval else "-"


def queries_counted(count: int) -> str:
    return f"{count:,} {'query' if count == 1 else 'queries'}"
