"""Every kind of change is seen by the next search, with a watcher and without."""

import gzip
import os
import shutil
import sys
from contextlib import nullcontext
from random import Random

import pytest
from changing import (
    EFFORT,
    SEED,
    answer_of,
    answer_of_a_new_index,
    append,
    found,
    records,
    unprivileged,
    watching,
)

from bm25cli import Index, IndexOptions
from bm25cli.indexing.freshness import trusted
from bm25cli.indexing.windows import WINDOW


@pytest.fixture(params=["scan", "watcher"])
def kept(request, tree):
    """Like `tree`, and from then on there is an index, which a watcher keeps current or not."""
    watchers = []

    def start(files, **options):
        root = tree(files)
        index = Index(root, options=IndexOptions(**options))
        index.update()
        if request.param == "watcher":
            watchers.append(index.watcher().__enter__())
        return root

    yield start
    for watcher in watchers:
        watcher.__exit__()


def test_an_edit_that_keeps_the_length_and_the_mtime(kept):
    root = kept({"a.txt": "apple\n"})
    before = (root / "a.txt").stat()
    (root / "a.txt").write_text("mango\n")
    os.utime(root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found(root, "mango"), found(root, "apple")) == (["a.txt"], [])


def test_both_ways_that_editors_save(kept):
    root = kept({"a.txt": "apple\n"})
    (root / "a.txt").rename(root / "a.txt~")
    (root / "a.txt").write_text("mango\n")
    (root / "a.txt~").unlink()
    assert found(root, "mango apple") == ["a.txt"]
    (root / "new").write_text("peach\n")
    (root / "new").replace(root / "a.txt")
    assert (found(root, "peach"), found(root, "mango")) == (["a.txt"], [])
    assert Index(root).files() == [f"{root}/a.txt"]


def test_a_folder_moves_in_is_edited_and_moves_out(kept, tmp_path):
    root = kept({"a.txt": "other\n"})
    (tmp_path / "outside/deep").mkdir(parents=True)
    (tmp_path / "outside/deep/b.txt").write_text("apple\n")
    (tmp_path / "outside").rename(root / "in")
    assert found(root, "apple") == ["in/deep/b.txt"]
    (root / "in/deep/b.txt").write_text("mango\n")
    assert found(root, "mango") == ["in/deep/b.txt"]
    (root / "in").rename(root / "moved")
    assert found(root, "mango") == ["moved/deep/b.txt"]
    (root / "moved/deep/b.txt").write_text("peach\n")
    assert found(root / "moved", "peach") == ["deep/b.txt"]
    (root / "moved").rename(tmp_path / "outside")
    assert Index(root).files() == [f"{root}/a.txt"]


def test_two_folders_change_places(kept):
    root = kept({"a/x/f.txt": "apple\n", "b/x/f.txt": "mango\n"})
    for source, target in (("a", "c"), ("b", "a"), ("c", "b")):
        (root / source).rename(root / target)
    assert found(root, "apple") == ["b/x/f.txt"]
    (root / "a/x/f.txt").write_text("peach\n")
    assert found(root, "peach") == ["a/x/f.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_a_file_becomes_a_folder_a_link_a_pipe_and_a_file(kept):
    root = kept({"x": "apple\n", "other.txt": "mango\n"})
    (root / "x").unlink()
    (root / "x").mkdir()
    (root / "x/y").write_text("apple\n")
    assert found(root, "apple") == ["x/y"]
    shutil.rmtree(root / "x")
    (root / "x").symlink_to("other.txt")
    assert found(root, "apple mango") == ["other.txt"]
    (root / "x").unlink()
    os.mkfifo(root / "x")
    assert found(root, "apple mango") == ["other.txt"]
    (root / "x").unlink()
    (root / "x").write_text("apple\n")
    assert found(root, "apple") == ["x"]
    (root / "x").unlink()
    (root / "x").symlink_to("other.txt")
    assert found(root, "apple mango") == ["other.txt"]


def test_ignore_rules_change_inside_and_outside_the_tree(kept, tmp_path):
    root = kept({"a.txt": "apple", "out/b.txt": "apple", ".gitignore": "out\n", ".git/info/exclude": ""})
    append(root / "out/b.txt", " touched")
    assert found(root, "apple") == ["a.txt"]
    (root / ".gitignore").write_text("")
    assert found(root, "apple") == ["a.txt", "out/b.txt"]
    (root / "out/b.txt").write_text("apple mango")
    assert found(root, "mango") == ["out/b.txt"]
    (root / ".git/info/exclude").write_text("a.txt\n")
    assert found(root, "apple") == ["out/b.txt"]
    (tmp_path / ".ignore").write_text("b.txt\n")
    assert found(root, "apple") == []
    (tmp_path / ".ignore").unlink()
    shutil.rmtree(root / ".git")
    assert found(root, "apple") == ["a.txt", "out/b.txt"]
    (root / "out/.ignore").write_text("*\n")
    assert found(root, "apple") == ["a.txt"]
    (root / "out/.ignore").unlink()
    assert found(root, "apple") == ["a.txt", "out/b.txt"]


def test_writes_through_hard_links_made_before_and_after(kept, tree, tmp_path):
    os.link(tree({"old.txt": "one"}) / "old.txt", tmp_path / "old")
    root = kept({"new.txt": "two", "twin.txt": "three"})
    assert found(root, "one") == ["old.txt"]
    os.link(root / "new.txt", tmp_path / "new")
    os.link(root / "twin.txt", root / "other twin.txt")
    for word in ("apple", "mango", "peach"):
        for path in (tmp_path / "old", tmp_path / "new", root / "other twin.txt"):
            path.write_text(word)
        assert found(root, word) == ["new.txt", "old.txt", "other twin.txt", "twin.txt"]


def test_followed_links_and_their_targets(kept, tree, tmp_path):
    for name, word in (("one", "apple"), ("two", "mango")):
        (tmp_path / name / "folder").mkdir(parents=True)
        (tmp_path / name / "folder/a.txt").write_text(word)
        (tmp_path / name / "file").write_text(word)
    (tmp_path / "current").symlink_to("one")
    for name in ("folder", "file", "later"):
        (tree() / name).symlink_to(tmp_path / "current" / name)
    root, follow = kept({}, follow=True), IndexOptions(follow=True)
    assert found(root, "apple", options=follow) == ["file", "folder/a.txt"]
    (tmp_path / "current").unlink()
    (tmp_path / "current").symlink_to("two")
    assert found(root, "mango", options=follow) == ["file", "folder/a.txt"]
    for name in ("folder/a.txt", "file", "later"):
        (tmp_path / "two" / name).write_text("peach")
    assert found(root, "peach", options=follow) == ["file", "folder/a.txt", "later"]


@pytest.mark.parametrize("cache", ["cache", "."])
def test_a_cache_inside_the_tree_is_not_indexed(kept, tree, monkeypatch, cache):
    monkeypatch.setenv("BM25_CACHE_DIR", str(tree() / cache))
    root = kept({"a.txt": "apple"})
    (root / "b.txt").write_text("apple")
    assert found(root, "apple") == ["a.txt", "b.txt"]
    assert Index(root).status()[0].files == 2


@pytest.mark.parametrize("is_watched", [False, True])
def test_what_cannot_be_read_is_named_until_it_can(bm25, tree, is_watched):
    bm25 = unprivileged(bm25)
    root = tree({"a.txt": "apple", "b.txt": "apple", "shut/c.txt": "apple"})
    with watching(bm25) if is_watched else nullcontext():
        for path, mode in (("b.txt", 0), ("shut", 0), ("shut", 0o400)):
            (root / path).chmod(mode)
            done = bm25("apple", "-l")
            assert (done.status, path in done.stderr, path in done.stdout) == (2, True, False)
            assert "a.txt" in done.lines
        (root / "shut").chmod(0o700)
        (root / "b.txt").chmod(0o600)
        done = bm25("apple", "-l")
        assert (done.status, sorted(done.lines), done.stderr) == (0, ["a.txt", "b.txt", "shut/c.txt"], "")
        (root / "shut/c.txt").write_text("mango")
        assert bm25("mango", "-l").lines == ["shut/c.txt"]


def test_a_signature_from_the_tick_of_the_reading_is_not_trusted():
    now = 1_700_000_000_123_456_789
    assert trusted((5, now, now, 9), now + 1_000_000) == (5, now, -now, 9)
    assert trusted((5, now, now, 9), now + 100_000_000) == (5, now, now, 9)
    whole = 1_700_000_000 * 10**9  # from a file system that keeps seconds
    assert trusted((5, whole, whole, 9), whole + 1_500_000_000) == (5, whole, -whole, 9)


def test_a_log_is_truncated_and_grows_past_its_old_size(kept):
    random = Random(SEED)
    root = kept({"app.log": records(random, 1500).replace("alpha", "stale")})
    (root / "app.log").write_text(records(random, 1800))
    assert found(root, "stale") == []
    assert answer_of(root, "alpha") == answer_of_a_new_index(root, "alpha")


def test_a_half_written_line_becomes_one_record(kept):
    root = kept({"app.log": records(Random(SEED), 1500)})
    append(root / "app.log", "2024-04-01 10:00:00 ERROR payment dec")
    assert found(root, "dec") == ["app.log"]
    append(root / "app.log", "lined\n")
    assert found(root, "dec") == []
    append(root / "app.log", "    at Card.charge(Card.java:7)\n")
    (hit,), _ = answer_of(root, "payment declined charge")
    assert hit[3] == "2024-04-01 10:00:00 ERROR payment declined\n    at Card.charge(Card.java:7)"


def test_a_log_that_grew_or_was_rotated_is_not_read_again(tree):
    random = Random(SEED)
    root = tree({"app.log": records(random, 5000)})
    index = Index(root)
    size = index.update().bytes
    append(root / "app.log", records(random, 10))
    assert index.update().bytes < size // 3
    (root / "app.log").rename(root / "app.log.1")
    (root / "app.log").write_text(records(random, 10))
    assert index.update().bytes < size // 3
    assert answer_of(root, "alpha") == answer_of_a_new_index(root, "alpha")


def test_rotation_by_copy_and_truncate_leaves_a_hole(kept):
    random = Random(SEED)
    root = kept({"app.log": records(random, 1500).replace("alpha", "early")})
    with open(root / "app.log", "r+b", buffering=0) as writer:
        writer.seek(0, os.SEEK_END)
        shutil.copy(root / "app.log", root / "app.log.1")
        os.truncate(root / "app.log", 0)
        writer.write(records(random, 20).replace("alpha", "later").encode())
    assert (found(root, "early"), found(root, "later")) == (["app.log.1"], ["app.log"])
    assert answer_of(root, "later") == answer_of_a_new_index(root, "later")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n"), ("gbk", "\n")]
)
def test_a_log_that_grows_by_any_bytes_equals_one_indexed_at_once(tree, encoding, newline):
    random = Random(SEED)
    data = (records(random, 16_000, newline) + "2024-04-01 10:00:00 INFO last").encode(encoding)
    near = [WINDOW + random.randint(-200, 200) for _ in range(2 * EFFORT)]
    ends = sorted([*near, *random.sample(range(70_000, len(data)), 2 * EFFORT), len(data)])
    root = tree({"app.log": b""})
    query = '"alpha delta hotel" "告警 重启 echo" last'
    for start, end in zip([0, *ends], ends, strict=False):
        append(root / "app.log", data[start:end])
        Index(root).update()
        if end in (near[0], len(data)) or EFFORT > 1:
            assert answer_of(root, query) == answer_of_a_new_index(root, query)


def test_an_ascii_log_gains_a_line_of_gbk(kept):
    root = kept({"app.log": "2024-04-01 10:00:00 INFO all is well\n" * 3000})
    append(root / "app.log", "2024-04-01 10:00:01 ERROR 数据库连接失败，请检查网络配置后重试\n".encode("gbk"))
    assert found(root, "数据库") == ["app.log"]


def test_gzip_members_are_added_and_cut_off(kept):
    root = kept({"a.txt.gz": gzip.compress(b"apple\n")})
    append(root / "a.txt.gz", gzip.compress(b"mango\n"))
    assert found(root, "mango") == found(root, "apple") == ["a.txt.gz"]
    append(root / "a.txt.gz", gzip.compress(b"peach\n" * 1000)[:-9])
    results = Index(root).search("mango")
    assert len(list(results)) == 1
    assert "cut off" in results.problems[0]
