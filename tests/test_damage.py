"""A damaged, cut or foreign index gives no wrong hit: `check` finds it, and a search rebuilds it and says so."""

import gzip
import os
import shutil
from random import Random

import pytest
from changing import EFFORT, SEED, answer, index_folder, prose, records

from bm25cli import Index, kernels_compiled
from bm25cli.cli import main, streams
from bm25cli.errors import DamagedIndexError
from bm25cli.store import location

QUERY = "alpha delta hotel 告警 zulu"
KINDS = ("manifest", "*.names", "*.segment", "*.copy")


@pytest.fixture
def root(tree):
    random = Random(SEED)
    files = 150 if kernels_compiled() else 20  # the index is rebuilt dozens of times
    root = tree({f"folder {n % 9}/{'long name ' * 6}{n}.md": "# alpha\n" + prose(random, 50) for n in range(files)})
    tree({"app.log": records(random, 20 * files), "old.txt.gz": gzip.compress(f"{QUERY}\n".encode() * 3)})
    while Index(root).update().indexed:
        pass
    return root


@pytest.fixture
def restore(root, tmp_path):
    """Puts the sound index back, in new files, and returns its folder."""
    folder = index_folder()
    shutil.copytree(folder, tmp_path / "sound")

    def put_back():
        shutil.rmtree(folder)
        return shutil.copytree(tmp_path / "sound", folder)

    return put_back


def largest(folder, kind):
    return max(folder.glob(kind), key=lambda path: path.stat().st_size)


def flip(path, at, bit=1):
    with open(path, "r+b") as file:
        file.seek(at)
        byte = file.read(1)[0]
        file.seek(at)
        file.write(bytes([byte ^ bit]))


DAMAGES = {
    "emptied": lambda path: os.truncate(path, 0),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "a byte short": lambda path: os.truncate(path, path.stat().st_size - 1),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "shifted": lambda path: path.write_bytes(bytes(8) + path.read_bytes()),
    "another program's": lambda path: path.write_text("SQLite format 3\0" * 99),
    "missing": lambda path: path.unlink(),
    "a folder": lambda path: path.unlink() or path.mkdir(),
    "a pipe": lambda path: path.unlink() or os.mkfifo(path),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_file_cut_replaced_or_missing(root, restore, kind):
    expected = answer(Index(root), QUERY, top=10)
    for name, damage in DAMAGES.items():
        if kind == "manifest" and name in ("missing", "a folder"):
            continue  # then there is no index, or no place for one
        damage(largest(restore(), kind))
        assert Index(root).check(), name
        with Index(root) as index:
            results = index.search(QUERY)
            assert [hit.score for hit in results] == [hit[2] for hit in expected[0]], name
            assert len(results.notes) == 1 and "rebuilt" in results.notes[0], (name, results.notes)
        assert Index(root).check() == [], name


@pytest.mark.parametrize("kind", KINDS)
def test_check_finds_any_flipped_bit(root, restore, kind):
    random = Random(SEED)
    path = largest(restore(), kind)
    size = path.stat().st_size
    for at in (*range(16), *range(size - 80, size), *(random.randrange(size) for _ in range(30 * EFFORT))):
        bit = 1 << random.randrange(8)
        flip(path, at, bit)
        assert Index(root).check(), at
        flip(path, at, bit)
    assert Index(root).check() == []


@pytest.mark.parametrize("arguments", [["--json", "-k", "40"], ["--pretty", "--explain", "-C2"], ["-l"]], ids=str)
def test_damage_in_any_page_changes_no_output(root, restore, arguments, capfdbinary, monkeypatch):
    """Some pages are first read after hits have been written."""

    def search():
        monkeypatch.setattr(streams, "_output", None)
        status = main.run(["search", *arguments, "--", QUERY, str(root)])
        return status, *capfdbinary.readouterr()

    _, expected, _ = search()
    random, rebuilt = Random(SEED), 0
    pages = [(kind, at) for kind in KINDS for at in range(0, largest(restore(), kind).stat().st_size, 4096)]
    for kind, at in random.sample(pages, min(10 * EFFORT, len(pages))):
        flip(largest(restore(), kind), at)
        status, output, errors = search()
        assert (status, output) == (0, expected), (kind, at, errors)
        assert errors == b"" or (errors.count(b"\n") == 1 and b"rebuilt" in errors), (kind, at)
        rebuilt += bool(errors)
    assert rebuilt


def test_a_hit_that_meets_damage_late_can_be_repaired(root):
    with Index(root) as index:
        expected = answer(index, QUERY, top=5)
    with Index(root) as index:
        hits = list(index.search("zulu", read_text=False, ranking="plain"))
        largest(index_folder(), "*.copy").unlink()
        with pytest.raises(DamagedIndexError) as damage:
            [hit.lines for hit in hits]
        assert "rebuilt" in index.repair(damage.value)[0]
        assert answer(index, QUERY, top=5) == expected


def test_an_open_index_survives_files_that_are_cut_between_searches(root):
    with Index(root) as index:
        expected = answer(index, QUERY, top=10)
        os.truncate(largest(index_folder(), "*.segment"), 0)
        assert answer(index, QUERY, top=10) == expected


def test_two_segments_that_change_places(tree):
    root = tree({"a.txt": "alpha " * 20_000})
    while Index(root).update().indexed:
        pass
    tree({"b.txt": "delta"})
    while Index(root).update().indexed:
        pass
    expected = answer(Index(root))
    first, second = index_folder().glob("*.segment")
    for source, target in ((first, root.parent / "spare"), (second, first), (root.parent / "spare", second)):
        source.rename(target)
    assert Index(root).check()
    assert answer(Index(root)) == expected


def test_the_index_of_another_folder_or_version(bm25, tree, monkeypatch, tmp_path):
    root = tree({"one/a.txt": "apple", "two/a.txt": "mango"})
    Index(root / "one").update()
    index_folder().rename(tmp_path / "foreign")
    Index(root / "two").update()
    shutil.copytree(tmp_path / "foreign", index_folder(), dirs_exist_ok=True)
    assert bm25("check", "two").status == 2
    done = bm25("apple mango", "two")
    assert (done.lines, done.stderr.count("\n")) == (["two/a.txt:1:mango"], 1)
    assert bm25("check", "two").status == 0
    monkeypatch.setattr(location, "FORMAT", location.FORMAT + 1)
    assert Index(root / "two").update().indexed == 1
