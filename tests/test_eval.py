"""`bm25 eval`, through the real command."""

import gzip
import json
import math
import os
import shutil
from pathlib import Path

import pytest

pytrec_eval = pytest.importorskip("pytrec_eval", reason="needs the eval extra")

OWN = ("eval", "docs", "--queries", "q.tsv", "--qrels", "qrels")
DOCS = {"docs/a.txt": "apple pie\n", "docs/b.txt": "apple pie\n", "docs/sub/my café.txt": "pear tart\n"}


def lines_of(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def beir(tree, text="pear"):
    corpus = lines_of(
        {"_id": "../../apple", "title": "", "text": "stone\0"},
        {"_id": "q1", "title": "Apple", "text": "apple"},
        {"_id": "A b", "title": "Fruit", "text": f"apple and {text}"},
    )
    return tree(
        {
            "set/corpus.jsonl.gz": gzip.compress(corpus.encode()),
            "set/queries.jsonl": lines_of({"_id": "q1", "text": "apple txt"}, {"_id": "q2", "text": "plum"}),
            "set/qrels/test.tsv": "query-id\tcorpus-id\tscore\nq1\tA b\t1\n",
            "set/qrels/dev.tsv": "q2\tA b\t1\n",
        }
    )


def test_measures_keep_our_order_of_ties_and_count_a_query_without_hits(bm25, tree):
    root = tree({**DOCS, "q.tsv": "1\tapple\n2\tzebra\n", "qrels": "1 0 b.txt 1\n2 0 a.txt 1\n"})
    [found] = bm25(*OWN, "--json", "--per-query", "--run", "run").hits
    expected = {"nDCG@10": 0.5 / math.log2(3), "MAP": 0.25, "MRR": 0.25, "Recall@100": 0.5}
    assert found["metrics"] == pytest.approx(expected)
    assert found["without_hits"] == ["2"]
    assert [query["metrics"]["MRR"] for query in found["per_query"]] == [0.5, 0]
    run = pytrec_eval.parse_run((root / "run").read_text().splitlines())
    assert pytrec_eval.RelevanceEvaluator({"1": {"b.txt": 1}}, {"map"}).evaluate(run) == {"1": {"map": 0.5}}
    assert bm25(*OWN, "--json", "--from-run", "run").hits[0]["metrics"] == found["metrics"]


def test_paths_and_ids_in_other_spellings(bm25, tree):
    names = ["sub/my café.txt", "./sub/my%20caf%C3%A9.txt", "sub\\my cafe\u0301.txt", "docs/sub/my café.txt:1"]
    names.append(str(tree() / "docs/sub/my café.txt"))
    queries = "".join(f"00{at}\tpear\n" for at in range(len(names)))
    tree({**DOCS, "q.tsv": queries, "qrels": "".join(f"{at} 0 {name} 1\n" for at, name in enumerate(names))})
    outcome = bm25(*OWN, "--metric", "p@1")
    assert (outcome.lines, outcome.stderr) == (["5 queries judged in qrels", "", "P@1  1.0000"], "")


def test_what_does_not_match_is_named(bm25, tree):
    qrels = "1 0 a.txt 1\n1 0 gone.txt 1\n1 0 .hidden 1\n9 0 a.txt 1\n"
    tree({**DOCS, "docs/.hidden": "apple", "q.tsv": "1\tapple\n2\tpear\n", "qrels": qrels})
    outcome = bm25(*OWN, "--json")
    assert outcome.hits[0]["metrics"]["Recall@100"] == pytest.approx(1 / 3)
    assert [line.rpartition(": ")[2] for line in outcome.stderr.splitlines()] == [
        "'9'",
        "'2'",
        "'.hidden'",
        "'gone.txt'",
    ]


@pytest.mark.parametrize(
    ("qrels", "flags", "message"),
    [
        ("q1 0 a.txt 1", (), "The judgments have 'q1'; the queries have '1'"),
        ("1 0 a 1", (), "The judgments have 'a'; the folder has 'a.txt'"),
        ("1 0 a.txt 1", ("--run", "qrels"), "would overwrite qrels"),
        ("1 0 a.txt 1", ("--against", "plain"), "--against takes ranking flags"),
    ],
)
def test_errors(bm25, tree, qrels, flags, message):
    tree({**DOCS, "q.tsv": "1\tapple\n", "qrels": qrels})
    outcome = bm25(*OWN, *flags)
    assert outcome.status == 2
    assert message in outcome.stderr


def test_two_settings_are_compared(bm25, tree):
    files = {"docs/apple.txt": "an apple among other things\n", "docs/b.txt": "apple\n", "docs/c.txt": "pear\n"}
    tree(
        {**files, "q.tsv": "1\tapple\n2\tapples\n3\tpear\n", "qrels": "1 0 apple.txt 1\n2 0 apple.txt 1\n3 0 c.txt 1\n"}
    )
    [found] = bm25(*OWN, "--weight", "name=50", "--against", "--ranking plain", "--json").hits
    mrr = found["comparison"]["MRR"]
    assert (mrr["wins"], mrr["losses"], mrr["ties"], mrr["significant"]) == (2, 0, 1, False)
    assert mrr["difference"] == pytest.approx(1 / 3)
    assert mrr["p"] == pytest.approx(1 - 2 / math.sqrt(6))  # t = 2, with 2 degrees of freedom


def test_a_beir_folder_is_left_alone_and_its_ids_score_nothing(bm25, tree):
    root = beir(tree)
    before = sorted((root / "set").rglob("*"))
    assert bm25("eval", "set", "--json", "--run", "run").hits[0]["metrics"]["MRR"] == 0.5
    assert [line.split()[2] for line in (root / "run").read_text().splitlines()] == ["q1", "A%20b"]
    assert sorted((root / "set").rglob("*")) == before
    assert bm25("eval", "set", "--json", "--skip-own-id").hits[0]["metrics"]["MRR"] == 1
    assert "one of: dev, test" in bm25("eval", "set", "--split", "train").stderr


def test_cached_documents_are_kept_follow_the_corpus_and_are_forgotten(bm25, tree):
    root, cache = beir(tree), Path(os.environ["BM25_CACHE_DIR"])

    def mrr():
        return bm25("eval", "set", "--split", "dev", "--json").hits[0]["metrics"]["MRR"]

    def stamps():
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.txt")}

    assert mrr() == 0
    written = stamps()
    assert (len(written), mrr(), stamps()) == (3, 0, written)
    assert bm25("forget", "set").status == 0
    assert list(cache.iterdir()) == []
    assert mrr() == 0
    beir(tree, "plum")
    assert mrr() == 1
    shutil.rmtree(root / "set")
    assert "Deleted the cached documents" in bm25("forget", "--missing").stdout
    assert list(cache.iterdir()) == []
