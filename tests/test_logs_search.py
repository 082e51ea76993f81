"""Searching logs through the command: codes, records, rotation, times and levels."""

import bz2
import gzip
import lzma
import os
from datetime import UTC, datetime, timedelta

import pytest

from bm25cli import Index

UUID = "3f2a9c1e-77b0-4d2c-aa0e-9aa1ab07eb07"
# What is typed, a message that holds it, and a near miss.
CODES = [
    ("ORA-00942", "ORA-00942: no table", "ORA-00943 after 00942 rows"),
    ("0x80070005", "hr=0x80070005.", "hr=0x80070006"),
    ("E11000", "E11000 duplicate key", "E110001 e 1100"),
    ("errno=111", "connect (errno=111)", "errno=110 after 111 tries"),
    ("HTTP 503", "got HTTP 503", "got HTTP 200"),
    (UUID, f"id={UUID}", UUID.replace("77b0-4d2c", "4d2c-77b0")),
    ("10.0.0.7", "from /10.0.0.7:8080", "from 10.0.0.70 and 10.7.0.0"),
    ("2001:db8::ff00:42:8329", "to [2001:db8::ff00:42:8329]:443", "to 2001:db8::ff00:8329:42"),
    ("blk_-6952295868487656571", "got blk_-6952295868487656571 ok", "got blk_-6952295868487656572"),
    ("java.net.SocketTimeoutException", "java.net.SocketTimeoutException: x", "java.net.SocketException timeout"),
    ("SocketTimeoutException", "java.net.SocketTimeoutException: x", "timeout: java.net.SocketException"),
]  # fmt: skip
TRACES = {
    "java": "java.lang.Exception: x\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException: needle\n\t... 9 more",
    "python": "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nKeyError: 'needle'",
    "go": "panic: boom\n\ngoroutine 1 [running]:\nmain.needle(0xc000010000)\n\t/src/main.go:9 +0x1d",
}


def times(bm25, *arguments, **keywords):
    outcome = bm25("", "--json", "--sort", "time", *arguments, **keywords)
    assert outcome.status == 0, outcome.stderr
    return [hit["time"] for hit in outcome.hits]


@pytest.mark.parametrize(("code", "holds", "misses"), CODES, ids=[each[0] for each in CODES])
def test_codes_match_as_typed(tree, code, holds, misses):
    root = tree({"a.log": "".join(f"2026-03-01 10:00:00.503 ERROR {text}\n" for text in (misses, holds))})
    assert [hit.line for hit in Index(root).search(code, require_all=True)] == [2]


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_stack_trace_is_one_hit_shown_whole(bm25, trace):
    failure = f"2026-03-01 10:00:01 ERROR request failed\n{trace}"
    text = f"2026-03-01 10:00:00 INFO up\n{failure}\n2026-03-01 10:00:02 INFO next\n"
    assert [(hit["passage"], hit["level"]) for hit in bm25("needle", "--json", stdin=text).hits] == [(failure, "error")]
    screen = bm25("needle", "-p", stdin=text).screen
    assert all(line.strip() in screen for line in failure.split("\n"))


def test_rotated_and_compressed_logs_merge_by_time(bm25, tree):
    packers = {"": bytes, ".1": bytes, ".2.gz": gzip.compress, ".3.xz": lzma.compress, ".4.bz2": bz2.compress}
    for age, (ending, pack) in enumerate(packers.items()):
        day = f"2026-03-0{9 - age}"
        tree({"app.log" + ending: pack(f"{day} 10:00:00 INFO up\n{day} 11:00:00 ERROR E11000\n".encode())})
    places = [row.split(":")[:2] for row in bm25("E11000", "--sort", "time", "--until", "2026-03-08").lines]
    assert places == [["app.log" + ending, "2"] for ending in (".4.bz2", ".3.xz", ".2.gz", ".1")]


def test_files_of_different_zones_merge_by_the_instant(bm25, tree):
    tree(
        {
            "a.log": "2026-03-01T19:00:03+09:00 INFO x\n",
            "b.log": '1.2.3.4 - - [01/Mar/2026:05:00:01 -0500] "GET / HTTP/1.1" 200 5\n',
            "c.log": "2026-03-01 11:00:02 INFO x\n",
            "d.jsonl": '{"ts":1772359204.0,"level":"info","msg":"x"}\n',
        }
    )
    expected = [f"2026-03-01T11:00:0{second}+01:00" for second in (1, 2, 3, 4)]
    assert times(bm25, env={"TZ": "Europe/Berlin"}) == expected
    assert times(bm25, "--tz", "Europe/Berlin", env={"TZ": "Asia/Tokyo"}) == expected


@pytest.mark.parametrize("how", [{"env": {"TZ": "America/New_York"}}, {"flags": ["--tz", "America/New_York"]}])
def test_each_stamp_has_the_offset_of_its_own_date(bm25, how):
    stamps = ["2026-03-08 01:59:00", "2026-03-08 03:00:00", "2026-11-01 01:30:00", "2026-11-01 02:00:00"]
    text = "".join(f"{stamp} INFO x\n" for stamp in stamps)
    found = times(bm25, *how.get("flags", ()), stdin=text, env=how.get("env"))
    assert found == [f"{stamp.replace(' ', 'T')}-0{hours}:00" for stamp, hours in zip(stamps, "5445", strict=True)]


def test_syslog_takes_its_year_from_the_mtime_across_new_year(bm25, tree):
    path = tree({"syslog": "Dec 31 23:59:58 web cron[1]: a\nJan  1 00:00:01 web cron[1]: b\n"}) / "syslog"
    os.utime(path, (0, datetime(2024, 1, 5, tzinfo=UTC).timestamp()))
    assert times(bm25, "--tz", "UTC") == ["2023-12-31T23:59:58+00:00", "2024-01-01T00:00:01+00:00"]
    assert times(bm25, "--tz", "UTC", "--until", "2023-12-31") == ["2023-12-31T23:59:58+00:00"]
    assert "from 2023-12-31 23:59:58 to 2024-01-01 00:00:01" in bm25("", "--since", "2025-01-01").stderr


def test_day_and_month_are_decided_by_a_later_line_or_the_setting(bm25, tree):
    first = "01/02/2026 10:00:00 INFO x\n"
    tree({"a.log": first})
    for flag in ("--since=2026-01-15", "--histogram"):
        refused = bm25("x", flag)
        assert (refused.status, "date_order" in refused.stderr) == (2, True)
    assert bm25("x", "--since", "2026-01-15", "--date-order", "mdy").status == 1
    assert bm25("x", "--since", "2026-01-15", env={"BM25_DATE_ORDER": "dmy"}).status == 0
    tree({"a.log": first + "13/02/2026 10:00:00 INFO x\n"})
    assert [time[:10] for time in times(bm25)] == ["2026-02-01", "2026-02-13"]
    assert "from 2026-02-01 10:00:00 to 2026-02-13" in bm25("", "--since", "2026-03-01").stderr


def test_relative_times(bm25):
    now = datetime.now(UTC)
    text = "".join(f"{now - timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ} INFO x\n" for hours in (60, 3, 1))
    assert [len(bm25("x", "--since", since, stdin=text).lines) for since in ("2h", "yesterday", "1w")] == [1, 2, 3]


def test_records_that_a_filter_cannot_judge_are_counted(bm25, tree):
    tree({"syslog": "Mar  1 10:00:00 web sshd[7]: error: timeout\n" * 2})
    assert bm25("timeout", "--level", "error").status == 2
    tree({"app.log": "2026-03-01 10:00:00 WARN timeout\n2026-03-01 10:00:01 FATAL timeout\n"})
    for view in ((), ("--group",), ("--histogram",)):
        outcome = bm25("timeout", "--level", "error", *view)
        assert (outcome.status, len(outcome.lines)) == (0, 1)
        assert outcome.stderr == "bm25: syslog: --level left out 2 of 2 records that have no level\n"


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u2009"])
def test_exact_search_finds_the_pieces_of_a_stamp_with_an_unusual_space(bm25, tree, space):
    tree({"a.log": f"Mar 14, 2026, 3:09:26{space}PM{space}INFO started\n"})
    for text in ("PM", f"26{space}PM", f"PM{space}INFO", "INFO"):
        assert bm25("-F", text, "-c").lines == ["a.log:1"]
