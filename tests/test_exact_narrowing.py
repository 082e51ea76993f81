"""Exact search through the API against a plain scan: narrowing may never lose a line, and the order holds."""

import random

import pytest

from bm25cli.api import Index
from bm25cli.search.exact import indexed, narrowing, ordering
from bm25cli.search.patterns.pattern import Pattern

PIECES = [
    *("spin", "Lock", "IRQ", "save", "running", "runs", "HTTPServer", "x", "0x1F", "42", "7", "deadbeef01", "C++"),
    *("Straße", "STRASSE", "café", "cafe\u0301", "ＥＲＲ５", "ﬁle", "\u212a", "ſ", "İ", "ı", "Σίσυφος", "ПРИВЕТ", "²"),
    *("½", "\u00ad", "\u200d", "身份证", "號碼", "码", "한", "가", "\u11a8", "\u1100\u1161", "が", "ไทย", "ำ", "😀"),
    *("\udca9", "\udcc3", "q" * 70, "Mar", "T", "Z", "ERROR"),
]
GAPS = ["", "", "_", " ", " ", "-", ".", "(", "，", "\r", "\\", "\\n"]
STAMPS = {
    "iso.log": "2026-03-{:02}T14:03:{:02}.503Z ",
    "glued.log": "2026-03-{:02} 14:03:{:02}",
    "sys.log": "March {} 14:03:{:02} ",
    "zone.log": "Mon Mar {} 14:03:{:02} CEST 2026 ",
    "glog.log": "E03{:02} 14:03:{:02}.123456 ",
    "han.log": "2026年03月{:02}日 14时03分{:02}秒 ",
}


def encoded(text):
    return text.encode(errors="surrogateescape")


def random_files(rng):
    def line():
        return "".join(rng.choice(PIECES) + rng.choice(GAPS) for _ in range(rng.randint(0, 3)))

    files = {f"d{at % 3}/{at}.txt": [line() for _ in range(rng.choice((1, 2, 3, 90)))] for at in range(60)}
    for name, stamp in STAMPS.items():
        files[name] = [stamp.format(rng.randint(1, 28), rng.randint(0, 59)) + line() for _ in range(60)]
    # The first line keeps the stray bytes from making a file look like another encoding.
    return {name: encoded("\n".join([*lines, "…" * 3 * len(lines)])) for name, lines in files.items()}


def scanned(files, query, syntax="fixed", case="sensitive", whole_word=False, invert=False):
    pattern = Pattern(query, syntax == "regex", case, whole_word)
    return [
        (name, data.count(b"\n", 0, start) + 1, data[start : end + 1])
        for name, data in sorted(files.items())
        for start, end in pattern.lines(data, invert)
    ]


def found(index, query, **options):
    hits = index.search(query, **{"syntax": "fixed", "top": None, "refresh": False, **options})
    return [(hit.path, hit.line, hit.raw) for hit in hits]


@pytest.mark.parametrize("seed", range(2))
def test_narrowing_loses_no_line(tree, monkeypatch, seed):
    monkeypatch.setattr(narrowing, "_PASSAGE_COST", 10**9)  # so that no edge is skipped
    monkeypatch.setattr(narrowing, "_EXTENT_COST", 10**9)
    rng = random.Random(seed)
    files = random_files(rng)
    monkeypatch.chdir(tree(files))
    lines = [line for data in files.values() for line in data.decode(errors="surrogateescape").split("\n") if line]
    with Index() as index:
        for _ in range(500):
            line = rng.choice(lines)
            start = rng.randrange(len(line))
            query = line[start : start + rng.choice((1, 2, 3, 5, 9, 30))]
            options = {}
            if encoded(query).decode(errors="ignore") == query:
                options = rng.choice(({}, {"case": "ignore"}, {"whole_word": True}))
            if "case" in options:
                query = rng.choice((str.upper, str.lower))(query)
            assert found(index, query, sort="path", **options) == scanned(files, query, **options), (query, options)


def test_both_cases_of_a_letter_narrow_alike():
    for letter in map(chr, range(0x80, 0x1F000)):
        for other in (letter.lower(), letter.upper()):
            if other != letter and len(other) == 1:
                assert narrowing.runs_of(f"a{letter}b") == narrowing.runs_of(f"a{other}b"), letter


def test_a_code_in_a_log_is_read_from_few_records(tree, monkeypatch):
    lines = [f"2026-03-01T14:03:{at % 60:02}Z INFO paid order {5800000 + at} in full\n" for at in range(3000)]
    lines[1700] = "2026-03-01T14:03:22Z ERROR ERR_CARD_4417\n"
    monkeypatch.chdir(tree({"app.log": "".join(lines)}))
    with Index() as index:
        for query, count in (("ERR_CARD_4417", 1), ("order 5800007 in", 1), ("5800007", 3000), ("01T14", 3000)):
            search = next(iter(index.search(query, syntax="fixed", refresh=False)))._origin
            assert sum(bits.bit_count() for bits in search._candidates().values()) == count


def test_the_order_is_the_same_in_rounds_and_through_a_temporary_file(tree, monkeypatch):
    files = random_files(random.Random(9))
    monkeypatch.chdir(tree(files))
    queries = ("spin", "run", "Lock|x", "e", "ERROR")
    with Index() as index:
        expected = [found(index, query, syntax="regex") for query in queries]
        monkeypatch.setattr(indexed, "FIRST_ROUND", 2)
        monkeypatch.setattr(indexed, "_GROWTH", 2)
        monkeypatch.setattr(ordering, "MOST_BYTES", 3000)
        for query, lines in zip(queries, expected, strict=True):
            assert found(index, query, syntax="regex") == lines
            assert sorted(lines) == scanned(files, query, "regex")
            hits = list(index.search(query, syntax="regex", top=None))
            assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
            unscored = [(hit.path, hit.line) for hit in hits if not hit.score]
            assert unscored == sorted(unscored)
            for hit in hits:
                assert sum(part.score for part in (*hit.terms, *hit.adjustments)) == pytest.approx(hit.score)


def test_a_match_across_the_cut_in_a_very_long_line(tree, monkeypatch):
    files = {"a.txt": b"one two\n", "long.txt": b"top\n" + b"word " * 209_714 + b"one two " * 900 + b"\none two end"}
    monkeypatch.chdir(tree(files))
    with Index() as index:
        for query in ("one two " * 900, "one two", "top"):
            assert sorted(found(index, query)) == found(index, query, sort="path") == scanned(files, query)
