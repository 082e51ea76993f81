"""What release 0.1.0 left in the cache."""

import os
from pathlib import Path

import pytest

from bm25cli import IndexOptions
from bm25cli.store.location import Location
from bm25cli.store.lock import WatcherLock


@pytest.fixture
def folders(bm25, tree):
    """An index with vectors in its former folder, and the folder where it now belongs."""
    location = Location(os.fsencode(tree({"a.txt": "apple"}).resolve()), IndexOptions())
    assert bm25("index").status == 0
    present = Path(location.folder)
    former = present.rename(location.former_folder())
    (former / "vectors").mkdir()
    (former / "vectors" / "model.vectors").write_bytes(b"hours of work")
    return former, present


def test_the_former_folder_has_the_name_that_the_release_gave_it():
    assert Path(Location(b"/home/me/src", IndexOptions()).former_folder()).name == "3321aaf3192b.index"


def test_a_search_keeps_the_vectors_and_deletes_the_rest(bm25, folders):
    former, present = folders
    done = bm25("apple")
    assert (done.lines, done.stderr) == (["a.txt:1:apple"], "")
    assert (present / "vectors" / "model.vectors").read_bytes() == b"hours of work"
    assert not former.exists()


def test_an_older_watcher_keeps_its_index_until_it_ends(bm25, tree, folders):
    former, _ = folders
    manifest = (former / "manifest").read_bytes()
    watcher = WatcherLock(str(former))
    assert watcher.acquire()
    assert f"process {os.getpid()} is the watcher of an older bm25" in bm25("apple").stderr
    tree({"a.txt": "mango"})
    done = bm25("mango")
    assert (done.lines, done.stderr) == (["a.txt:1:mango"], "")
    assert (former / "manifest").read_bytes() == manifest
    watcher.release()
    tree({"a.txt": "melon"})
    assert bm25("melon").status == 0
    assert not former.exists()


def test_forgetting_takes_the_former_folder_too(bm25, folders):
    assert bm25("forget").status == 0
    assert not any(folder.exists() for folder in folders)
