"""`bm25 index`."""

from time import monotonic

from bm25cli.cli import flags
from bm25cli.cli.commands.common import changes_in, counted, opened, summary
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.models import embed_ahead
from bm25cli.cli.streams import report, show
from bm25cli.options import SearchOptions


def run(call: Call) -> int:
    started = monotonic()
    with opened(call, call.arguments) as index:
        update = index.update(rebuild="rebuild" in call.values)
        embedded = embed_ahead(index, call.options(SearchOptions), update.notes)
    report(update.notes, update.problems)
    changes = changes_in(update)
    if embedded:
        changes.append(f"embedded {counted(embedded, 'passage')}")
    if "quiet" not in call.values:
        show(summary(changes, started) if changes else "The index is up to date.")
    return 2 if update.problems else 0


COMMAND = Command(
    "index",
    "[PATH...]",
    "Build or update an index now.",
    "A search does this by itself. Use it to do the work ahead of time, or before searches with --no-refresh.",
    {
        "Indexing": [
            Option("--rebuild", "Index every file again, changed or not."),
            Option("-q --quiet", "Print no summary."),
        ],
        "Models": flags.RETRIEVERS,
        "Which files": flags.INDEX,
    },
    run,
)
