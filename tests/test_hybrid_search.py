"""`--hybrid`, with the real default model."""

import json
import os
import re
import socket

import pytest
from models import assert_adds_up, fetched, needs_extra

from bm25cli import SearchOptions
from bm25cli.neural import HybridIndex
from bm25cli.options import CHOICES

needs_extra("hybrid")

FILES = {
    "car.txt": "The mechanic replaced the engine and the tyres of my sedan.\n",
    "cat.md": "A kitten sleeps on the sofa and purrs.\n",
    "soup.txt": "Simmer the onions and carrots, then season the broth.\n",
    "tests/broth.txt": "Broth is checked here.\n",
    "blank.txt": " \n\n",
}
LOG = "".join(
    f"2026-03-01 10:{at // 60:02}:{at % 60:02} "
    + (f"ERROR no space left on device /dev/sda{at}\n" if at % 3 else f"INFO session {at} opened for user u{at}\n")
    for at in range(300)
)


@pytest.fixture(autouse=True)
def model():
    return fetched(SearchOptions.embedding_model, light=True)


@pytest.fixture
def index(tree):
    with HybridIndex(tree(FILES)) as opened:
        yield opened


def names(index, query, **options):
    return [os.path.basename(hit.path) for hit in index.search(query, hybrid=True, **options)]


def test_it_finds_what_shares_no_word_and_asks_the_hub_nothing(bm25, tree):
    tree(FILES)
    assert bm25("automobile repair").status == 1
    with socket.create_server(("127.0.0.1", 0)) as hub:
        found = bm25("automobile repair", "--hybrid", env={"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"})
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert (found.lines[0], found.stderr) == ("car.txt:1:" + FILES["car.txt"].strip(), "")


@pytest.mark.parametrize("fusion", CHOICES["fusion"])
def test_scores_add_up_and_keep_bm25s_own(index, fusion):
    hits = list(index.search("broth for a pet", hybrid=True, fusion=fusion, fusion_weight=0.3))
    assert_adds_up(hits)
    plain = {hit.path: (hit.rank, hit.score) for hit in index.search("broth for a pet")}
    assert {hit.path: (s.rank, s.score) for hit in hits for s in hit.stages if s.name == "bm25"} == plain
    assert len(hits) == 4


def test_the_breakdown_shows_each_retriever(bm25, tree):
    tree(FILES)
    hit = bm25("onions", "--hybrid", "--json").hits[0]
    assert [(stage["name"], stage["rank"]) for stage in hit["stages"]] == [("bm25", 1), ("embedding", 1)]
    assert sum(part["score"] for part in hit["terms"] + hit["adjustments"]) == pytest.approx(hit["score"])
    screen = bm25.terminal("onions", "--hybrid", "-k", 1).screen
    assert re.search(r"bm25: rank 1, score [\d.]+, share [\d.]+", screen)
    assert re.search(r"embedding .* rank 1, score 0\.\d\d", screen)
    parts = [float(share) for share in re.findall(r"[█▏▎▍▌▋▊▉] +([\d.]+)", screen)]
    assert sum(parts) == pytest.approx(round(hit["score"], 2))


def test_filters_come_before_the_cut(index, tree):
    tree({f"cars/{at}.txt": f"automobile repair shop {at}\n" for at in range(110)})
    assert "cat.md" not in names(index, "automobile repair", top=None)
    assert names(index, "automobile repair", globs=["*.md"]) == ["cat.md"]
    assert names(index, "automobile repair", must=["sofa"]) == ["cat.md"]
    assert names(index, "automobile repair", must_not=["shop"])[0] == "car.txt"
    assert names(index, "kitten sofa", require_all=True) == ["cat.md"]


def test_the_one_passage_with_a_rare_word_stays_first(index, tree):
    tree({f"{at}.txt": f"Oracle database error ORA-{at:05} was raised\n" for at in range(900, 1010) if at != 942})
    tree({"soup.txt": FILES["soup.txt"] * 3 + "ORA-00942\n"})
    assert names(index, "ORA-00942")[0] == "soup.txt"


def test_a_filter_that_many_pass_is_tried_on_each_candidate(index, monkeypatch):
    listed = names(index, "automobile", must_not=["sedan"])
    monkeypatch.setattr("bm25cli.neural.nearest._FEW", 1)
    assert names(index, "automobile", must_not=["sedan"]) == listed
    assert len(listed) == 3


def test_every_keyword_hit_is_listed_and_k_changes_no_score(index, tree):
    tree({f"cars/{at}.txt": f"automobile {at}\n" for at in range(130)})
    hits = list(index.search("automobile", hybrid=True, top=None))
    assert_adds_up(hits)
    assert len({hit.path for hit in hits if "cars" in hit.path}) == 130
    assert [hit.score for hit in index.search("automobile", hybrid=True, top=3)] == [hit.score for hit in hits[:3]]


@pytest.mark.parametrize("limit", [{"by_file": True}, {"max_count": 1}, {"unit": "file"}])
def test_a_file_is_listed_once(index, tree, limit):
    tree({"long.md": "".join(f"# Part {at}\n\n" + f"The garage fixes truck {at}.\n" * 30 for at in range(4))})
    assert names(index, "garage vehicle").count("long.md") > 1
    assert names(index, "garage vehicle", **limit).count("long.md") == 1
    assert_adds_up(list(index.search("garage vehicle", hybrid=True, **limit)))


def test_a_log_is_embedded_once_a_pattern_and_shown_by_its_newest_record(tree):
    with HybridIndex(tree({"app.log": LOG})) as index:
        assert index.embed() == 2
        assert [hit.line for hit in index.search("disk full", hybrid=True)] == [300, 298]
        assert [hit.line for hit in index.search("disk full", hybrid=True, level="error")] == [300]
        assert [hit.line for hit in index.search("disk full", hybrid=True, until="2026-03-01 10:00:04")] == [5, 4]
        best = next(iter(index.search("sda7 disk full", hybrid=True)))
        assert (best.line, [stage.name for stage in best.stages]) == (8, ["bm25", "embedding"])


def test_standard_input_leaves_nothing_behind(bm25, tmp_path):
    (tmp_path / "temporary").mkdir()
    found = bm25("--hybrid", "feline", stdin="".join(FILES.values()), env={"TMPDIR": tmp_path / "temporary"})
    assert "kitten" in found.stdout and found.status == 0
    assert list((tmp_path / "temporary").glob("bm25*")) == []


def test_explain_takes_the_same_flags(bm25, tree):
    tree(FILES)
    explained = bm25("explain", "feline", "cat.md:1", "--hybrid", "--json").hits[0]
    assert (explained["rank"], explained["stages"][0]["name"]) == (1, "embedding")


def test_eval_measures_it(bm25, tree):
    pytest.importorskip("pytrec_eval", reason="the extra eval is not installed")
    tree({"docs/" + name: text for name, text in FILES.items()} | {"q.tsv": "1\tfeline\n", "qrels": "1 0 cat.md 1\n"})
    done = bm25("eval", "docs", "--queries", "q.tsv", "--qrels", "qrels", "--hybrid", "--against", "", "--json")
    compared = json.loads(done.stdout)["comparison"]["nDCG@10"]
    assert (compared["score"], compared["baseline"]) == (1, 0)


def test_an_english_model_says_that_it_cannot_read_chinese(index):
    results = index.search("苹果手机", hybrid=True)
    assert "--embedding-model multilingual" in results.notes[0]


def test_a_model_can_be_a_folder_and_a_broken_one_is_one_line(bm25, tree, model, tmp_path):
    tree(FILES)
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "tokenizer.json").symlink_to(model.folder / "tokenizer.json")
    (folder / "model.onnx").symlink_to(model.folder / model.graph)
    assert bm25("feline", "--hybrid", "--embedding-model", "../model").lines[0].startswith("cat.md")
    (folder / "model.onnx").unlink()
    (folder / "model.onnx").write_text("half a download")
    broken = bm25("feline", "--hybrid", env={"BM25_EMBEDDING_MODEL": folder})
    assert (broken.status, broken.stderr.count("\n")) == (2, 1) and "cannot be used" in broken.stderr


def test_a_pickle_is_never_loaded(bm25, tree):
    tree({"model/config.json": "{}", "model/pytorch_model.bin": "not read"})
    assert "pickles are never loaded" in bm25("x", "--hybrid", "--embedding-model", "./model").stderr


def test_a_folder_in_the_tree_cannot_pose_as_the_default_model(bm25, tree):
    tree({**FILES, SearchOptions.embedding_model + "/model.onnx": b"\0"})
    assert bm25("feline", "--hybrid").lines[0].startswith("cat.md")


def test_a_model_that_cannot_be_had_is_one_line(bm25):
    outcome = bm25("x", "--hybrid", "--embedding-model", "some/model", env={"HF_HUB_OFFLINE": 1})
    assert (outcome.status, outcome.stderr.count("\n")) == (2, 1) and "cannot download" in outcome.stderr


def test_a_query_with_no_word_finds_its_lines(index, tree):
    tree({"list.c": "p->next\n"})
    assert names(index, "->") == ["list.c"]
