"""`explain` names the reason for each way in which a place can be no hit."""

import pytest

from bm25cli import Index, SearchOptions
from bm25cli.errors import Bm25Error

FILES = {
    "in/a.txt": "apple pear\napple\nplum\n",
    "in/far.txt": "apple\n" + "filler\n" * 200 + "pear\n",
    "in/empty.txt": "",
    "in/app.log": "2026-03-01 10:00:00 INFO apple\n2026-03-01 10:00:01 ERROR apple\n",
    "out.txt": "apple\n",
}


@pytest.fixture
def index(tree, monkeypatch):
    monkeypatch.chdir(tree(FILES))
    with Index("in") as opened:
        yield opened


@pytest.mark.parametrize(
    ("query", "place", "options", "reason"),
    [
        ("apple", "out.txt", {}, "it is outside the folder that is searched"),
        ("apple", "in/empty.txt", {}, "it is not searched: it is empty"),
        ("apple", "in/a.txt", {"globs": ["*.log"]}, "a glob or a file type leaves it out"),
        ("mango", "in/a.txt:1", {}, "this passage has no word of the query"),
        ("apple mango", "in/a.txt", {"require_all": True}, "the file lacks mango"),
        ("apple", "in/a.txt", {"must_not": ["plum"]}, "the file has plum, which --not rules out"),
        ("apple", "in/app.log:1", {"level": "error"}, "its time or its level does not pass the filter"),
        ("apple pear", "in/far.txt", {"require_all": True}, "no one passage has all of the required words"),
    ],
)
def test_of_a_ranked_search(index, query, place, options, reason):
    explanation = index.explain(query, place, SearchOptions(**options))
    assert (explanation.hit, explanation.reason) == (None, reason)


@pytest.mark.parametrize(
    ("place", "options", "reason"),
    [
        ("out.txt", {}, "it is outside the folder that is searched"),
        ("in/a.txt:3", {}, "the line does not match"),
        ("in/a.txt:1", {"invert": True}, "the line matches the pattern, and -v is given"),
        ("in/a.txt:2", {"must": ["pear"]}, "the line lacks pear"),
        ("in/a.txt", {"must": ["plum"]}, "no line of the file matches the pattern and passes the filters"),
        ("in/app.log", {"invert": True}, "no line of the file fails to match the pattern"),
        ("in/app.log:1", {"level": "error"}, "its time or its level does not pass the filter"),
    ],
)
def test_of_an_exact_search(index, place, options, reason):
    explanation = index.explain("apple", place, SearchOptions(syntax="fixed", **options))
    assert (explanation.hit, explanation.reason) == (None, reason)


@pytest.mark.parametrize(
    ("place", "said"),
    [
        ("in", "is a folder"),
        ("in/a.txt:9", "has no line 9"),
        ("in/b", "No such"),
        ("in/a.txt:" + "9" * 5000, "No such"),
    ],
    ids=range(4),
)
def test_a_place_that_is_none_is_refused(index, place, said):
    with pytest.raises(Bm25Error, match=said):
        index.explain("apple", place)
