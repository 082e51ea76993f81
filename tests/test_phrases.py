"""Phrases that run from one passage into the next."""

import random
import re

import pytest

from bm25cli.analysis.folding import fold
from bm25cli.api import Index
from bm25cli.indexing.windows import WINDOW
from bm25cli.kernels import COMPILED
from bm25cli.options import IndexOptions
from bm25cli.search import execution, phrases, threads

WORDS = ["red", "green", "blue", "cyan", "pink", "gray", "teal", "gold"]
compiled_only = pytest.mark.skipif(not COMPILED, reason="indexes megabytes")


def wrapped(before, after):
    """Two passages that meet between lines 40 and 41."""
    return "filler\n" * 39 + before + "\n" + after + "\n" + "filler\n" * 30


def starts_in(files, phrase):
    pattern = re.compile(r"(?=\b" + r"\W+".join(phrase) + r"\b)")
    return {(name, text.count("\n", 0, m.start()) + 1) for name, text in files.items() for m in pattern.finditer(text)}


@pytest.mark.parametrize("sifts_early", [False, True])
def test_every_passage_in_which_a_phrase_starts_is_a_hit(tree, monkeypatch, sifts_early):
    if sifts_early:
        monkeypatch.setattr(execution, "_LARGEST_UNSIFTED_ROUND", 1)
        monkeypatch.setattr(phrases, "_SIFTED_AT_ONCE", 1)
        monkeypatch.setattr(threads, "WARM_UP", 1)
    rng = random.Random(3)

    def line():
        return rng.choice(WORDS) + rng.choice(("", ".", ",", "\n", " " * 90)) if rng.random() < 0.3 else "--"

    files = {f"{at}.dat": "\n".join(line() for _ in range(rng.choice((5, 150, 400)))) for at in range(12)}
    files["tiny.dat"] = "".join(f"{word}{' ' * 8200}\n" for word in WORDS)  # a passage for each word
    monkeypatch.chdir(tree(files))
    with Index() as index:
        passages = [(hit.path, hit.start_line, hit.end_line) for hit in index.search("", top=None)]
        crossing = 0
        for phrase in [WORDS, *(rng.choices(WORDS, k=rng.choice((2, 3, 3, 4))) for _ in range(60))]:
            starts = starts_in(files, phrase)
            expected = {(path, a) for path, a, b in passages if any((path, at) in starts for at in range(a, b + 1))}
            query = '"' + " ".join(phrase) + '"'
            hits = list(index.search(query, top=None, refresh=False))
            assert sorted((hit.path, hit.start_line) for hit in hits) == sorted(expected), query
            assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
            for hit in hits:
                assert hit.best_line.matches
                assert sum(part.score for part in (*hit.terms, *hit.adjustments)) == pytest.approx(hit.score)
                crossing += not starts_in({"": hit.passage}, phrase)
            others = index.search("", must_not=[query], top=None, refresh=False)
            assert {(hit.path, hit.start_line) for hit in others} == {each[:2] for each in passages} - expected
            whole_files = index.search(query, unit="file", top=None, refresh=False)
            assert {hit.path for hit in whole_files} == {path for path, _ in expected}
        assert crossing > 10


def test_the_sieve_keeps_every_spelling(tree, monkeypatch):
    spellings = [
        "étude done",
        "ÉTUDE done",
        "etudé done",
        "ｅtude done",
        "e\u0301tude done",
        "etude “done”",
        "etude ⅾone",
    ]
    spellings += ["æther done", "©etude—done", "\u00adetude done", "etude\n\n" + " " * 200 + "done"]
    files = {f"{at}.txt": f"… ü {text} …" for at, text in enumerate(spellings)}
    monkeypatch.chdir(tree(files | {"false.txt": "done etude aether é " * 9}))
    with Index() as index:
        queries = ('"etude done"', '"æther done"')
        unsifted = [[hit.path for hit in index.search(query, top=None)] for query in queries]
        assert {*unsifted[0], *unsifted[1]} == set(files)
        monkeypatch.setattr(execution, "_LARGEST_UNSIFTED_ROUND", 1)
        assert [[hit.path for hit in index.search(query, top=None)] for query in queries] == unsifted


def test_the_sieve_keeps_every_chinese_spelling(tree, monkeypatch):
    rng = random.Random(4)
    pieces = [
        *"经經济濟发發髮十金" * 4,
        *"，。 \n\na䷀😀",
        "\u3038",
        "\uf90a",
        "㊉",
        "\x1b[1m",
        "\udce7",
        "\udce7\udcbb",
    ]
    texts = ["".join(rng.choices(pieces, k=rng.randint(2, 12))) for _ in range(300)]
    files = {f"{at}.txt": (wrapped(text[:3], text[3:]) if at % 4 else text) for at, text in enumerate(texts)}
    monkeypatch.chdir(tree({name: text.encode(errors="surrogateescape") for name, text in files.items()}))
    words = ["".join(rng.choices("经济濟发十金", k=rng.randint(2, 3))) for _ in range(12)]
    with Index(options=IndexOptions(encoding="utf-8")) as index:

        def found():
            results = (index.search(query, top=None, require_all=True) for w in words for query in (w, f'"{w}"'))
            return [[(hit.path, hit.start_line, hit.score) for hit in hits] for hits in results]

        with monkeypatch.context() as patch:
            patch.setattr(phrases, "beginnings", lambda clause: b"")
            unsifted = found()
        assert sum(map(len, unsifted)) > 200
        monkeypatch.setattr(execution, "_LARGEST_UNSIFTED_ROUND", 1)
        assert found() == unsifted


def test_the_sieve_knows_which_characters_fold_to_common_chinese_ones():
    common = re.compile("[\u3400-\u9fff]")
    others = (code for code in (*range(0x80, 0x3400), *range(0xA000, 0x20000)) if not 0xD800 <= code < 0xE000)
    for code in others:
        if common.search(fold(code).decode(errors="ignore")):
            assert 0x3038 <= code <= 0x303A or 0x3190 <= code < 0x3400 or 0xF900 <= code <= 0xFAFF, hex(code)


def test_the_sieve_knows_how_much_a_character_folds_to():
    def letters(code):
        return sum(chr(byte).isalnum() for byte in fold(code) if byte < 0x80)

    assert max(map(letters, range(0x80, 0x800))) == 2
    assert not any(map(letters, range(0x2000, 0x2040)))


def test_the_command_shows_the_line_where_a_wrapped_phrase_starts(bm25, tree):
    tree({"a.txt": wrapped("then the getUserName was\n", "reset by peers"), "b.txt": "was reset, by the peer"})
    assert len(bm25("--json", "", "a.txt").hits) == 2
    assert bm25("--vimgrep", '"get_user_name was reset by peer"').lines == ["a.txt:40:10:then the getUserName was"]
    assert bm25("-c", '"was reset"').lines == ["a.txt:1", "b.txt:1"]
    assert bm25("explain", '"was reset"', "a.txt:40").status == 0
    assert bm25('"was peers"').status == 1


def test_a_phrase_stays_within_a_file_a_record_and_a_line_of_standard_input(bm25, tree):
    records = "".join(f"2026-03-01T14:03:{at:02}Z down went the disk\n" for at in range(20))
    tree({"a.txt": "a full disk", "b.txt": "down it went", "c.log": records})
    assert bm25('"disk down"').status == 1
    assert bm25('"disk down"', stdin="a full disk\ndown it went\n").status == 1


@compiled_only
def test_a_phrase_across_the_extents_of_a_large_file(bm25, tree):
    tree({"big.txt": "ab cdef\n" * (WINDOW // 8) + "left\nright\n" + "ab cdef\n" * 50, "other.txt": "right left"})
    assert bm25("--json", "right", "big.txt").hits[0]["start_line"] == WINDOW // 8 + 2
    assert bm25('"left right"').lines == [f"big.txt:{WINDOW // 8 + 1}:left"]
