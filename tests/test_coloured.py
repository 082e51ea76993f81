"""Logs as programs write them for people: in colour, and with the locale's spaces."""

import pytest

PLAIN = "2026-03-01 10:00:00 INFO request {} served in time\n"


@pytest.mark.parametrize("word", ["timeout", "timéout"])
def test_colour_codes_change_neither_hits_nor_scores(bm25, tree, word):
    def hits(query, paint):
        line = f"2026-03-01 10:00:01 {paint('ERROR')} {paint('read')} {paint(word)} after {paint('503')}\n"
        tree({"app.log": "2026-03-01 10:00:02 WARN timeout read error\n" * 300 + line})
        return [(hit["line"], hit["score"]) for hit in bm25(query, "--json").hits]

    for query in ("503", '"error read timeout"', "31"):
        plain = hits(query, str)
        assert hits(query, "\x1b[1;31m\x1b[K{}\x1b[0m".format) == plain
        assert [line for line, _ in plain] == ([] if query == "31" else [301])


@pytest.mark.parametrize("text", ["[1;31mtimeout", "31mtime", "mtimeout", "[1;31m", "timeout\x1b[0m after"])
def test_an_exact_search_finds_pieces_of_colour_codes(bm25, tree, text):
    tree({"app.log": "".join(map(PLAIN.format, range(500, 2500))) + PLAIN.format("\x1b[1;31mtimeout\x1b[0m after")})
    assert [hit["line"] for hit in bm25("--json", "-F", "-e", text).hits] == [2001]


def test_a_narrow_space_before_pm(bm25, tree):
    tree({"app.log": "Mar 01, 2026 3:00:00\u202fPM org.example.Main run\nSEVERE: boom\n"})
    [hit] = bm25("boom", "--json", "--tz", "UTC").hits
    assert hit["time"] == "2026-03-01T15:00:00+00:00"
