"""The vectors keep the index's promises: incremental, never stale, crash-safe."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from models import fetched, needs_extra

from bm25cli import SearchOptions
from bm25cli.neural import HybridIndex

needs_extra("hybrid")

FILES = {"a/car.txt": "engine and tyres\n", "a/cat.txt": "a kitten purrs\n", "b/soup.txt": "onion broth\n"}
MANY = {f"many/{at}.txt": f"note number {at}\n" for at in range(100)}


@pytest.fixture(autouse=True)
def model():
    fetched(SearchOptions.embedding_model, light=True)


@pytest.fixture
def index(tree):
    with HybridIndex(tree(FILES)) as opened:
        yield opened


def stored(ending=""):
    return sorted(Path(os.environ["BM25_CACHE_DIR"]).glob("*/vectors/*" + ending))


def ranking(index, query="feline", **options):
    return [(Path(hit.path).name, hit.score) for hit in index.search(query, hybrid=True, top=None, **options)]


def test_an_unchanged_text_is_never_embedded_twice(index, tree):
    assert index.embed() == 3
    root = tree({"copy.txt": "  engine and\ntyres\n", "new.txt": "a sailing boat\n"})
    (root / "b").rename(root / "moved")
    assert index.embed() == 1
    index.update(rebuild=True)
    with HybridIndex(root) as another:
        assert another.embed() == 0


def test_only_what_is_searched_is_embedded(index, tree):
    index.update()
    with HybridIndex(tree() / "a") as part:
        assert part.embed(globs=["cat.*"]) == 1
        assert part.embed() == 1
    assert index.embed() == 1


def test_an_edit_is_seen_and_history_does_not_matter(index, tree, tmp_path, monkeypatch):
    assert ranking(index)[0][0] == "cat.txt"
    for at in range(12):
        root = tree({"a/cat.txt": f"invoice {at}\n", f"b/{at % 5}.txt": "tabby cats " * at})
        edited = ranking(index)
    assert edited[0][0] != "cat.txt" and len(stored(".vectors")) <= 8
    assert len(stored(".keys")) <= index.status()[0].segments
    monkeypatch.setenv("BM25_CACHE_DIR", str(tmp_path / "other"))
    with HybridIndex(root) as new:
        assert ranking(new) == edited


def test_without_a_refresh_an_old_vector_finds_no_new_text(index, tree):
    ranking(index)
    tree({"a/cat.txt": "an unpaid bill\n"})
    assert "cat.txt" not in dict(ranking(index, refresh=False))


def test_vectors_of_deleted_text_are_dropped(index, tree, monkeypatch):
    monkeypatch.setattr("bm25cli.neural.vectors.SPARE_VECTORS", 10)
    before = ranking(index)
    root = tree(MANY)
    index.embed()
    full = index.status()[0].vector_bytes
    for name in MANY:
        (root / name).unlink()
    assert ranking(index) == before
    assert index.status()[0].vector_bytes < full / 10 and index.embed() == 0


def test_an_interruption_keeps_what_was_done(tree):
    def interrupt(doing, done, total):
        if doing == "Embedding" and 0 < done < total:
            raise KeyboardInterrupt

    with HybridIndex(tree(MANY), model_progress=interrupt) as index, pytest.raises(KeyboardInterrupt):
        index.embed()
    with HybridIndex(tree()) as index:
        assert index.embed() == 100 - 32


def test_a_kill_during_a_commit_keeps_the_earlier_ones(tree):
    script = """if True:
        import os, sys
        from bm25cli.neural import HybridIndex, embedding
        embedding.CHECKPOINT_SECONDS = 0
        def progress(doing, done, total):
            if doing == "Embedding" and done == 64:
                os.replace = lambda *paths: os.kill(os.getpid(), 9)
        HybridIndex(sys.argv[1], model_progress=progress).embed()
    """
    assert subprocess.run([sys.executable, "-c", script, tree(MANY)], check=False).returncode == -signal.SIGKILL
    assert stored(".draft")
    with HybridIndex(tree()) as index:
        assert (index.check(), index.embed(), stored(".draft")) == ([], 100 - 64, [])


@pytest.mark.parametrize("ending", [".vectors", ".keys"])
@pytest.mark.parametrize("cut", [False, True])
def test_damage_is_found_by_check_and_mended_by_a_search(index, tree, ending, cut):
    before = ranking(index)
    index.close()
    data = bytearray(stored(ending)[0].read_bytes())
    data[30] ^= 1
    stored(ending)[0].write_bytes(data[:-9] if cut else data)
    with HybridIndex(tree()) as again:
        assert ending in again.check()[0]
        assert "damaged" in again.search("feline", hybrid=True, refresh=False).notes[0]
        assert (ranking(again), again.check()) == (before, [])


def test_a_rebuild_clears_damaged_vectors_and_forget_leaves_nothing(index):
    index.embed()
    index.close()
    stored(".vectors")[0].write_bytes(b"")
    index.update(rebuild=True)
    assert index.check() == []
    index.embed()
    index.forget()
    assert os.listdir(os.environ["BM25_CACHE_DIR"]) == []


def test_vectors_that_cannot_be_written_still_serve_the_search(index):
    index.update()
    Path(index.status()[0].location, "vectors").write_text("in the way")
    results = index.search("feline", hybrid=True)
    assert next(iter(results)).path.endswith("cat.txt")
    assert [note.partition(" (")[0] for note in results.notes] == ["the vectors were not kept"]


def test_processes_at_the_same_moment_embed_once(bm25, tree):
    tree(MANY)
    bm25("index")
    processes = [bm25.start("index", "--hybrid") for _ in range(3)]
    said = sorted(process.communicate()[0] for process in processes)
    assert said[0].startswith(b"Embedded 100 passages") and said[1:] == [b"The index is up to date.\n"] * 2
