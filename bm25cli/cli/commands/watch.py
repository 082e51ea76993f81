"""`bm25 watch`."""

import os
import signal
from collections.abc import Callable
from contextlib import nullcontext
from time import strftime
from typing import TYPE_CHECKING

from bm25cli.cli import flags
from bm25cli.cli.commands.common import changes_in, counted, opened
from bm25cli.cli.commands.push import CLUSTER, pushing
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.progress import IndexingBar
from bm25cli.cli.streams import report, tell, use_color

if TYPE_CHECKING:
    from bm25cli.api import Index
    from bm25cli.indexing.keeper import Update

_DIM = "\x1b[2m"


class _Terminated(BaseException):
    """SIGTERM. An index is sound wherever its writer stops, so nothing needs finishing."""


def run(call: Call) -> int:
    with opened(call, call.arguments) as index, pushing(call, call.arguments) as on_commit:
        return _watch(index, call, on_commit)


def _watch(index: "Index", call: Call, on_commit: Callable[[], None]) -> int:
    from bm25cli.cli.shortcut.host import Host

    is_announced = False

    def describe(update: "Update") -> None:
        nonlocal is_announced
        bar.clear()
        report(update.notes, ())
        changes = changes_in(update)
        if changes and "quiet" not in call.values:
            # A service's log has time stamps of its own.
            stamp = strftime("%H:%M:%S  ") if os.isatty(2) else ""
            tell(stamp + ", ".join(changes), _DIM if use_color("auto", 2) else "")
        if watcher.is_ready and not is_announced:
            is_announced = True
            hint = "; Ctrl-C stops it" if os.isatty(2) else ""
            tell(f"watching {watcher.root} ({counted(watcher.files, 'file')}){hint}".replace("\n", "\\n"))

    def terminate(number: int, frame: object) -> None:
        raise _Terminated

    try:
        signal.signal(signal.SIGTERM, terminate)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for what it starts with &
        with IndexingBar() as bar, nullcontext() if "poll" in call.values else Host():
            watcher = index.watcher("poll" in call.values, on_commit, describe, bar)
            watcher.run()
    except _Terminated:
        pass
    return 0


COMMAND = Command(
    "watch",
    "[PATH]",
    "Keep an index current as files change.",
    "It runs in the foreground until Ctrl-C or SIGTERM. Searches are never stale without it; with it they need not "
    "look at every file first, and start sooner. Give it the options for which files that your searches use.",
    {
        "Watching": [
            Option("--poll", "Scan from time to time instead of listening for changes. Searches then scan too."),
            Option("-q --quiet", "Print no line for each batch of changes."),
        ],
        "Cluster": [
            Option("--push URL", "Keep this OpenSearch index in step too, as bm25 push does."),
            *(option.needing("--push") for option in CLUSTER),
        ],
        "Which files": flags.INDEX,
    },
    run,
)
