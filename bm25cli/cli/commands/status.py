"""`bm25 status`."""

from __future__ import annotations

import os
from datetime import datetime
from typing import TYPE_CHECKING

from bm25cli.cli import flags
from bm25cli.cli.commands.common import opened, printable, show_table, size
from bm25cli.cli.grammar import Call, Command, Option
from bm25cli.cli.json_lines import path_keys, write_object
from bm25cli.cli.streams import complain, show
from bm25cli.errors import Bm25Error

if TYPE_CHECKING:
    from bm25cli.inventory import Status

JSON_KEYS = (
    *("root", "location", "files", "skipped", "passages", "terms", "segments", "text_bytes", "index_bytes"),
    *("updated", "watcher", "options", "root_exists", "vector_bytes"),
)


def run(call: Call) -> int:
    if "skipped" in call.values:
        return _list_skipped(call)
    if "all" in call.values:
        from bm25cli.inventory import all_indexes

        if call.arguments:
            raise Bm25Error("--all lists every index and takes no PATH; leave one of them out")
        statuses = all_indexes()
    else:
        with opened(call, call.arguments) as index:
            statuses = index.status()
    if not statuses:
        place = "there is" if "all" in call.values else f"{os.path.abspath(*call.arguments or '.')} has"
        complain(f"{place} no index yet. A search builds one, and so does bm25 index.")
        return 0 if "all" in call.values else 1
    if "json" in call.values:
        for status in statuses:
            write_object({key: getattr(status, key) for key in JSON_KEYS})
    elif "all" in call.values:
        _list_indexes(statuses)
    else:
        for status in statuses:
            _describe(status)
    return 0


def _describe(status: Status) -> None:
    skipped = f", and {status.skipped:,} skipped (see --skipped)" if status.skipped else ""
    rows = [
        ("Root", status.root),
        ("Files", f"{status.files:,} ({size(status.text_bytes)}){skipped}"),
        ("Passages", f"{status.passages:,}"),
        ("Terms", f"{status.terms:,}"),
        ("Size", size(status.index_bytes)),
        *([("Vectors", size(status.vector_bytes))] if status.vector_bytes else []),
        ("Segments", f"{status.segments:,}"),
        ("Updated", _updated(status)),
        ("Watcher", f"running, process {status.watcher}" if status.watcher else "none"),
        ("Options", _options(status)),
        ("Location", status.location),
    ]
    show_table([row for row in rows if row[1]])


def _list_indexes(statuses: list[Status]) -> None:
    rows = []
    for status in statuses:
        notes = (_options(status), "watched" if status.watcher else "", "" if status.root_exists else "root is gone")
        counts = (f"{status.files:,}", size(status.index_bytes))
        rows.append((status.root, *counts, _updated(status), ", ".join(filter(None, notes))))
    show_table(rows, ("Root", "Files", "Size", "Updated", "Notes"), numeric=(1, 2))


def _updated(status: Status) -> str:
    return f"{datetime.fromtimestamp(status.updated):%Y-%m-%d %H:%M:%S}"


def _options(status: Status) -> str:
    return ", ".join(key if value is True else f"{key} = {value}" for key, value in status.options.items())


def _list_skipped(call: Call) -> int:
    with opened(call, call.arguments) as index:
        skipped = index.skipped()
    for path, reason in skipped:
        if "json" in call.values:
            write_object({**path_keys(path), "reason": reason})
        else:
            show(printable(f"{path}: {reason}"))
    return 0


COMMAND = Command(
    "status",
    "[PATH]",
    "Show an index's files, passages, terms, size and watcher.",
    "It describes the index as it stands. If that is a parent folder's, the files and passages are those under PATH. "
    "The exit status is 1 if PATH has no index.",
    {
        "Output": [
            Option("--json", "Write one JSON object for each index, or for each skipped file."),
            Option("--skipped", "Update the index, and list what is left out, with the reason.", excludes="--all"),
            Option("--all", "List every index in the cache folder."),
        ],
        "Which files": flags.INDEX,
    },
    run,
)
