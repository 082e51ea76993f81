"""Indexing and searching a source tree, beside tantivy and ripgrep: python -m benchmarks.tree FOLDER

The queries that are named below suit the Linux tree. The mix for the 95th percentile is drawn from FOLDER itself.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.measure import (
    BARE_PYTHON,
    BM25,
    Command,
    fresh_cache,
    medians,
    once,
    report,
    ripgrep,
    size_of,
    watcher_of,
)
from benchmarks.queries import Queries

QUERIES = {
    "rare words": "tcp congestion window",
    "common words": "struct device return",
    "an identifier": "spin_lock_irqsave",
    "Chinese": "内存管理",
}
ONE_WORD = "congestion"


def first_index(folder: Path, cache: Path) -> None:
    text = sum(len(text.encode()) for _, text in peers.texts(str(folder)))
    peers.compare_indexing("First index", folder, "tantivy")
    size = size_of(cache)
    _, _, with_positions = peers.index_with("tantivy-positions", folder)
    report("Index on disk", size, text, "the text", "MB")
    report("Index on disk", size, with_positions, "tantivy with positions", "MB")


def searches(folder: Path, work: str, *flags: str, against_python: bool = True) -> None:
    for kind, query in QUERIES.items():
        ours, bare = medians([[BM25, *flags, query], BARE_PYTHON], folder, runs=21)
        if against_python:
            report(f"{work}: {kind}", ours, bare, "python -c pass")
    ours, grep = medians([[BM25, *flags, QUERIES["rare words"]], [ripgrep(), ONE_WORD]], folder)
    report(f"{work}: rare words", ours, grep, "ripgrep")


def selections(folder: Path, work: str) -> None:
    for flags in (("-t", "c"), ("-g", "*.rst")):
        ours, grep = medians([[BM25, *flags, QUERIES["rare words"]], [ripgrep(), *flags, ONE_WORD]], folder)
        report(f"{work}: {' '.join(flags)}", ours, grep, "ripgrep with the same")


def slow_end(folder: Path) -> None:
    times = [medians([[BM25, "search", "--", query]], folder, runs=1)[0] for query in Queries(folder).mix(240)]
    [grep] = medians([[ripgrep(), ONE_WORD]], folder)
    report("With a watcher: the median of a mix", statistics.median(times), grep, "ripgrep")
    report("With a watcher: the 95th percentile of a mix", statistics.quantiles(times, n=20)[-1], grep, "ripgrep")


def on_terminal(command: Command, folder: Path) -> float:
    ours, theirs = os.openpty()
    started = time.perf_counter()
    with (
        subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs),
        open(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        try:
            while screen.read(65536):
                pass
        except OSError:
            pass  # Linux says EIO at the end
    return time.perf_counter() - started


def terminal(folder: Path) -> None:
    for kind, query in {**QUERIES, "one word": ONE_WORD, "a misspelling": "congestoin"}.items():
        piped, bare = medians([[BM25, query], BARE_PYTHON], folder)
        shown = statistics.median(on_terminal([BM25, query], folder) for _ in range(11))
        report(f"What a terminal adds: {kind}", shown - piped, bare, "python -c pass")


def cold(folder: Path) -> None:
    def from_disk(command: Command, where: Path = folder) -> float:
        os.sync()
        Path("/proc/sys/vm/drop_caches").write_text("3")
        return once(command, where)

    with tempfile.TemporaryDirectory() as out:
        peer = from_disk([sys.executable, "-m", "benchmarks.peers", "tantivy", folder, out], Path.cwd())
    report("Cold page cache, first index", from_disk([BM25, "index", "--rebuild"]), peer, "tantivy", "s")
    grep = from_disk([ripgrep(), ONE_WORD])
    report("Cold page cache", from_disk([BM25, QUERIES["rare words"]]), grep, "ripgrep")
    report("Cold page cache, --no-refresh", from_disk([BM25, "--no-refresh", QUERIES["rare words"]]), grep, "ripgrep")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cold", action="store_true", help="also drop the page cache, which needs root")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with fresh_cache() as cache:
        first_index(folder, cache)
        searches(folder, "Piped top 10, --no-refresh", "--no-refresh")
        searches(folder, "Piped top 10, no watcher", against_python=False)
        selections(folder, "Piped top 10, no watcher")
        with watcher_of(folder):
            searches(folder, "Piped top 10, with a watcher")
            selections(folder, "Piped top 10, with a watcher")
            slow_end(folder)
            terminal(folder)
        if arguments.cold:
            cold(folder)


if __name__ == "__main__":
    main()
