"""What it costs to stay current: `python -m benchmarks.changes TREE [--logs LARGE SMALL] [--edits N]`.

TREE is a source tree. LARGE and SMALL are folders of logs, of about 1 GB and 10 MB. All are copied first.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from benchmarks.measure import BARE_PYTHON, BM25, fresh_cache, medians, once, report, ripgrep, size_of, watcher_of
from bm25cli import Index

QUERY = "tcp congestion window"
SEARCH = (BM25, "search", "--", QUERY, ".")
IDLE_SECONDS = 120  # long enough to include a safety scan


@contextmanager
def copy_of(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="bm25-benchmark-") as parent:
        yield shutil.copytree(folder, Path(parent, "copy"), symlinks=True)


def saver(root: Path) -> Callable[[], Path]:
    """Each call adds a line to a random file, saves it as editors do, and returns it."""
    with Index(root) as index:
        files = [Path(path) for path in index.files()]
    random = Random(0)

    def save() -> Path:
        file = random.choice(files)
        new = file.with_name(f".{file.name}.new")
        new.write_bytes(file.read_bytes() + b"/* edit %d */\n" % random.randrange(10**9))
        return new.replace(file)

    return save


def searches(root: Path, idle_seconds: int) -> None:
    save = saver(root)
    grep = (ripgrep(), "-i", QUERY.split()[1], ".")
    report("Save one file, then search, with no watcher", *medians([SEARCH, grep], root, before=save), "ripgrep")
    with watcher_of(root) as pid:
        report("Piped top 10 with a watcher", *medians([SEARCH, BARE_PYTHON], root, runs=31), "python -c pass")
        report("Save one file, then search, with a watcher", *medians([SEARCH, grep], root, before=save), "ripgrep")
        (root / "chinese.txt").write_text("内存管理", "utf-8")  # which takes a dictionary to index
        idling(pid, idle_seconds)


def idling(pid: int, seconds: int) -> None:
    import psutil

    def usage() -> tuple[float, int]:
        """Processor seconds and resident bytes of the watcher and its children together."""
        family = [watcher := psutil.Process(pid), *watcher.children(recursive=True)]
        return sum(sum(each.cpu_times()[:4]) for each in family), sum(each.memory_info().rss for each in family)

    time.sleep(10)  # for the merge that follows the edits
    before, _ = usage()
    time.sleep(seconds)
    after, memory = usage()
    print(f"Idle watcher: {(after - before) / seconds:.2%} of a core, {memory / 1e6:.0f} MB", flush=True)


def ageing(root: Path, cache: Path, edits: int) -> None:
    save = saver(root)
    for _ in range(edits):
        with Index(save()) as index:  # the tree's index serves the file, so each edit is a commit without a scan
            index.update()
    once(SEARCH, root)
    with fresh_cache() as new:
        once(SEARCH, root)
        aged, fresh = (("env", f"BM25_CACHE_DIR={each}", BM25, "--no-refresh", QUERY, ".") for each in (cache, new))
        report(f"Search after {edits:,} edits", *medians([aged, fresh], root, runs=31), "a new index")
        report(f"Size after {edits:,} edits", size_of(cache), size_of(new), "a new index", "MB")


def append_and_search(logs: Path) -> float:
    with copy_of(logs) as root, fresh_cache():
        log = max(root.iterdir(), key=lambda path: path.stat().st_size)
        with open(log, "rb") as file:
            lines = file.read(1_000_000).rpartition(b"\n")[0] + b"\n"

        def append() -> None:
            with open(log, "ab") as file:
                file.write(lines)

        return medians([(BM25, "connection timeout", ".")], root, before=append)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--logs", type=Path, nargs=2, metavar=("LARGE", "SMALL"))
    parser.add_argument("--edits", type=int, default=10_000)
    parser.add_argument("--idle", type=int, default=IDLE_SECONDS, metavar="SECONDS")
    arguments = parser.parse_args()
    with copy_of(arguments.tree) as root, fresh_cache() as cache:
        searches(root, arguments.idle)
        if arguments.edits:
            ageing(root, cache, arguments.edits)
    if arguments.logs:
        large, small = map(append_and_search, arguments.logs)
        report("Append 1 MB to a large log, then search", large, small, "the same on a small log")


if __name__ == "__main__":
    main()
