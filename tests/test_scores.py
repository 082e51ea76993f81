"""Scores at their edges, through the real command."""

import math

import pytest


@pytest.mark.parametrize("holders, others", [(1, 1), (4, 0)])
def test_every_hit_scores_above_zero(bm25, tree, holders, others):
    tree({f"{number}.txt": "needle" if number < holders else "hay" for number in range(holders + others)})
    hits = bm25("needle", "--json").hits
    assert len(hits) == holders
    assert all(hit["score"] > 0 for hit in hits)


@pytest.mark.parametrize("files", [{}, {"a.txt": "", "b/c.py": ""}, {"blank.txt": "\n\n"}])
def test_nothing_to_find_is_status_one(bm25, tree, files):
    tree(files)
    outcome = bm25("needle")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (1, "", "")


def test_plain_ranking_can_be_checked_by_hand(bm25, tree):
    tree({"1.txt": "apple apple pear", "2.txt": "the pear", "3.txt": "plum"})
    [hit] = bm25("apples", "--json", "--ranking", "plain", "--k1", "1.5", "--b", "0.5").hits
    idf = math.log(1 + (3 - 1 + 0.5) / (1 + 0.5))
    assert hit["score"] == pytest.approx(idf * 2 * 2.5 / (2 + 1.5 * (0.5 + 0.5 * 3 / 2)))
    assert [(term["term"], term["tf"], term["df"]) for term in hit["terms"]] == [("appl", 2, 1)]


def test_deleted_files_leave_no_trace_in_the_scores(bm25, tree):
    root = tree({"a.txt": "needle in hay", "b.txt": "hay", "c.txt": "straw " * 5000})
    before = bm25("needle hay", "--json").hits
    tree({f"more/{number}.txt": "needle needle" for number in range(100)})
    assert len(bm25("needle", "--all", "-l").lines) == 101
    for path in (root / "more").iterdir():
        path.unlink()
    assert bm25("needle hay", "--json").hits == before


@pytest.mark.parametrize("separator, flags", [(" ", []), ("\n", ["--unit", "file"])])
def test_a_count_does_not_wrap_around(bm25, tree, separator, flags):
    tree({"many.txt": f"word{separator}" * 70_000, "few.txt": "word and others"})
    assert bm25("word", "--json", *flags).hits[0]["terms"][0]["tf"] == 70_000


def test_a_file_is_found_by_its_name_but_not_by_its_folder(bm25, tree):
    tree({"net/backoff.py": "x = 1\n", "backoff/other.py": "y = 2\n"})
    assert bm25("backoff").lines == ["net/backoff.py:1:x = 1"]
    assert bm25("backoff", "--ranking", "plain").status == 1


def test_weights_decide_between_a_name_and_a_body(bm25, tree):
    tree({"retry.txt": "a retry\nhere", "other.txt": "a retry retry\nhere", "third.txt": "nothing"})
    assert bm25("retry", "-l", "--weight", "name=10").lines[0] == "retry.txt"
    assert bm25("retry", "-l", "--weight", "name=0").lines[0] == "other.txt"


def test_equal_scores_go_by_newest_record_then_path_then_line(bm25, tree):
    tree(
        {
            "b.log": "2026-03-01 10:00:00 disk full\n2026-03-01 12:00:00 disk full\n2026-03-01 12:00:00 disk full\n",
            "a.log": "2026-03-01 11:00:00 disk full and then some more words\n2026-03-01 12:00:00 disk full\n",
        }
    )
    places = [(hit["path"], hit["line"]) for hit in bm25("disk", "--json").hits]
    assert places == [("a.log", 2), ("b.log", 2), ("b.log", 3), ("a.log", 1), ("b.log", 1)]


def test_several_paths_are_one_collection_and_overlap_counts_once(bm25, tree):
    tree({"a/1.txt": "needle hay", "a/sub/2.txt": "hay", "b/3.txt": "needle needle", "c/4.txt": "needle"})

    def scores(*paths):
        return [(hit["path"], hit["score"]) for hit in bm25("needle", *paths, "--json", "--ranking", "plain").hits]

    together = scores("a", "b")
    assert [path for path, _ in together] == ["b/3.txt", "a/1.txt"]
    assert scores("b", "a", "a/sub", "a/1.txt", "b/") == together
    assert scores("a/1.txt", "a/sub/2.txt", "b/3.txt") == together
    bm25("index")
    assert scores("a", "b") == scores("a/1.txt", "a/sub/2.txt", "b/3.txt") == together


def test_equal_scores_go_by_path_across_files_and_folders(bm25, tree):
    tree({"a.txt": "needle", "m/x.txt": "needle", "z.txt": "needle"})
    assert bm25("needle", "z.txt", "m", "a.txt", "-l", "--ranking", "plain").lines == ["a.txt", "m/x.txt", "z.txt"]


def test_a_whole_file_scores_the_same_under_a_filter_and_in_explain(bm25, tree):
    log = "2026-03-01 10:00:00 ERROR get_user failed\n" + "2026-03-01 10:00:01 INFO all is well\n" * 20
    tree({"app.log": log, "other.txt": "nothing"})

    def scores(*arguments):
        return [hit["score"] for hit in bm25(*arguments, "--unit", "file", "--json").hits]

    [score] = scores("get_user")
    for flags in (["--level", "error"], ["--since", "2026-01-01"], ["--sort", "time"], ["--must", "get_user"]):
        assert scores("get_user", *flags) == [score]
    assert scores("explain", "get_user", "app.log") == [score]
