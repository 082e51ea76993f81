"""What the commands share: opening an index as a search would, and wording amounts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from bm25cli.cli.escaping import visible
from bm25cli.cli.grammar import Call
from bm25cli.cli.request import STDIN, require_paths
from bm25cli.errors import Bm25Error
from bm25cli.options import IndexOptions, SearchOptions

if TYPE_CHECKING:
    from bm25cli.api import Index
    from bm25cli.indexing.keeper import Update


@contextmanager
def opened(call: Call, paths: Sequence[str]) -> Iterator["Index"]:
    """The index of `paths`. The call gains the settings that hold there."""
    from bm25cli.cli.models import index_for

    if STDIN in paths:
        raise Bm25Error(f"standard input has no index; give bm25 {call.command.name} a folder or a file")
    require_paths(list(paths))
    call.add_settings(paths[0] if paths else ".")
    with index_for(paths, call.options(IndexOptions), call.options(SearchOptions)) as index:
        yield index


def printable(text: str) -> str:
    """A path or other text from outside: as it is in a pipe, and harmless on a terminal."""
    return visible(text) if os.isatty(1) else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: int) -> str:
    from rich.filesize import decimal

    return decimal(count)


def changes_in(update: "Update") -> list[str]:
    changes = [f"indexed {counted(update.indexed, 'file')} ({size(update.bytes)})"] if update.indexed else []
    return changes + ([f"removed {counted(update.removed, 'file')}"] if update.removed else [])


def summary(changes: Sequence[str], started: float) -> str:
    done = " and ".join(changes)
    return f"{done[0].upper()}{done[1:]} in {monotonic() - started:.1f} s."


def show_table(rows: Sequence[Sequence[str]], headings: Sequence[str] = (), numeric: Sequence[int] = ()) -> None:
    """Without headings, the first column holds the labels. A pipe has no width, so nothing is wrapped there."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from bm25cli.cli.streams import show, use_color

    table = Table(box=None, show_header=bool(headings), header_style="dim", pad_edge=False)
    for at, heading in enumerate(headings or [""] * len(rows[0])):
        style = "dim" if at == 0 and not headings else ""
        table.add_column(heading, justify="right" if at in numeric else "left", style=style, overflow="fold")
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    console = Console(color_system="standard" if use_color("auto", 1) else None, width=None if os.isatty(1) else 9999)
    with console.capture() as capture:
        console.print(table)
    for line in capture.get().splitlines():
        show(line.rstrip())
