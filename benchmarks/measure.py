"""Times whole processes, and prints ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Command = Sequence[str | Path]

BM25 = str(Path(sysconfig.get_path("scripts"), "bm25"))
BARE_PYTHON = (sys.executable, "-c", "pass")


def ripgrep() -> str:
    return shutil.which("rg") or sys.exit("this benchmark needs ripgrep (rg) on PATH")


def once(command: Command, cwd: Path | None = None, stdin: Path | None = None) -> float:
    """Seconds. The output is read from a pipe, since tools take short cuts when it is the null device."""
    with open(stdin or os.devnull, "rb") as source:
        started = time.perf_counter()
        done = subprocess.run(command, cwd=cwd, stdin=source, capture_output=True, check=False)
        elapsed = time.perf_counter() - started
    if done.returncode not in (0, 1):
        sys.exit(f"{command} failed: {done.stderr.decode(errors='replace')}")
    return elapsed


def medians(
    commands: Sequence[Command], cwd: Path | None = None, runs: int = 11, before: Callable[[], object] | None = None
) -> list[float]:
    """The commands take turns, so that a busy moment falls on all of them. The first turn is a warm-up."""
    turns = []
    for _ in range(runs + 1):
        if before:
            before()
        turns.append([once(command, cwd) for command in commands])
    return [statistics.median(times) for times in zip(*turns[1:], strict=True)]


def with_peak_memory(command: Command, cwd: Path | None = None) -> tuple[float, int]:
    """Seconds, and the peak resident bytes of the process and its children together."""
    import psutil

    peak = 0
    finished = threading.Event()

    def sample() -> None:
        nonlocal peak
        while not finished.wait(0.1):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in psutil.Process().children(recursive=True)))

    threading.Thread(target=sample, daemon=True).start()
    try:
        return once(command, cwd), peak
    finally:
        finished.set()


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@contextmanager
def fresh_cache() -> Iterator[Path]:
    """Points the product at an empty cache folder."""
    before = os.environ.get("BM25_CACHE_DIR")
    with tempfile.TemporaryDirectory(prefix="bm25-benchmark-") as folder:
        os.environ["BM25_CACHE_DIR"] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ["BM25_CACHE_DIR"]
            if before is not None:
                os.environ["BM25_CACHE_DIR"] = before


@contextmanager
def watcher_of(folder: Path) -> Iterator[int]:
    """The process id of a watcher that has caught up."""
    with subprocess.Popen([BM25, "watch", "--quiet", folder], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr is not None
            if "watching" not in (line := process.stderr.readline()):
                sys.exit(line)
            yield process.pid
        finally:
            process.terminate()


def report(work: str, ours: float, theirs: float, peer: str, unit: str = "ms") -> None:
    """Times are given in seconds and sizes in bytes; `unit` is how they are shown."""
    scale = {"ms": 1e3, "MB": 1e-6}.get(unit, 1)
    digits = 2 if unit == "s" else 1
    figures = f"{ours * scale:,.{digits}f} against {theirs * scale:,.{digits}f} {unit}"
    print(f"{work:<62} {ours / theirs:6.2f} × {peer:<28} {figures}", flush=True)
