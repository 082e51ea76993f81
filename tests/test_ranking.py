"""The formulas, and each thing that the default ranking adds to them."""

import math
import random

import pytest

from bm25cli import Index, IndexOptions
from bm25cli.options import VARIANTS

FILLER = "".join(f"filler line {number}\n" for number in range(45)) + "\n"


@pytest.fixture
def search(tree, monkeypatch):
    monkeypatch.chdir(tree())

    def run(files, query, language="english", **options):
        tree(files)
        with Index(options=IndexOptions(language=language)) as index:
            hits = list(index.search(query, **options))
            for hit in hits:
                assert math.isfinite(hit.score)
                assert sum(part.score for part in (*hit.terms, *hit.adjustments)) == pytest.approx(hit.score)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
        return hits

    return run


def paths(hits):
    return [hit.path for hit in hits]


@pytest.mark.parametrize("ranking", ["default", "plain"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_more_of_a_word_scores_more(search, variant, ranking):
    files = {f"{count}.dat": "apple " * count + "pear " * (4 - count) for count in (1, 2, 3)}
    hits = search(files | {f"x{n}.dat": "plum" for n in range(6)}, "apple", variant=variant, ranking=ranking)
    assert paths(hits) == ["3.dat", "2.dat", "1.dat"]
    assert hits[-1].score > 0


@pytest.mark.parametrize("variant", ["lucene", "robertson", "atire", "bm25l", "bm25+"])
def test_variants_agree_with_bm25s(search, variant):
    bm25s = pytest.importorskip("bm25s")
    pick = random.Random(1)
    texts = [pick.choices(["cat", *(f"d{letter}g" for letter in "bcdfghjklmnpqr")], k=3 + n % 7) for n in range(30)]
    peer = bm25s.BM25(method=variant, k1=1.2, b=0.75, delta=1.0 if variant == "bm25+" else 0.5)
    peer.index(texts, show_progress=False)
    scale = 2.2 if variant in ("lucene", "robertson") else 1  # bm25s leaves out k1 + 1 there
    expected = {str(n): scale * score for n, score in enumerate(peer.get_scores(["cat"])) if "cat" in texts[n]}
    files = {str(n): " ".join(text) for n, text in enumerate(texts)}
    hits = search(files, "cat", variant=variant, ranking="plain", top=None)
    assert {hit.path: hit.score for hit in hits} == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("extension", "definition"),
    [
        ("py", "def load_all(x):\n    pass"),
        ("go", "func load_all(x int) {\n}"),
        ("rs", "pub fn load_all(x: u8) {\n}"),
        ("c", "int load_all(int x)\n{\n}"),
        ("cpp", "int Store::load_all(int x) {\n}"),
        ("java", "class A {\n    public int load_all(int x) {\n    }\n}"),
        ("php", "<?php\nfunction load_all($x) {\n}"),
        ("rb", "def load_all(x)\nend"),
        ("ts", "export function load_all(x) {\n}"),
    ],
)
def test_a_definition_comes_before_any_number_of_uses(search, extension, definition):
    files = {f"load_all{n}.{extension}": "    y = load_all(1);\n" * 30 for n in range(55)}
    first = search(files | {f"z.{extension}": definition + "\n" + "    y = 1;\n" * 30}, "load_all")[0]
    assert first.path == f"z.{extension}"
    assert "defines the name" in [each.reason for each in first.adjustments]


@pytest.mark.parametrize(
    ("reason", "query", "worse", "better"),
    [
        ("words close together", "disk full", "disk " + "x " * 9 + "full", "full x disk " + "x " * 8),
        ("words in order", "disk full", "full disk", "disk full"),
        ("words in order", "file not found", "file found " * 9, "file not found " + "x " * 40),
        ("words in order", "to be or not to be", "be to not or " * 9, "to be or not to be, said he"),
        ("words in order", "内存管理", "内存不足，内存泄漏，管理员，内存", "完成内存管理模块" + "，其他的事情" * 30),
        ("spelled as typed", "user_name", "userName " * 9, "user_name x y"),
        ("rest of the file", "disk", "disk\n" + FILLER * 2, "disk\n" + FILLER * 2 + "disk\n"),
    ],
)
def test_a_bonus_decides(search, reason, query, worse, better):
    first = search({"a.dat": worse, "b.dat": better}, query)[0]
    assert first.path == "b.dat"
    assert reason in [each.reason for each in first.adjustments]


def test_a_saying_is_found_behind_many_better_passages(search):
    files = {f"a{n}.dat": "file found" for n in range(70)}
    assert search(files | {"z.dat": "the file was there, then: file not found"}, "file not found")[0].path == "z.dat"


@pytest.mark.parametrize("name", ["auth.dat", "userauthentication.dat", "Authentication.dat"])
def test_a_name_may_shorten_or_hold_a_word(search, name):
    assert search({"A.dat": "authentication", name: "authentication"}, "authentication")[0].path == name


@pytest.mark.parametrize("folder", ["tests", "vendor", "generated"])
def test_a_class_of_files_is_lower_unless_asked_for(search, folder):
    files = {f"{folder}/a.dat": "socket", "zone/a.dat": "socket"}
    assert paths(search(files, "socket")) == ["zone/a.dat", f"{folder}/a.dat"]
    assert search(files, f"socket {folder}")[0].path == f"{folder}/a.dat"


@pytest.mark.parametrize(
    ("name", "text"),
    [("go.sum", ""), ("package-lock.json", ""), ("a.go", "// Code generated. DO NOT EDIT.\n"), ("a.js", ";" * 2000)],
    ids=range(4),
)
def test_a_name_or_a_text_can_show_that_a_file_is_generated(search, name, text):
    first, second = search({name: text + "socket socket", "z.dat": "socket"}, "socket")
    assert (first.path, second.adjustments[0].reason) == ("z.dat", "generated file")


def test_one_file_does_not_flood_the_list_and_filters_keep_scores(search):
    files = {"a.dat": ("socket socket\n" + FILLER) * 60, "b.dat": "socket\n" + FILLER}
    hits = search(files, "socket")
    assert paths(hits)[:2] == ["a.dat", "b.dat"]
    assert search({}, "socket", globs=["b.dat"], top=1)[0].score == hits[1].score


def test_neighbours_find_the_word_that_they_make(search):
    assert [term.origin for term in search({"a.dat": "ratelimit"}, "rate limit")[0].terms] == ["joined"]


def test_synonyms_stop_words_and_language(search):
    files = {"a.dat": "the car", "b.dat": "automobile", "c.dat": "Katzen"}
    assert sorted(paths(search(files, "car", synonyms=[["car", "automobile"]]))) == ["a.dat", "b.dat"]
    assert paths(search(files, "the automobile")) == ["b.dat"]
    assert paths(search(files, "the automobile", stop_words=["automobile"])) == ["a.dat"]
    assert paths(search(files, "Katze", language="german")) == ["c.dat"]
    assert not search(files, "Katze")


@pytest.mark.parametrize("query", ["数据库", "數據庫"])
def test_simplified_and_traditional_find_each_other(search, query):
    assert paths(search({"a.dat": "数据库连接", "b.dat": "數據庫連接"}, query)) == ["a.dat", "b.dat"]
