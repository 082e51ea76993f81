"""`bm25 fuse`, which needs no extra."""

import pytest

RUNS = {
    "one.run": "q1 Q0 a 1 10 x\nq1 Q0 b 2 6 x\nq1 Q0 c 3 2 x\nq2 Q0 a 1 1 x\n",
    "two.run": "q1 Q0 d 3 -0.9 y\nq1 Q0 b 1 -0.1 y\nq1 Q0 c 2 -0.7 y\n",
}


def documents(outcome):
    return [line.split()[2] for line in outcome.lines]


def test_runs_are_fused_query_by_query(bm25, tree):
    tree(RUNS)
    rows = [line.split() for line in bm25("fuse", *RUNS, "--fusion", "minmax").lines]
    assert [(query, document, rank) for query, _, document, rank, _, _ in rows] == [
        *(("q1", "b", "1"), ("q1", "a", "2"), ("q1", "c", "3"), ("q1", "d", "4"), ("q2", "a", "1"))
    ]
    assert [float(row[4]) for row in rows] == pytest.approx([1.5, 1, 0.25, 0, 1])


def test_weights_and_the_breakdown(bm25, tree):
    tree(RUNS)
    hits = bm25("fuse", *RUNS, "--fusion", "rrf", "--weight", 1, "--weight", 3, "--json", "-k", 1).hits
    assert [(hit["query_id"], hit["id"]) for hit in hits] == [("q1", "b"), ("q2", "a")]
    assert hits[0]["stages"] == [
        {"name": "one.run", "rank": 2, "score": 6, "share": 1 / 62},
        {"name": "two.run", "rank": 1, "score": -0.1, "share": 3 / 61},
    ]
    assert hits[0]["score"] == 1 / 62 + 3 / 61


def test_json_and_trec_name_a_passage_alike(bm25, tree, tmp_path):
    tree({"my notes.txt": "retry retry\n", b"odd\xff.txt": "retry later\n"})
    (tmp_path / "run").write_text(bm25("retry", "--format", "trec").stdout)
    fused = bm25("fuse", "-", tmp_path / "run", "--json", stdin=bm25("retry", "--json").stdout)
    assert [(hit["text"], len(hit["stages"])) for hit in fused.hits] == [("retry retry", 2), ("retry later", 2)]
    assert fused.stderr == ""


def test_its_own_json_can_be_fused_again(bm25, tree):
    tree(RUNS)
    again = bm25("fuse", "-", stdin=bm25("fuse", *RUNS, "--json").stdout)
    assert documents(again) == documents(bm25("fuse", *RUNS))


def test_passages_meet_files_with_l(bm25, tree):
    tree({"passages": '{"path": "a.py", "start_line": 9, "score": 2}\n', "files": "1 Q0 a.py 1 5 x\n"})
    assert "see -l" in bm25("fuse", "passages", "files").stderr
    assert documents(bm25("fuse", "-l", "passages", "files")) == ["a.py"]


def test_empty_runs_have_no_hit(bm25, tree):
    tree({"empty": "", **RUNS})
    assert bm25("fuse", "empty").status == 1
    assert documents(bm25("fuse", "empty", "two.run")) == ["b", "c", "d"]


@pytest.mark.parametrize(
    ("text", "more", "said"),
    [
        ("q1 Q0 a 1 nan x\n", (), "bad:1"),
        ('{"id": "a", "score": 1}\n{"id": "b"}\n', (), "bad:2"),
        ('{"path": null, "score": 1}\n', (), "bad:1"),
        ('{"id": "a", "score": Infinity}\n', (), "bad:1"),
        ("", ("--weight", "1", "--weight", "2"), "once for each RUN"),
        ("", ("missing",), "missing"),
    ],
)
def test_bad_input_is_named(bm25, tree, text, more, said):
    tree({"bad": text})
    outcome = bm25("fuse", "bad", *more)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert said in outcome.stderr and outcome.stderr.count("\n") <= 2
