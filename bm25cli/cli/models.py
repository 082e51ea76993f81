"""Opens an index for a command that may use models: with their progress bars, and without their libraries' chatter."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bm25cli.api import Index
from bm25cli.cli.progress import IndexingBar
from bm25cli.options import IndexOptions, SearchOptions


def quieten_libraries() -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not os.isatty(2):
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    import logging

    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)


@contextmanager
def index_for(paths: Sequence[str], index_options: IndexOptions, options: SearchOptions) -> Iterator[Index]:
    """An index of the class that the options call for, with its progress bars."""
    with IndexingBar() as bar, _new_index(paths, index_options, options, bar) as index:
        yield index


def _new_index(paths: Sequence[str], index_options: IndexOptions, options: SearchOptions, bar: IndexingBar) -> Index:
    if not options.uses_models:
        return Index(*paths, options=index_options, progress=bar)
    from bm25cli.neural import HybridIndex

    quieten_libraries()
    bars: dict[str, IndexingBar] = {}

    def show(doing: str, done: int, total: int) -> None:
        bars.setdefault(doing, IndexingBar(doing))(done, total)

    return HybridIndex(*paths, options=index_options, progress=bar, model_progress=show)
