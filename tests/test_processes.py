"""Searches that run at once, that cannot keep their index, or that are ended."""

import os
import signal
import subprocess
import sys
import threading
from random import Random

import pytest
from changing import (
    EFFORT,
    SEED,
    answer_of,
    answer_of_a_new_index,
    eventually,
    found,
    index_folder,
    prose,
    unprivileged,
)

from bm25cli import Index
from bm25cli.store import lock

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and permissions")


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


def test_eight_first_searches_at_once(bm25, tree):
    random = Random(SEED)
    tree({"needle.txt": "needle", **{f"{number}.txt": prose(random, 200) for number in range(200)}})
    searches = [bm25.start("needle") for _ in range(8)]
    assert [search.communicate(timeout=120) for search in searches] == [(b"needle.txt:1:needle\n", b"")] * 8


def test_eight_updates_at_once_make_one_build(tree):
    root = tree({f"{number}.txt": "apple" for number in range(300)})
    eventually(lambda: (root.parent / "clock").touch() or _age(root) > 50_000_000)
    indexed = []
    updates = [threading.Thread(target=lambda: indexed.append(Index(root).update().indexed)) for _ in range(8)]
    for update in updates:
        update.start()
    for update in updates:
        update.join()
    assert sorted(indexed) == [0] * 7 + [300]


def _age(root):
    """Files that are read in the tick in which they were written are read again."""
    return (root.parent / "clock").stat().st_ctime_ns - max(path.stat().st_ctime_ns for path in root.iterdir())


WRITE_AND_SEARCH = """
import os, sys
from bm25cli import Index
name, trials = sys.argv[1], int(sys.argv[2])
for trial in range(trials):
    with open(f"{name}{trial % 3}.txt", "w") as file:
        file.write(f"{name} {trial + 1000} alpha")
    with Index() as index:
        if name == "forgetful" and trial % 5 == 0:
            index.update(rebuild=True) if trial % 2 else index.forget()
        results = index.search(f"{name} {trial + 1000}", require_all=True)
        assert [hit.path for hit in results] == [f"{name}{trial % 3}.txt"], (name, trial)
        assert results.notes == [], results.notes
"""


@pytest.mark.parametrize("is_watched", [False, True])
def test_searches_updates_and_a_watcher_share_an_index(tree, is_watched):
    root = tree({"a.txt": "alpha"})
    watcher = Index(root).watcher().__enter__() if is_watched else None
    processes = [
        subprocess.Popen([sys.executable, "-c", WRITE_AND_SEARCH, name, str(15 * EFFORT)], cwd=root)
        for name in ("first", "second", "third", "forgetful")
    ]
    statuses = [process.wait() for process in processes]
    if watcher:
        watcher.__exit__()
    assert statuses == [0] * 4
    assert answer_of(root) == answer_of_a_new_index(root)


@pytest.mark.parametrize("has_index", [False, True])
def test_a_cache_that_cannot_be_written(bm25, tree, temporary, has_index):
    tree({"a.txt": "apple"})
    cache = os.environ["BM25_CACHE_DIR"]
    os.mkdir(cache)
    if has_index:
        bm25("apple")
    os.chmod(index_folder() if has_index else cache, 0o500)
    tree({"b.txt": "apple"})
    done = unprivileged(bm25)("apple", "-l", env={"TMPDIR": temporary})
    assert (done.status, sorted(done.lines)) == (0, ["a.txt", "b.txt"])
    assert done.stderr.startswith("bm25: the index was not kept") and done.stderr.count("\n") == 1
    assert os.listdir(temporary) == []


def test_a_stopped_writer_holds_up_no_search(tree, monkeypatch):
    monkeypatch.setattr(lock, "_STALLED_SECONDS", 0.45)
    root = tree({"a.txt": "apple"})
    found(root, "apple")
    held = lock.locked(str(index_folder() / "lock"))
    tree({"b.txt": "apple"})
    with Index(root) as index:
        results = index.search("apple")
        assert len(list(results)) == 2
        assert results.notes == ["the index was not kept (the process that holds its lock is stopped)"]
    os.close(held)
    assert Index(root).check() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_copy_of_standard_input_outlives_a_signal(bm25, temporary, number):
    (temporary / "bm25-private-mine").mkdir()
    (temporary / "bm25-private-mine/notes.txt").write_text("not the product's")
    with bm25.start("secret", stdin=subprocess.PIPE, env={"TMPDIR": temporary}) as process:
        eventually(lambda: list(temporary.glob("*/-")))
        assert bm25("apple", stdin="apple\n", env={"TMPDIR": temporary}).status == 0
        assert list(temporary.glob("*/-"))
        process.send_signal(number)
        process.stdin.close()
        assert process.wait(60) == (130 if number == signal.SIGINT else -number)
    if number == signal.SIGKILL:
        bm25("apple", stdin="apple\n", env={"TMPDIR": temporary})
    assert sorted(path.name for path in temporary.rglob("*")) == ["bm25-private-mine", "notes.txt"]
