"""The watcher as a process: its proof, its end, and all that can happen around it."""

import os
import shutil
import signal
import threading
from pathlib import Path
from random import Random

import pytest
from changing import (
    EFFORT,
    append,
    children_of,
    eventually,
    found,
    has_ended,
    index_folder,
    linux_only,
    records,
    unprivileged,
    watching,
)

from bm25cli import Bm25Error, Index
from bm25cli.indexing import freshness, keeper
from bm25cli.store.catalog import Manifest

pytestmark = linux_only


@pytest.fixture
def skips_scan(monkeypatch):
    """Searches in this process, and tells whether that looked at no file."""
    scans = []
    for name in ("find_changes", "find_changed_files"):
        real = getattr(freshness, name)
        monkeypatch.setattr(freshness, name, lambda *arguments, real=real: scans.append(1) or real(*arguments))

    def search(path):
        scans.clear()
        found(path, "anything")
        return not scans

    return search


def commit():
    return Manifest(str(index_folder())).commit


def test_a_search_of_the_tree_a_folder_or_a_file_skips_its_scan(bm25, tree, skips_scan, tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "_FEW_FILES", 0)
    root = tree({"a/b.txt": "apple"})
    cache = tmp_path / ("longer than the address of a socket " * 4)
    monkeypatch.setenv("BM25_CACHE_DIR", str(cache))
    with watching(bm25) as watcher:
        for path in (root, root / "a", root / "a/b.txt"):
            eventually(lambda path=path: append(root / "a/b.txt", " more") or skips_scan(path))
        assert bm25("status", "--json").hits[0]["watcher"] == watcher.pid
    assert bm25("status", "--json").hits[0]["watcher"] is None
    assert not skips_scan(root)


def test_a_search_of_a_few_files_asks_the_watcher_only_if_they_changed(bm25, tree, monkeypatch):
    root = tree({"a/b.txt": "apple", "elsewhere.txt": ""})
    proven, asked = keeper.Keeper._proven, []
    monkeypatch.setattr(keeper.Keeper, "_proven", lambda *arguments: asked.append(1) or proven(*arguments))
    with watching(bm25):
        tree({"elsewhere.txt": "mango"})
        assert (found(root / "a", "apple"), asked) == (["b.txt"], [])
        tree({"a/b.txt": "peach"})
        assert (found(root / "a", "peach"), asked) == (["b.txt"], [1])


def test_a_write_is_found_with_no_pause_every_time(bm25, tree):
    root = tree({"a.txt": ""})
    with watching(bm25), Index(root) as index:
        for trial in range(min(60 * EFFORT, 1000)):
            path = root / ("a.txt" if trial % 4 else f"new{trial % 3}/{trial}/a.txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"trial {trial + 10_000}")
            assert [hit.path for hit in index.search(str(trial + 10_000))] == [str(path)]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_it_stops_cleanly(bm25, tree, number, status):
    root = tree({"a.txt": "apple"})
    with watching(bm25) as watcher:
        (root / "b.txt").write_text("mango")
        eventually(lambda: len(watcher.said().splitlines()) == 3)
        watcher.send_signal(number)
        assert watcher.wait(60) == status
        assert watcher.said() == f"indexed 1 file (5 bytes)\nwatching {root} (1 file)\nindexed 1 file (5 bytes)\n"
    assert not (index_folder() / "socket").exists()
    assert bm25("mango", "-l", "--no-refresh").lines == ["b.txt"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_stopped_watcher_costs_only_a_scan(bm25, tree, number):
    root = tree({"a.txt": "apple"})
    with watching(bm25) as watcher:
        watcher.send_signal(number)
        (root / "a.txt").write_text("mango")
        done = bm25("mango")
        assert (done.lines, done.stderr) == (["a.txt:1:mango"], "")
        (root / "a.txt").write_text("peach")
        watcher.send_signal(signal.SIGCONT)
        assert bm25("peach").lines == ["a.txt:1:peach"]


def test_it_loads_no_dictionary_and_its_children_end_with_it(bm25, tree):
    tree({"告警.txt": "服务器重启"})
    with watching(bm25) as watcher:
        tree({"b.txt": "内存管理"})
        assert bm25("内存", "-l").lines == ["b.txt"]
        assert "jieba" not in Path(f"/proc/{watcher.pid}/maps").read_text()
        (builder,) = children_of(watcher.pid, "builder")
    eventually(lambda: has_ended(builder))


def test_nothing_is_lost_when_the_queue_overflows(bm25, tree, skips_scan):
    queue = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if queue > 100_000:
        pytest.skip("the queue is too long to fill")
    root = tree({"one": "", "two": "", "deep/a.txt": "apple"})
    with watching(bm25) as watcher:
        watcher.send_signal(signal.SIGSTOP)
        os.waitpid(watcher.pid, os.WUNTRACED)
        for count in range(queue + 10):
            os.utime(root / ("one", "two")[count % 2])
        tree({"deep/a.txt": "mango", "deep/new/b.txt": "mango"})
        watcher.send_signal(signal.SIGCONT)
        assert found(root, "mango") == ["deep/a.txt", "deep/new/b.txt"]
        eventually(lambda: skips_scan(root))
        tree({"deep/new/b.txt": "peach"})
        assert found(root, "peach") == ["deep/new/b.txt"]


def test_ignored_trees_and_reading_cause_no_work(bm25, tree, skips_scan):
    root = tree({"a.txt": "apple", ".ignore": "node_modules", **{f"node_modules/{n}/x.js": "" for n in range(50)}})
    with watching(bm25) as watcher:
        eventually(lambda: skips_scan(root))
        before = commit()
        tree({"node_modules/1/x.js": "apple", "node_modules/1/new.js": "apple"})
        assert found(root, "apple") == ["a.txt"]
        assert commit() == before
        details = "".join(path.read_text() for path in Path(f"/proc/{watcher.pid}/fdinfo").glob("[0-9]"))
        assert details.count("inotify wd:") == 2


@pytest.mark.parametrize("mishap", ["forget", "rebuild", "clear the cache", "cut files short", "an old manifest"])
def test_it_outlives_what_happens_to_its_index(bm25, tree, skips_scan, mishap):
    root = tree({"a.txt": "apple", "b.txt": "apple"})
    with watching(bm25):
        folder = index_folder()
        if mishap == "forget":
            Index(root).forget()
        elif mishap == "rebuild":
            Index(root).update(rebuild=True)
        elif mishap == "clear the cache":
            shutil.rmtree(folder.parent)
        elif mishap == "cut files short":
            for path in (*folder.glob("*.names"), *folder.glob("*.segment")):
                os.truncate(path, 10)
        else:
            saved = {
                path: path.read_bytes() for path in folder.glob("*") if path.is_file() and path.stat().st_size > 99
            }
            tree({"c.txt": "peach"})
            assert found(root, "peach") == ["c.txt"]
            for path, data in saved.items():
                (folder / "copied").write_bytes(data)
                (folder / "copied").replace(path)
            assert found(root, "peach") == ["c.txt"]
        tree({"a.txt": "mango"})
        assert (found(root, "mango"), found(root, "apple")) == (["a.txt"], ["b.txt"])
        eventually(lambda: skips_scan(root))
        tree({"b.txt": "mango"})
        assert found(root, "mango") == ["a.txt", "b.txt"]


def test_its_root_is_replaced_from_above_and_then_removed(bm25, tree, skips_scan):
    top = tree({"one/root/a.txt": "apple", "two/root/a.txt": "mango"})
    root = top / "one/root"
    with watching(bm25, root) as watcher:
        (top / "one").rename(top / "old")
        (top / "two").rename(top / "one")
        assert found(root, "mango") == ["a.txt"]
        shutil.rmtree(root)
        eventually(lambda: "is gone" in watcher.said())
        tree({"one/root/b.txt": "peach"})
        eventually(lambda: skips_scan(root))
        tree({"one/root/b.txt": "lemon"})
        assert found(root, "lemon") == ["b.txt"]


def test_a_second_watcher_takes_over(bm25, tree, skips_scan):
    root = tree({"a.txt": "apple"})
    with watching(bm25) as first, watching(bm25) as second:
        assert f"process {first.pid} keeps this index current" in second.said()
        first.kill()
        tree({"a.txt": "mango"})
        eventually(lambda: skips_scan(root))
        assert Index(root).status()[0].watcher == second.pid
        assert found(root, "mango") == ["a.txt"]


def test_polling_indexes_but_proves_nothing(bm25, tree, skips_scan):
    root = tree({"a.txt": "apple"})
    with watching(bm25, "--poll") as watcher:
        assert Index(root).status()[0].watcher == watcher.pid
        assert not skips_scan(root)
        tree({"b.txt": "mango"})
        eventually(lambda: list(Index(root).search("mango", refresh=False)))


def test_a_log_that_never_stops_starves_no_search_and_is_batched(tree):
    root = tree({"app.log": records(Random(0), 2000)})
    commits, writes, enough = [], [], threading.Event()

    def write():
        while not enough.wait(0.001):
            append(root / "app.log", f"2024-04-01 10:00:00 INFO line {len(writes) + 100_000}\n")
            writes.append(1)

    writer = threading.Thread(target=write)
    with Index(root).watcher(on_commit=lambda: commits.append(len(writes))):
        writer.start()
        try:
            eventually(lambda: len(commits) > 1)
            assert commits[1] > 1
            for _ in range(5):
                assert found(root, str(len(writes) + 99_999)) == ["app.log"]
        finally:
            enough.set()
            writer.join()


def test_the_callback_can_search_and_what_it_raises_ends_the_watcher(tree):
    root = tree({"a.txt": "apple"})
    seen = []

    def on_commit():
        seen.append(found(root, "apple"))
        if len(seen) == 2:
            raise Bm25Error("the cluster is down")
        tree({"b.txt": "apple"})
        assert found(root, "apple") == ["a.txt", "b.txt"]

    with pytest.raises(Bm25Error, match="cluster"):
        Index(root).watcher(on_commit=on_commit).run()
    assert seen == [["a.txt"], ["a.txt", "b.txt"]]
    assert Index(root).status()[0].watcher is None


def test_what_cannot_be_watched_is_refused(bm25, tree, tmp_path):
    tree({"a.txt": "apple"})
    assert "one folder" in bm25("watch", "a.txt").stderr
    assert "bm25 search watch . ." in bm25("watch", ".", ".").stderr
    (tmp_path / "shut").mkdir(0o500)
    done = unprivileged(bm25)("watch", env={"BM25_CACHE_DIR": tmp_path / "shut"})
    assert (done.status, len(done.stderr.splitlines())) == (2, 1)
    assert "Permission denied" in done.stderr
