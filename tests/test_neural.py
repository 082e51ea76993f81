"""The stages that run on sentence-transformers, held against that library's own scores."""

import json
from pathlib import Path

import pytest
from models import assert_adds_up, fetched, needs_extra

from bm25cli import Bm25Error, SearchOptions
from bm25cli.cli.terminal.stages import staged_rows
from bm25cli.neural import HybridIndex

needs_extra("neural")

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MASKED_LM = "distilbert/distilbert-base-uncased"  # of SPLADE's architecture, though not trained for retrieval
FILES = {
    "list.txt": "Berlin people, Berlin live, people live: a Berlin word list.",
    "answer.txt": "Berlin has a population of 3.5 million inhabitants.",
    "museums.txt": "Berlin is known for its museums.",
    "phone.txt": "People photograph with smartphones.",
}
QUERY = "how many people live in Berlin"


@pytest.fixture
def index(tree):
    with HybridIndex(tree(FILES)) as opened:
        yield opened


def library(kind, name):
    folder = str(fetched(name).folder)
    return getattr(pytest.importorskip("sentence_transformers"), kind)(folder)


def scores(hits, stage):
    return [next(each.score for each in hit.stages if each.name == stage) for hit in hits]


def test_a_cross_encoder_puts_the_answer_first(index):
    model = library("CrossEncoder", SearchOptions.rerank_model)
    assert next(iter(index.search(QUERY))).path.endswith("list.txt")
    hits = list(index.search(QUERY, rerank=True))
    assert_adds_up(hits)
    assert hits[0].path.endswith("answer.txt") and hits[0].stages[0].share == 0
    expected = model.predict([(QUERY, hit.passage) for hit in hits]).tolist()
    assert [hit.score for hit in hits] == pytest.approx(expected, abs=1e-3)

    shallow = list(index.search(QUERY, rerank=True, rerank_depth=1))
    assert_adds_up(shallow)
    assert [hit.path for hit in shallow] == [hit.path for hit in index.search(QUERY)]


def test_late_interaction_is_the_librarys_maxsim_and_names_the_words(index):
    model = library("MultiVectorEncoder", SearchOptions.colbert_model)
    hits = list(index.search("people phone", colbert=True))
    assert_adds_up(hits)
    documents = model.encode_document([hit.passage for hit in hits])
    expected = model.similarity(model.encode_query(["people phone"]), documents)[0].tolist()
    assert [hit.score for hit in hits] == pytest.approx(expected, abs=1e-3)
    assert [each.reason for each in hits[0].adjustments] == ["people → people", "phone → smartphones", "padding"]


def test_splade_is_the_librarys_dot_product_and_shows_expansions(index):
    model = library("SparseEncoder", MASKED_LM)
    hits = list(index.search(QUERY, splade=True, splade_model=MASKED_LM))
    assert_adds_up(hits)
    query, *documents = model.encode([QUERY, *(hit.passage for hit in hits)], max_active_dims=256).to_dense()
    assert scores(hits, "splade") == pytest.approx([float(query @ each) for each in documents], rel=1e-3)
    notes = {each.reason: each.note for each in hits[0].adjustments if each.stage == "splade"}
    assert "added" not in notes["berlin"] and "added to both" in notes["germany"]
    rows = staged_rows(hits[0], [], [(each, 1) for each in hits[0].adjustments], explain=False)
    assert len(rows) < 14 and sum(row.units or 0 for row in rows) == len(hits[0].adjustments)


def test_both_runtimes_agree_with_the_library(index):
    model = library("SentenceTransformer", MINILM)
    fetched(SearchOptions.embedding_model, light=True)
    for name in (MINILM, SearchOptions.embedding_model):
        hits = list(index.search(QUERY, hybrid=True, embedding_model=name))
        expected = model.similarity(model.encode(QUERY), model.encode([hit.passage for hit in hits]))[0].tolist()
        assert scores(hits, "embedding") == pytest.approx(expected, abs=0.03)


def test_chinese_finds_english(index, tree):
    fetched("multilingual", light=True)
    tree({"iphone.txt": "I bought a new iPhone.", "fruit.txt": "Pears ripen in autumn."})
    results = index.search("苹果手机", hybrid=True, embedding_model="multilingual")
    assert next(iter(results)).path.endswith("iphone.txt") and results.notes == []


@pytest.mark.parametrize("mode", ["rerank", "colbert", "splade"])
def test_a_model_of_another_kind_is_refused(index, mode):
    fetched(MINILM)
    with pytest.raises(Bm25Error, match="is not a"):
        index.search(QUERY, **{mode: True, mode + "_model": MINILM})


def test_a_models_own_code_is_not_run(index, tmp_path):
    source, folder = fetched(MINILM).folder, tmp_path / "model"
    folder.mkdir()
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        (folder / name).symlink_to(source / name)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Layer: pass\n")
    (folder / "modules.json").write_text(json.dumps([{"idx": 0, "name": "0", "path": "", "type": "own.Layer"}]))
    with pytest.raises(Bm25Error, match="cannot be used"):
        index.search(QUERY, hybrid=True, embedding_model=str(folder))
    assert not Path(tmp_path, "ran").exists()
