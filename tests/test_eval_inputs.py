"""Queries, judgments and runs, as people and programs save them."""

import gzip
import struct

import pytest

from bm25cli.errors import Bm25Error
from bm25cli.evaluation.inputs import read_judgments, read_queries
from bm25cli.evaluation.runs import read_run, write_run

QUERIES = {"1": "retry backoff", "2": "café menu, prices"}
JUDGMENTS = {"1": {"retry.txt": 2}, "2": {"my café  notes.txt": 1}}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "text",
    [
        "1\tretry backoff\n\n2\tcafé menu, prices",
        'My queries\t\nQuery ID\tText\n1\tretry backoff\n2\t"café menu, prices"\n\t\n',
        'query,notes,qid\nretry backoff,,1\n"café menu, prices",new,2\n',
        "1;retry backoff\n2;café menu, prices\n",
        "# mine\n1 retry backoff\n2  café menu, prices\n",
        '# mine\n{"_id": 1, "text": "retry backoff"}\n{"qid": "2", "query": "café menu, prices"}\n',
        "<top>\n<num> Number: 1\n<title> retry\nbackoff\n<desc> more\n</top>\n"
        "<top><num>2</num><title>café menu, prices</title></top>\n",
        '<topics><topic number="1"><query>retry backoff</query></topic>\n'
        '<topic number="2"><query>caf&#233; menu, prices</query></topic></topics>\n',
    ],
)
def test_queries(saved, text, saving):
    assert read_queries(saved(SAVINGS[saving](text))) == QUERIES


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "text",
    [
        "1 0 retry.txt 2\n2 Q0 my café  notes.txt 1\n",
        "1 retry.txt 2\n2 my café  notes.txt 1\n",
        "1\t0\tretry.txt\t2.0\n2\t0\tmy café  notes.txt\t1\n",
        "query-id\tcorpus-id\tscore\n1\tretry.txt\t2\n2\tmy café  notes.txt\t1\n",
        "grade,path,qid\n2,retry.txt,1\n1,my café  notes.txt,2\n",
        "Frage;Datei;Note\n1;retry.txt;2\n2;my café  notes.txt;1\n",
    ],
)
def test_judgments(saved, text, saving):
    assert read_judgments(saved(SAVINGS[saving](text))) == JUDGMENTS


def test_a_phrase_keeps_its_quotes(saved):
    queries = read_queries(saved('1\t"not found"\n2\t"""not found"" page"\n3\t27" screen\n'))
    assert queries == {"1": '"not found"', "2": '"not found" page', "3": '27" screen'}


def test_gzip(saved):
    packed = gzip.compress(b"1\tretry\n")
    assert read_queries(saved(packed, "q.gz")) == {"1": "retry"}
    with pytest.raises(Bm25Error, match="not a whole gzip file"):
        read_queries(saved(packed[:-6], "q.gz"))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_queries, "", "has no queries"),
        (read_queries, "1\ta\n1\tb\n", ":2: an earlier query"),
        (read_queries, "1\ta\n2\n", ":2: expected a query's id"),
        (read_queries, '1\t"a\nb c"\n', ":1: a quote opens"),
        (read_queries, '{"_id": "1"}\n', ":1: a query needs"),
        (read_queries, "<top>\n<num>1<title>a\n<top>\n<num>2\n", ":3: a topic needs"),
        (read_judgments, "1 0 a.txt\n", ":1: the last column must be a grade"),
        (read_judgments, "1 0 a.txt 0.5\n", ":1: the last column must be a grade"),
        (read_judgments, "1 0 a.txt 1\n1 0 a.txt 2\n", ":2: an earlier line"),
        (read_run, "1 Q0 a 1 nan x\n", ":1: expected a TREC run"),
        (read_run, "1 0 a 1\n", ":1: expected a TREC run"),
    ],
)
def test_faults_name_their_line(saved, read, text, message):
    with pytest.raises(Bm25Error, match=message):
        read(saved(text))


def test_a_run_keeps_its_names_and_the_order_of_ties(tmp_path):
    ranking = [("a b%.txt", 2.0), ("z\n\udcff", 2.0), ("m", 2.0 - 1e-12), ("x", 0.0), ("y", 0.0)]
    write_run(tmp_path / "run", {"q 1": ranking})
    [(query, read)] = read_run(str(tmp_path / "run")).items()
    assert (query, [name for name, _ in read]) == ("q 1", [name for name, _ in ranking])
    assert [score for _, score in read] == pytest.approx([score for _, score in ranking], abs=1e-5)
    assert len({struct.pack("f", score) for _, score in read}) == len(ranking)


def test_a_run_is_read_by_score_then_rank(saved):
    run = read_run(saved("1 Q0 b 3 1 x\n1 Q0 c 2 1 x\n1 Q0 a 9 5 x\n1 Q0 a 10 0 x\n"))
    assert run == {"1": [("a", 5.0), ("c", 1.0), ("b", 1.0)]}
