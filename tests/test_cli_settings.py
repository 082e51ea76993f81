import os
from pathlib import Path

import pytest

from bm25cli import settings
from bm25cli.errors import Bm25Error
from bm25cli.folders import config_file


def write_user_file(text):
    Path(config_file()).parent.mkdir(parents=True)
    Path(config_file()).write_text(text)


def test_each_source_wins_over_the_next(tree, monkeypatch):
    write_user_file('k1 = 1\nvariant = "atire"\ntz = "UTC"\nglobs = ["!a"]\n[weights]\nname = 1\ntag = 1')
    root = tree({".bm25.toml": 'k1 = 2\nvariant = "bm25l"\nglobs = ["!b"]\nweights = {name = 2}', "deep/a.txt": ""})
    monkeypatch.setenv("BM25_K1", "3")
    assert settings.load(str(root / "deep" / "a.txt")) == {
        "k1": 3,
        "variant": "bm25l",
        "tz": "UTC",
        "globs": ["!a", "!b"],
        "weights": {"name": 2, "tag": 1},
    }
    assert settings.load(str(root), files=False) == {"k1": 3}


def test_only_the_nearest_file_holds(tree):
    root = tree({".bm25.toml": "k1 = 2", "sub/.bm25.toml": "b = 0.5"})
    assert settings.load(str(root / "sub")) == {"b": {"body": 0.5}}


def test_a_byte_order_mark_and_crlf(tree):
    root = tree({".bm25.toml": b"\xef\xbb\xbfhidden = true\r\nstop_words = []\r\n"})
    assert settings.load(str(root)) == {"hidden": True, "stop_words": []}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("b", "0.5", {"body": 0.5}),
        ("weights", "name=2, tag=0", {"name": 2, "tag": 0}),
        ("hidden", "0", False),
        ("stop_words", "a, the", ["a", "the"]),
        ("synonyms", "db,database;k8s,kubernetes", [["db", "database"], ["k8s", "kubernetes"]]),
        ("synonyms", '[["db", "database"]]', [["db", "database"]]),
        ("globs", "[ab]*.{c,h}", ["[ab]*.{c,h}"]),
        ("globs", '["*.c", "*.h"]', ["*.c", "*.h"]),
    ],
)
def test_variables(tree, monkeypatch, name, text, value):
    monkeypatch.setenv("BM25_" + name.upper(), text)
    assert settings.load(str(tree())) == {name: value}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("wieghts = 1", "unknown setting 'wieghts'; did you mean 'weights'"),
        ("k1 = true", "k1 must be a number"),
        ("k1 = inf", "k1 must be a number"),
        ("b = {body = 7}", "b must be a number from 0 to 1"),
        ("variant = [1]", "variant must be one of"),
        ("globs = [1]", "globs must be a list"),
        ('synonyms = [["alone"]]', "synonyms must be groups"),
        ("k1 =", "not valid TOML"),
        ("k1 = " + "[" * 5000, "not valid TOML"),
        (b"tz = '\xff'", "not UTF-8"),
        ("follow = true", "a tree may not set 'follow'"),
        ('hyperlink_format = "x"', "a tree may not set"),
        ('dictionary = "../outside.txt"', "inside"),
        ('dictionary = "link.txt"', "through no link"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(tree, content, named):
    root = tree({".bm25.toml": content, "../outside.txt": "word"})
    (root / "link.txt").symlink_to(root.parent / "outside.txt")
    with pytest.raises(Bm25Error, match=named) as error:
        settings.load(str(root))
    assert ".bm25.toml" in str(error.value)
    assert len(str(error.value).splitlines()) == 2


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("other.toml")])
def test_a_tree_file_is_a_plain_file(tree, make):
    root = tree({"other.toml": "k1 = 1"})
    make(root / ".bm25.toml")
    with pytest.raises(Bm25Error, match="plain file"):
        settings.load(str(root))


def test_a_dictionary_is_found_beside_its_settings(tree):
    root = tree({".bm25.toml": 'dictionary = "words.txt"', "words.txt": "", "sub/a": ""})
    assert settings.load(str(root / "sub")) == {"dictionary": str(root / "words.txt")}


def test_settings_shape_a_search_and_flags_win(bm25, tree):
    write_user_file("follow = true")
    tree({".bm25.toml": 'hidden = true\nsynonyms = [["db", "database"]]', ".notes": "database", "a.txt": "other"})
    assert ".notes" in bm25("-l", "db").lines
    assert bm25("-l", "db", "--no-hidden").status == 1
    assert bm25("-l", "database", "--no-config").status == 1
    assert bm25("other", "--json", "--explain", env={"BM25_K1": 2}).hits[0]["k1"] == 2
    assert bm25("other", "--json", "--explain", "--k1=3", env={"BM25_K1": 2}).hits[0]["k1"] == 3
    assert "BM25_K1 must be a number" in bm25("other", env={"BM25_K1": "many"}).stderr


@pytest.mark.parametrize("variable", ["BM25_STOP_WORDS", "BM25_SYNONYMS"])
def test_words_that_are_not_utf8_match_nothing(bm25, tree, variable):
    tree({"a.txt": "apple"})
    assert bm25("apple", env={variable: "\udcff,pear"}).lines == ["a.txt:1:apple"]
