"""--relevant and --expand."""

from math import log

import pytest

from bm25cli.ranking.feedback import relevance_model, relevance_weight

FILES = {"a": "jaguar jungle prey", "b": "jaguar engine", "c": "jungle prey", "d": "engine oil", "e": "tea", "f": "ink"}


def test_the_formulas_by_hand():
    assert relevance_weight(100, 10, 4, 3) == pytest.approx(log(3.5 * 89.5 / (7.5 * 1.5)))
    assert relevance_weight(100, 90, 4, 0) == 0
    assert relevance_model([(2.0, {"x": 1, "y": 3}), (1.0, {"x": 2})]) == {"x": 1.5, "y": 1.5}


@pytest.mark.parametrize("unit", ["passage", "file"])
def test_a_mark_gives_weights_and_new_terms(tree, bm25, unit):
    tree(FILES)
    hits = bm25("jaguar", "--relevant", "a:1", "--unit", unit, "--json").hits
    assert {hit["path"] for hit in hits} == {"a", "b", "c"}
    terms = hits[0]["terms"]
    assert {term["term"]: term["origin"] for term in terms} == {
        "jaguar": "query",
        "jungl": "relevant",
        "prey": "relevant",
    }
    assert terms[0]["idf"] == pytest.approx(log(1.5 * 4.5 / (1.5 * 0.5)))


def test_an_empty_query_finds_similar_passages(tree, bm25):
    tree(FILES)
    assert sorted(bm25("search", "", "--relevant", "c", "-l").lines) == ["a", "c"]


@pytest.mark.parametrize("path", ["in", "in/out"])
def test_a_mark_outside_the_search_is_refused(tree, bm25, path):
    root = tree({"in/a": "x", "in/out": "x", "out": "x"})
    tree({f"in{root}/out": "x"})  # neither of its namesakes inside stands for it
    outcome = bm25("x", path, "--relevant", "out")
    assert outcome.status == 2
    assert "not among the files" in outcome.stderr


def test_expansion_mixes_half_and_half(tree, bm25):
    tree(FILES)
    hits = bm25("oil", "--expand", "--json").hits
    assert [hit["path"] for hit in hits] == ["d", "b"]
    assert {term["term"]: term["weight"] for term in hits[0]["terms"]} == pytest.approx({"oil": 0.75, "engin": 0.25})
    assert bm25("oil", "--expand", "-g", "b", "--json").hits[0]["score"] == hits[1]["score"]


def test_a_chinese_word_that_joins_the_query_is_marked_in_the_text(tree, bm25):
    tree({"a": "swap 内存", "b": "检查内存", "c": "tea"})
    (hit,) = bm25("swap", "--relevant", "a", "-g", "b", "--json").hits
    assert [match["text"] for match in hit["matches"]] == ["内存"]
