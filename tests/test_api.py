"""The Python interface, as a caller who has not read the manual uses it."""

import pytest

import bm25cli
from bm25cli import Bm25Error, Index, SearchOptions


@pytest.fixture
def index(tree, monkeypatch):
    monkeypatch.chdir(tree({"a.md": "retry later", "b.py": "retry with backoff", "c.txt": "retry, retry"}))
    with Index() as opened:
        yield opened


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ({"globs": "*.md"}, {"globs": ["*.md"]}),
        ({"must": "backoff"}, {"must": ["backoff"]}),
        ({"types_not": "py"}, {"types_not": ["py"]}),
        ({"b": 0.1}, {"b": {"body": 0.1}}),
    ],
)
def test_one_value_stands_for_a_list_or_a_table_of_it(index, short, full):
    def answer(**options):
        return [(hit.path, hit.score) for hit in index.search("retry", **options)]

    assert answer(**short) == answer(**full) != answer()


@pytest.mark.parametrize("name", ["syntax", "case", "sort", "ranking", "variant", "unit", "date_order", "fusion"])
def test_a_misspelled_choice_is_refused(index, name):
    with pytest.raises(Bm25Error, match=f"{name} must be one of .*, not 'x'"):
        index.search("retry", **{name: "x"})


@pytest.mark.parametrize(("name", "value"), [("topp", 1), ("top", -1), ("max_count", "1")])
def test_other_mistakes_are_named(name, value):
    with pytest.raises(Bm25Error, match=name):
        SearchOptions(**{name: value})


def test_what_is_returned_prints_its_contents(index):
    hit = next(index.search("backoff"))
    assert "term='backoff'" in repr(hit.terms)
    assert "data=b'retry with backoff'" in repr(hit.lines)
    assert "removed=0" in repr(index.update())
    assert "files=3" in repr(index.status())
    assert "has no word of the query" in repr(index.explain("backoff", "a.md"))


def test_the_package_lists_its_names():
    assert all(getattr(bm25cli, name) for name in dir(bm25cli))
    assert "Index" in dir(bm25cli)
