"""A failure or a kill at any point of an update leaves a sound index."""

import errno
import gzip
import os
import shutil
import signal
import time
from contextlib import suppress
from itertools import count
from random import Random

import pytest
from changing import EFFORT, SEED, answer_of, answer_of_a_new_index, append, index_folder, prose, records

from bm25cli import Bm25Error, Index
from bm25cli.indexing import build
from bm25cli.store import merge_policy, segment_writer
from bm25cli.store.catalog import Catalog, Manifest
from bm25cli.store.location import copies_of

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def unused_files():
    catalog = Catalog(Manifest(str(index_folder())))
    used = {"lock", "manifest", catalog.manifest.names_file.decode(), *catalog.segment_names, *copies_of(catalog)}
    return set(os.listdir(index_folder())) - used


def fail_at(patch, step, failure):
    """Makes the `step`th creation, sync, rename or removal of a file fail. A failed sync loses half of its file."""
    steps, failed = count(), []

    def guard(name):
        real = getattr(os, name)

        def call(*arguments, **options):
            if (name != "open" or arguments[1] & os.O_CREAT) and next(steps) == step:
                failed.append(name)
                if name == "fsync":
                    with suppress(OSError):
                        os.ftruncate(arguments[0], os.fstat(arguments[0]).st_size // 2)
                failure()
            return real(*arguments, **options)

        patch.setattr(os, name, call)

    for name in ("open", "fsync", "replace", "unlink"):
        guard(name)
    return failed


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def in_a_child(work):
    """Its process id. Its status is 0 if the work ends by itself."""
    child = os.fork()
    if not child:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child


@pytest.mark.parametrize("failure", ["full disk", "kill"])
def test_a_failure_at_each_step_of_a_commit(tree, tmp_path, failure):
    random = Random(SEED)
    root = tree({"a.txt": "alpha", "old.txt": "hotel", "app.log": records(random, 1200)})
    Index(root).update()
    shutil.copytree(index_folder(), tmp_path / "before")
    earlier = Manifest(str(index_folder())).commit
    (root / "old.txt").unlink()
    tree({"a.txt": "delta", "new/b.txt.gz": gzip.compress(b"hotel")})
    append(root / "app.log", records(random, 5))
    expected = answer_of_a_new_index(root, top=20)
    outcomes = set()
    for step in count():
        folder = index_folder()
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "before", folder)
        with pytest.MonkeyPatch.context() as patch:
            if failure == "kill":

                def update(patch=patch, step=step):
                    fail_at(patch, step, lambda: os.kill(os.getpid(), signal.SIGKILL))
                    Index(root).update()

                failed = os.waitpid(in_a_child(update), 0)[1]
                assert failed in (0, signal.SIGKILL)
            else:
                failed = fail_at(patch, step, fill_the_disk)
                assert answer_of(root, top=20) == expected
                assert unused_files() == set()
        assert Index(root).check() == []
        outcomes.add(Manifest(str(folder)).commit == earlier)
        assert answer_of(root, top=20) == expected
        if not failed:
            break
    assert step > 10 and outcomes == {True, False}


def test_a_disk_with_no_room_at_all(tree, monkeypatch):
    root = tree({"a.txt": "alpha"})
    Index(root).update()
    tree({"b.txt": "alpha"})
    with monkeypatch.context() as patch, Index(root) as index:
        patch.setattr(segment_writer, "write_sections", lambda *_, **__: fill_the_disk())
        with pytest.raises(Bm25Error, match="No space left"):
            index.search("alpha")
    assert len(answer_of(root, refresh=False)[0]) == 1


@pytest.fixture
def frequent_commits(monkeypatch):
    monkeypatch.setattr(build, "_COMMIT_SECONDS", 0)
    monkeypatch.setattr(build, "_TASK_WINDOWS", 1)
    monkeypatch.setattr(build, "_TASK_BYTES", 100_000)
    monkeypatch.setattr(segment_writer.SegmentWriter, "is_full", True)


def test_kills_at_random_moments(tree, frequent_commits):
    random = Random(SEED)
    root = tree({"app.log": records(random, 2000)})
    index = Index(root)
    index.update()
    (index_folder() / "notes.txt").write_text("not the product's")
    for _ in range(6 * EFFORT):
        tree({f"{random.randrange(4)}/{random.randrange(10)}.txt": prose(random, 1200) for _ in range(8)})
        append(root / "app.log", records(random, 100))
        child = in_a_child(lambda: Index(root).update())
        time.sleep(random.uniform(0, 0.05))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] in (0, signal.SIGKILL)
        assert index.check() == []
        if random.random() < 0.3:
            assert answer_of(root, top=20) == answer_of_a_new_index(root, top=20)
    tree({"last.txt": "alpha"})
    assert answer_of(root, top=20) == answer_of_a_new_index(root, top=20)
    assert unused_files() == {"notes.txt"}
    folder = index_folder()
    index.forget()
    assert os.listdir(folder) == ["notes.txt"]


@pytest.mark.parametrize("kind", ["many files", "one log"])
def test_an_interrupted_first_index_resumes(tree, frequent_commits, monkeypatch, kind):
    monkeypatch.setattr(merge_policy, "_LARGE", 1)  # as the segments of a long build are
    random = Random(SEED)
    text = records(random, 2000)
    root = tree({"app.log": text * 36} if kind == "one log" else {f"{number}.log": text for number in range(12)})
    size = sum(path.stat().st_size for path in root.iterdir())
    time.sleep(0.03)  # what is read in the tick of its writing is read again

    def interrupt(done, total):
        if done > 0.8 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index(root, progress=interrupt).update()
    assert Index(root).check() == []
    assert 0 < Index(root).update().bytes < 0.7 * size
    for order in ("score", "time"):
        assert answer_of(root, top=80, sort=order) == answer_of_a_new_index(root, top=80, sort=order)
