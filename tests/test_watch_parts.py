"""What is assumed of watchdog and the kernel, and the watcher's ways of giving way."""

import errno
import os
import select
import signal
import sys
import time
from contextlib import closing
from random import Random

import pytest
from changing import answer_of, answer_of_a_new_index, children_of, eventually, found, has_ended, index_folder, prose

if sys.platform != "linux":
    pytest.skip("needs inotify", allow_module_level=True)

from bm25cli import Bm25Error, Index, IndexOptions
from bm25cli.indexing.freshness import find_changes
from bm25cli.indexing.keeper import Update
from bm25cli.indexing.watching import builder, inotify, mounts, post, watcher
from bm25cli.indexing.watching.asking import ask
from bm25cli.indexing.watching.hints import Observing
from bm25cli.indexing.watching.ledger import Ledger
from bm25cli.store.location import Location
from bm25cli.store.merge_policy import segments_to_merge


@pytest.fixture(autouse=True)
def quick_rounds(monkeypatch):
    monkeypatch.setattr(watcher, "_ROUND_SECONDS", 0.05)


@pytest.fixture
def queue():
    queue = inotify.EventQueue()
    yield queue
    queue.close()


def test_an_event_is_queued_before_the_write_returns(queue, tmp_path):
    watch = queue.watch(bytes(tmp_path), True)
    for trial in range(1000):
        name = b"\xff%d" % (trial % 7)
        (tmp_path / os.fsdecode(name)).write_text("x")
        assert queue.drain() == {(watch, name)}
    assert select.select([queue], [], [], 0)[0] == []


def test_reading_is_no_event_and_a_new_link_is_one(queue, tree, tmp_path):
    root = tree({"a": "text"})
    folder, file = queue.watch(bytes(root), True), queue.watch(bytes(root / "a"), False)
    assert (root / "a").read_text() == "text"
    assert (os.listdir(root), queue.drain()) == (["a"], set())
    os.link(root / "a", tmp_path / "link")
    assert queue.drain() == {(file, b"")}
    root.rename(tmp_path / "moved")
    assert queue.drain() == {(folder, b"")}
    assert queue.watch(bytes(tmp_path / "moved"), True) == folder


def test_a_failed_watch_raises(queue, tree):
    with pytest.raises(NotADirectoryError):
        queue.watch(bytes(tree({"a": ""}) / "a"), True)


def limit_watches(monkeypatch, most):
    held = set()
    watch, unwatch = inotify.EventQueue.watch, inotify.EventQueue.unwatch

    def limited(self, path, is_folder):
        number = watch(self, path, is_folder)
        if len(held | {number}) > most:
            unwatch(self, number)
            raise OSError(errno.ENOSPC, "No space left on device")
        held.add(number)
        return number

    monkeypatch.setattr(inotify.EventQueue, "watch", limited)
    monkeypatch.setattr(
        inotify.EventQueue, "unwatch", lambda self, number: held.discard(number) or unwatch(self, number)
    )


def test_at_the_limit_it_gives_up_files_first_and_then_polls(tree, monkeypatch):
    limit_watches(monkeypatch, 3)
    root = tree({"a/1": "apple", "a/2": "apple", "b/3": "apple"})
    notes = []
    with Index(root).watcher(on_update=lambda update: notes.extend(update.notes)):
        eventually(lambda: ask(str(index_folder())))
        os.link(root / "a/1", root / "b/twin")
        for word in ("peach", "lemon"):
            tree({"b/twin": word})
            assert found(root, word) == ["a/1", "b/twin"]
        assert notes == []
        tree({"c/4": "apple"})
        eventually(lambda: notes)
        assert "polling" in notes[0] and "max_user_watches" in notes[0]
        assert ask(str(index_folder())) == b""
        tree({"c/4": "mango"})
        eventually(lambda: list(Index(root).search("mango", refresh=False)))


def test_a_network_file_system_is_polled(tree, monkeypatch):
    table = {b"36 35 0:53 / /mnt/a\\040b rw - nfs4 host:/x rw\n", b"35 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"}
    assert mounts.silent_devices(table) == {os.makedev(0, 53): "nfs4"}
    root = tree({"a": "apple"})
    monkeypatch.setattr(mounts, "silent_devices", lambda _: {root.stat().st_dev: "nfs4"})
    notes = []
    with Index(root).watcher(on_update=lambda update: notes.extend(update.notes)):
        assert "nfs4" in notes[0]
        assert ask(str(index_folder())) == b""


def test_the_public_observer_serves_other_systems(tree, monkeypatch):
    def listen(self):
        self.hearing = Observing(self._location.root, self._ledger)

    monkeypatch.setattr(post.Post, "_listen", listen)
    monkeypatch.setattr(watcher, "_REST_AFTER_POLL", 10**9)
    root = tree({"a/b.txt": "apple"})
    with Index(root).watcher():
        tree({"a/new/c.txt": "mango"})
        eventually(lambda: list(Index(root).search("mango", refresh=False)))


def test_a_search_waits_for_a_batch_that_starts_after_it_asked():
    ledger = Ledger()
    ledger.vouch(b"one root", ())
    assert ledger.answer(ledger.request(b"one"), 0) == b"one root"
    ledger.note([b"a"])
    assert ledger.start_batch() == {b"a"}
    ledger.note([b"b"])
    batch = ledger.request(b"one")
    ledger.finish_batch(b"two root", ())
    assert ledger.answer(batch, 0) is None
    assert ledger.start_batch() == {b"b"}
    ledger.finish_batch(b"three root", ())
    assert ledger.answer(batch, 0) == b"three root"


def test_an_idle_merge_leaves_alone_what_workers_wrote_side_by_side():
    halves = [(20 << 20, 20 << 20)] * 2
    assert segments_to_merge([*halves, (900, 900)], 0) == []
    assert segments_to_merge([*halves, (900, 900), (800, 800)], 0) == [2, 3]
    assert segments_to_merge([(10 << 20, 20 << 20), (50 << 20, 51 << 20)], 0) == [0]


def test_a_change_that_a_merge_picks_up_is_announced(tree, monkeypatch):
    monkeypatch.setattr(watcher, "_IDLE_SECONDS", 0.05)
    root, merge, seen = tree({"a.txt": "apple"}), watcher.Watcher._merge, []

    def edit_and_merge(self, update):
        if len(list(index_folder().glob("*.segment"))) > 1 and (root / "a.txt").read_text() == "apple":
            tree({"a.txt": "peach"})
            time.sleep(0.03)  # or it would be read once more, in a batch
        merge(self, update)

    monkeypatch.setattr(watcher.Watcher, "_merge", edit_and_merge)
    with Index(root).watcher(on_commit=lambda: seen.extend(Index(root).search("peach", refresh=False))):
        tree({"b.txt": "mango"})
        found(root, "mango")
        eventually(lambda: seen)


def test_it_merges_when_idle(tree, monkeypatch):
    monkeypatch.setattr(watcher, "_IDLE_SECONDS", 0.05)
    random = Random(0)
    root = tree()
    with Index(root).watcher():
        for number in range(5):
            tree({f"{number}.txt": prose(random, 5)})
            found(root, "alpha")
        eventually(lambda: len(list(index_folder().glob("*.segment"))) == 1)
        assert answer_of(root) == answer_of_a_new_index(root)


def test_a_merge_gives_way_to_a_search_that_needs_the_watcher(tree, monkeypatch):
    monkeypatch.setattr(watcher, "_IDLE_SECONDS", 0.05)
    monkeypatch.setattr(watcher, "_BRIEF_MERGE_BYTES", 0)
    at_progress, merges = watcher.Watcher._at_progress, []

    def hold_the_first_merge(self, done, total):
        if self._is_merging and not merges:
            merges.append("held")
            eventually(lambda: self._ledger.is_awaited)
            with pytest.raises(watcher._InterruptedError):
                at_progress(self, done, total)
            merges.append("given up")
        at_progress(self, done, total)

    monkeypatch.setattr(watcher.Watcher, "_at_progress", hold_the_first_merge)
    root = tree({"a.txt": "apple"})
    with Index(root).watcher():
        tree({"b.txt": "mango"})
        eventually(lambda: merges)
        eventually(lambda: ask(str(index_folder())))
        monkeypatch.setattr(watcher, "_IDLE_SECONDS", 1000)
        tree({"c.txt": "peach"})
        assert found(root, "peach") == ["c.txt"]
        assert (merges, answer_of(root)) == (["held", "given up"], answer_of_a_new_index(root))


def test_the_builder_is_dismissed_when_idle_and_replaced_when_killed(tree, monkeypatch):
    root = tree({"a.txt": "apple"})
    with Index(root).watcher():
        (first,) = children_of(os.getpid(), "builder")
        os.kill(first, signal.SIGKILL)
        eventually(lambda: has_ended(first))
        monkeypatch.setattr(builder, "_QUIET_SECONDS", 0)
        for fruit in ("mango", "peach"):
            tree({"a.txt": fruit})
            eventually(lambda fruit=fruit: list(Index(root).search(fruit, refresh=False)))
            eventually(lambda: not children_of(os.getpid(), "builder"))


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_commit_of_another_process_is_not_taken_for_the_builders(tree, monkeypatch, moment):
    root = tree({"a.txt": "apple", "b.txt": "apple"})
    location = Location(os.fsencode(root), IndexOptions())
    Index(root).update()
    keeper, delegate, scanned = (
        builder.DelegatingKeeper(location, lambda *_: None),
        builder.DelegatingKeeper._delegate,
        [],
    )

    def commit_too(when):
        if when == moment and len(scanned) == 1:
            tree({"b.txt": "peach"})
            Index(root / "b.txt").update()

    def overtaken(*arguments):
        commit_too("before")
        made = delegate(*arguments)
        commit_too("after")
        return made

    def find(catalog):
        scanned.append(catalog.manifest.commit)
        return find_changes(catalog, False)

    monkeypatch.setattr(builder.DelegatingKeeper, "_delegate", overtaken)
    tree({"a.txt": "mango"})
    with closing(keeper):
        keeper.apply(Update(), find)
    assert len(set(scanned)) == 2
    assert len(list(Index(root).search("mango peach", refresh=False))) == 2


def test_a_builder_of_another_version_writes_nothing(tree, monkeypatch):
    monkeypatch.setattr("bm25cli.store.location.FORMAT", 0)
    with pytest.raises(Bm25Error, match="start it again"):
        Index(tree({"a.txt": "apple"})).watcher().run()
    assert not list(index_folder().glob("*.segment"))
