"""What the tests of changes, crashes and damage share. BM25_TEST_EFFORT multiplies their random trials."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from bm25cli import Index

EFFORT = int(os.environ.get("BM25_TEST_EFFORT", "1"))
SEED = int(os.environ.get("BM25_TEST_SEED", "0"))
WORDS = ("alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet", "告警", "重启")
QUERY = "alpha delta hotel 告警"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def found(root, query, **options):
    """The paths with a hit, relative to the root."""
    with Index(root, **options) as index:
        return sorted({os.path.relpath(hit.path, root) for hit in index.search(query, top=None)})


def answer(index, query=QUERY, **options):
    """Everything that a search shows."""
    results = index.search(query, **{"top": None, **options})
    hits = [(hit.path, hit.start_line, hit.score, hit.passage, [term.df for term in hit.terms]) for hit in results]
    return hits, results.documents


def answer_of(root, query=QUERY, **options):
    with Index(root) as index:
        return answer(index, query, **options)


def answer_of_a_new_index(root, query=QUERY, **options):
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, BM25_CACHE_DIR=cache):
        return answer_of(root, query, **options)


def index_folder():
    (folder,) = Path(os.environ["BM25_CACHE_DIR"]).glob("*.index")
    return folder


def prose(random, lines):
    return "".join(" ".join(random.choices(WORDS, k=random.randint(0, 7))) + "\n" for _ in range(lines))


def records(random, count, newline="\n"):
    """Some have a stack trace."""
    lines = []
    for _ in range(count):
        stamp = f"2024-03-{random.randint(10, 28)} {random.randint(10, 23)}:{random.randint(10, 59)}:07"
        lines.append(f"{stamp} {random.choice(['INFO', 'ERROR'])} {' '.join(random.choices(WORDS, k=5))}")
        lines += [f"    at {random.choice(WORDS)}.run(Main.java:7)"] * random.choice([0, 0, 0, 2])
    return "".join(line + newline for line in lines)


def append(path, data):
    with open(path, "ab") as file:
        file.write(data.encode() if isinstance(data, str) else data)


def eventually(condition):
    """The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


@contextmanager
def watching(bm25, *arguments, **options):
    """The real command, once it is ready. `said` has its lines until then."""
    with tempfile.TemporaryFile() as log, bm25.start("watch", *arguments, stderr=log, **options) as process:
        process.said = lambda: os.pread(log.fileno(), 1 << 20, 0).decode()
        try:
            eventually(lambda: "watching" in process.said() or process.poll() is not None)
            assert process.poll() is None, process.said()
            yield process
            assert process.poll() in (None, 0, 130, -signal.SIGKILL), process.said()
        finally:
            process.kill()


def children_of(pid, module):
    """Those that run this module of the package."""
    listed = " ".join(_read_if_there(task / "children") for task in Path(f"/proc/{pid}/task").iterdir()).split()
    return [int(child) for child in listed if f".{module} import" in _read_if_there(f"/proc/{child}/cmdline")]


def has_ended(pid):
    return _read_if_there(f"/proc/{pid}/stat").rpartition(") ")[2][:1] in ("Z", "")


def _read_if_there(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""


def unprivileged(bm25):
    """The same command, bound by file permissions even if the tests run as root."""
    if os.geteuid() != 0:
        return bm25
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    if not shutil.which("setpriv") or subprocess.run([*drop, "true"], check=False).returncode:
        pytest.skip("root reads everything, and setpriv is not there to stop that")

    class Unprivileged(type(bm25)):
        def start(self, *arguments, **options):
            start = subprocess.Popen
            with mock.patch("subprocess.Popen", lambda command, **rest: start([*drop, *command], **rest)):
                return super().start(*arguments, **options)

    return Unprivileged(bm25.folder)
