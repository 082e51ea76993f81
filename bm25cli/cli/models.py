"""Opens an index for a command that may use models: with their progress bars, and without their libraries' chatter."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bm25cli.cli.progress import IndexingBar
from bm25cli.options import IndexOptions, SearchOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.api import Index


def prepare_libraries() -> None:
    import logging

    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not os.isatty(2):
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # PyTorch's threads spin while they wait for each other, which on a busy machine takes most of the time.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@contextmanager
def index_for(
    paths: Sequence[str], index_options: IndexOptions, options: SearchOptions, *, shows_reranking: bool = True
) -> Iterator[Index]:
    """An index of the class that the options call for."""
    if not options.uses_models:
        from bm25cli.api import Index

        with IndexingBar() as bar, Index(*paths, options=index_options, progress=bar) as index:
            yield index
        return
    from bm25cli.neural.index import HybridIndex, check_options

    check_options(options)
    prepare_libraries()
    bars: dict[str, IndexingBar] = {}

    def show(doing: str, done: int, total: int) -> None:
        if shows_reranking or doing != "Reranking":
            bars.setdefault(doing, IndexingBar(doing))(done, total)

    with IndexingBar() as bar, HybridIndex(*paths, options=index_options, progress=bar, model_progress=show) as index:
        yield index


def embed_ahead(index: Index, options: SearchOptions, notes: list[str]) -> int:
    """For an index from `index_for` that is up to date. Returns the number of texts that were embedded."""
    if not (options.hybrid or options.splade):
        return 0
    from bm25cli.neural import HybridIndex

    assert isinstance(index, HybridIndex)
    return index.embed(options, notes, refresh=False)
