"""Several PATHs, links as PATHs, and an Index that is kept while they change."""

import os

import pytest

from bm25cli import Index

FILES = {"cat/dog/cat.txt": "cat dog", "cat/dog/c.md": "# cat\ndog", "cat/x/b.txt": "cat dog dog", "o.txt": "cat"}


def answer(index, query="cat dog", **options):
    return [(hit.path, hit.line, hit.score) for hit in index.search(query, top=None, **options)]


@pytest.mark.parametrize("unit", ["passage", "file"])
@pytest.mark.parametrize(
    "paths, count",
    [
        ("cat/dog/cat.txt cat/x/b.txt", 2),
        ("cat cat/dog", 3),
        ("./cat/dog cat", 3),
        ("cat/dog cat/dog/c.md", 2),
        ("./cat/dog/c.md cat o.txt", 4),
        ("cat/dog/c.md cat/x o.txt", 3),
    ],
)
def test_each_file_counts_once_whichever_index_serves_it(tree, monkeypatch, paths, count, unit):
    monkeypatch.chdir(tree(FILES))
    alone = answer(Index(*paths.split()), unit=unit)
    assert len({os.path.normpath(path) for path, _, _ in alone}) == len(alone) == count
    Index().update()
    assert answer(Index(*paths.split()), unit=unit) == alone


@pytest.mark.parametrize("below", ["", "/a.txt"])
def test_a_kept_index_follows_a_link_that_is_pointed_elsewhere(tree, monkeypatch, below):
    root = tree({"one/a.txt": "cat", "two/a.txt": "dog"})
    monkeypatch.chdir(root)
    os.symlink("one" + below, "current")
    with Index("current") as index:
        assert [hit.text for hit in index.search("cat dog")] == ["cat"]
        os.remove("current")
        os.symlink("two" + below, "current")
        monkeypatch.chdir(root / "one")
        assert [hit.text for hit in index.search("cat dog")] == ["dog"]


def test_a_kept_index_outlives_a_named_file(tree):
    root = tree({"a": "cat", "b": "cat dog"})
    with Index(root / "a", root / "b") as index:
        before = answer(index)
        (root / "a").unlink()
        assert answer(index) == answer(Index(root / "b"))
        tree({"a": "cat"})
        assert answer(index) == before


@pytest.mark.parametrize("flags", [[], ["-F"]])
def test_a_binary_file_that_is_named_or_piped_is_reported(bm25, tree, flags):
    data = b"cat\0\1\2"
    tree({"a.bin": data, "b.bin": data, "c.txt": "cat", "empty": ""})
    named = bm25("cat", "a.bin", "b.bin", "c.txt", "empty", *flags)
    assert (named.status, named.lines) == (0, ["c.txt:1:cat"])
    assert named.stderr.count("\n") == 1
    assert "a.bin and 1 more: binary" in named.stderr
    piped = bm25("cat", *flags, stdin=data)
    assert (piped.status, piped.stderr.count("standard input: binary")) == (1, 1)
    assert not bm25("cat", *flags).stderr
