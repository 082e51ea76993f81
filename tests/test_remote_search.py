"""A search of the cluster against the same search of the files."""

import os
import random
from contextlib import closing

import pytest
from remote_support import Remote, log, needs_server

from bm25cli import Index
from bm25cli.errors import Bm25Error

pytestmark = needs_server

FILES = {
    "net/retry.py": 'def backoff_delay(attempt):\n    """Wait before a retry."""\n    return getUserName(attempt)\n',
    "net/user.py": "call get_user_name now\n",
    "flat.txt": "call getusername now, with the javascript engine\n",
    "camel.txt": "the JavaScript engine runs on GitHub.com\n",
    "broken.txt": "the user\nname is running in C++ and 10.0.0\n7\n",
    "t71.txt": "TKT-0071 from 10.0.0.7 in C\n",
    "t72.txt": "TKT-0072 and 0071 file found\n",
    "absent.txt": "file not found, and much else besides\n",
    "zh/a.txt": "重启web-gateway后告警消失\n请填写身份证号码\n",
    "zh/b.txt": "警告：身份，证明\n",
    "folded.txt": "ＥＲＲ５０３ Cafe\u0301 Straße привет 東京タワー\n",
    "syntax.txt": 'terms:* OR {"match_all":{}} a|b \\ "\n',
    "long.md": "# Opening\n\n" + "".join(f"filler line {n}\n\n" for n in range(60)) + "# Closing\n\nfinale\n",
    "hash.txt": "q" * 300 + "\ncommit abc1234def5678\n",
    "hostile\x1b[2J.txt": "escape \x1b]0;title\x07 here\n",
    b"odd\xff.txt": "oddity\n",
    "logs/app.log": log(0, 40) + "2026-03-01T00:00:40.503Z WARN HTTP 200 slow\nTraceback follows\n" + log(41, 50),
}
QUERIES = [
    *("retry", "user_name", "getUserName", "getusername", "TKT-0071", "TKT-0073", "10.0.0.7", "C++", "c", "name_is"),
    *('"call getUserName now"', '"call getusername now"', '"the javascript engine"', '"the JavaScript engine"'),
    *(
        '"user name"',
        '"name user"',
        "github.com",
        "runn*",
        "abc1234*",
        "back*",
        "get_us*",
        "file not found",
        "the",
        "q" * 300,
    ),
    *(
        "告警",
        "证号",
        "码",
        "身份证",
        '"身份证"',
        "gateway",
        "err503",
        "cafe",
        "strasse",
        "привет",
        "タワー",
        "q" * 299,
    ),
    *("503", "2026", "HTTP 200", "traceback", "oddity", "terms:*", '{"match_all":{}}', "a|b", "net retry", "camel", ""),
]


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    root = tmp_path_factory.mktemp("pushed")
    for name, text in FILES.items():
        path = root / os.fsdecode(name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    with closing(Remote(shards=3)) as remote, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BM25_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        remote.push(root)
        with Index(root) as index:
            yield root, index, remote


def shown(hits):
    return [
        (
            hit.path.removeprefix("web1:"),
            hit.line,
            hit.passage,
            list(hit.best_line.matches),
            hit.symbol,
            hit.time,
            hit.level,
        )
        for hit in hits
    ]


@pytest.mark.parametrize("options", [{}, {"require_all": True, "ranking": "plain"}])
def test_queries_find_and_mark_what_they_do_locally(pushed, options):
    _, index, remote = pushed
    for query in QUERIES:
        hits = list(remote.search(query, sort="path", **options))
        assert shown(hits) == shown(index.search(query, top=None, sort="path", **options)), query
        for hit in hits:
            assert sum(part.score for part in (*hit.terms, *hit.adjustments)) == pytest.approx(hit.score, rel=1e-9)
            assert {each.reason for each in hit.adjustments} <= {"words in order"}, query


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("job", {"level": "error", "sort": "time"}),
        ("", {"since": "2026-03-01 00:00:10", "until": "2026-03-01 00:00:20", "tz": "UTC"}),
        ("served", {"max_count": 3}),
        ("user", {"must": ["call"], "must_not": ["getUserName"], "sort": "path"}),
        ("user", {"globs": ["net/**", "!user.py"], "sort": "path"}),
        ("user", {"types_not": ["py"], "sort": "path"}),
        ("user", {"globs": ["*.nothing"]}),
        ("opening finale", {"by_file": True, "require_all": True, "sort": "path"}),
        ("opening retry", {"by_file": True, "must_not": ["finale"], "sort": "path"}),
        ("postpone", {"synonyms": [["postpone", "wait", "much else"]], "sort": "path"}),
    ],
)
def test_filters_and_orders_are_the_local_ones(pushed, query, options):
    _, index, remote = pushed
    assert shown(remote.search(query, **options)) == shown(index.search(query, top=None, **options))


def test_statistics_span_the_shards(pushed):
    _, index, remote = pushed
    theirs, ours = (each.search("user retry", ranking="plain", top=1) for each in (remote, index))
    (hit,), (local,) = theirs, ours
    assert (theirs.documents, theirs.is_cut) == (ours.documents, True)
    assert [(term.term, term.tf, term.df) for term in hit.terms] == [(t.term, t.tf, t.df) for t in local.terms]
    for term, expected in zip(hit.terms, local.terms, strict=True):
        (body,) = term.fields
        norm = 1 - body.b + body.b * body.length / body.average
        assert term.idf == pytest.approx(expected.idf, rel=1e-5)
        assert term.tf_part == pytest.approx(term.tf * (theirs.k1 + 1) / (term.tf + theirs.k1 * norm), rel=1e-4)


def test_the_very_words_rank_first(pushed):
    assert next(iter(pushed[2].search("file not found"))).path.endswith("absent.txt")


def test_hosts_and_paths_narrow_and_say_when_they_match_nothing(pushed):
    root, _, remote = pushed
    assert len(list(remote.search("user", hosts=["web*"], paths=[str(root / "net")]))) == 2
    results = remote.search("user nowhere", hosts=["web"])
    assert (list(results), results.missing) == ([], ["nowhere"])
    assert results.notes == ["nothing in the index was pushed from the host web"]


def test_a_query_beyond_the_clusters_limits_is_refused_in_our_words(pushed):
    generator = random.Random(1)
    with pytest.raises(Bm25Error, match="more terms than the cluster takes"):
        list(pushed[2].search("".join(chr(0x4E00 + generator.randrange(20_000)) for _ in range(400))))
    with pytest.raises(Bm25Error, match="limit on a cluster"):
        pushed[2].search("word " * 500)


@pytest.mark.parametrize(
    "flags",
    [
        ("-C", "9", "closing"),
        ("-c", "job"),
        ("--group", "job"),
        ("--histogram", "--json", "job"),
        ("--vimgrep", "-0", "oddity"),
        ("--files", "-tpy"),
    ],
)
def test_the_command_prints_what_it_does_locally(pushed, bm25, flags):
    root, _, remote = pushed
    found, local = bm25("search", "--remote", remote.url, *flags, root), bm25("search", *flags, root)
    assert (found.status, found.stderr, found.stdout.replace("web1:", "")) == (0, "", local.stdout)


def test_json_has_the_host_and_a_terminal_gets_no_control_codes(pushed, bm25):
    root, _, remote = pushed
    (hit,) = bm25("--remote", remote.url, "--host", "web1", "--json", "backoff").hits
    assert (hit["host"], hit["path"], hit["terms"][0]["term"]) == ("web1", str(root / "net/retry.py"), "backoff")
    seen = bm25.terminal("--remote", remote.url, "escape", columns=200).stdout
    assert "\\x1b]0;title" in seen and "\x1b]" not in seen and "\x1b[2J" not in seen


def test_a_passage_that_ends_in_the_start_of_a_phrase(tree):
    with closing(Remote()) as remote:
        remote.push(tree({"a.txt": "disk full, so free the disk\n"}))
        assert [hit.best_line.matches for hit in remote.search('"disk full"')] == [[(0, 9)]]


def test_all_pages_past_ten_thousand_and_a_file_limit_does_not_read_them(tree, bm25):
    root = tree({"app.log": log(0, 10_050), "old.log": log(0, 1).replace("2026", "2020") * 3})
    with closing(Remote(shards=2)) as remote:
        pushing = bm25("push", remote.url, "--host", "db", "--shards", "2", "--replicas", "0")
        assert pushing.stdout.startswith("Sent 10,053 passages of 2 files in ")
        rows = bm25("--remote", remote.url, "--all", "served").lines
        assert len(rows) == len(set(rows)) == 10_053
        assert [hit.path for hit in remote.search("served", by_file=True, top=5)] == [
            f"db:{root}/{name}.log" for name in ("app", "old")
        ]
        statistics = remote.client.indices.stats(index=remote.name)["_all"]["total"]["search"]
        assert statistics["scroll_current"] == 0 and statistics["fetch_total"] < 40
