"""What is a log, and where its records start."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bm25cli.analysis import log_formats
from bm25cli.analysis.logs import detect_log, record_cutter
from bm25cli.kernels.cuts import MAX_PASSAGE_BYTES, Cuts

LINE = b"2026-03-14 15:09:26 ERROR it broke\n"
JAVA = b"java.io.IOException: closed\n\tat a.B.c(B.java:1)\nCaused by: a.BException\n\t... 3 more\n"
PYTHON = b'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\nValueError: 2020-01-01 00:00:00\n'
GO = b"\ngoroutine 1 [running]:\nmain.(*T).run(0x0)\n\t/src/main.go:9 +0x1d\ncreated by main.main\nexit status 2\n"
PROSE = b"This is a sentence of the kind that any manual might hold.\n"


def cut(text, log_format=None):
    cuts = Cuts()
    record_cutter(log_format or detect_log(b"app.log", text[:16384])).cut(text, cuts)
    assert cuts.line_ends == text.count(b"\n")
    passages = [tuple(cuts.passages[at : at + 4]) for at in range(0, 4 * cuts.count, 4)]
    return passages, [tuple(cuts.spans[at : at + 2]) for at in range(0, 3 * cuts.span_count, 3)]


def records(text):
    starts = [passage[0] for passage in cut(text)[0]]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


@pytest.mark.parametrize(
    ("name", "head"),
    [
        (b"", LINE.rstrip()),
        (b"output.txt", LINE * 3),
        (b"app.log.3", b""),
        (b"build.log", b"compiling\nlinking\n"),
        (b"out", b"\xef\xbb\xbf" + LINE),
        (b"out", b"\0" * 9000 + LINE),
        (b"out", LINE + JAVA * 150),
        (b"out", JAVA * 100 + LINE),
        (b"out", b"  /\\\\ / ___\n=========|_|====\n:: Spring Boot ::\n" * 9 + LINE),
        (b"", b"INFO:root:started\nERROR:root:stopped\n"),
        (b"events.jsonl", b'{"ts":1773500966,"event":"click"}\n'),
        (b"postgresql.csv", b'2026-03-14 15:09:26.535 UTC,"app",77,ERROR,42P01,"no table"\n'),
    ],
)
def test_logs_are_recognised(name, head):
    assert detect_log(name, head) is not None


@pytest.mark.parametrize(
    ("name", "head"),
    [
        (b"", b""),
        (b"test_log.py", LINE * 3),
        (b"notes.md", LINE * 3),
        (b"README", PROSE * 10 + LINE * 3),
        (b"notes.txt", b"We meet at 2026-03-14 15:09:26 sharp.\n"),
        (b"notes.txt", b"Warning: mind the step.\nNote: it is wet.\n"),
        (b"script", b"# Generated 2026-03-14 15:09:26\nrun() {\n  go\n}\n"),
        (b"", b"2026-03-14 Fixed the error\n2026-03-01 Added a flag\n2026-02-01 First release\n"),
        (b"ChangeLog", LINE * 3),
        (b"", b"Sat Mar 14 15:09:26 2026  A. Hacker  <a@example.com>\n\n\t* main.c: Fix.\n"),
        (b"", b"commit 12\nAuthor: A <a@example.com>\nDate:   Sat Mar 14 15:09:26 2026 +0000\n\n    Fix\n\n" * 5),
        (b"reviews.csv", b"time,text\n" + b"2026-03-14 15:09:26,a fine book about error and trial\n" * 9),
        (b"corpus.jsonl", b'{"_id": "1234567", "text": "at 2026-03-14 15:09:26 it rained"}\n' * 9),
        (b"", b"1773500966\n1773500967\n1773500968\n"),
    ],
)
def test_other_text_is_not(name, head):
    assert detect_log(name, head) is None


def test_files_of_one_format_share_its_name():
    assert detect_log(b"a.log", LINE) == detect_log(b"", LINE + JAVA + LINE)


@pytest.mark.parametrize("line", [LINE, b"ERROR it broke\n", b"ERROR 2026-03-14 15:09:26 it broke\n"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_traces_stay_with_their_record(line, line_end):
    expected = [(line + trace).replace(b"\n", line_end) for trace in (JAVA, b"", PYTHON, GO, b"")]
    assert records(b"".join(expected)) == expected


def test_a_date_in_a_continuation_line_starts_no_record():
    expected = [LINE + b"Expires: 2027-01-01 00:00:00\n", LINE + b"2027-01-01 is the day\n"]
    assert records(b"".join(expected)) == expected


def test_a_stamp_behind_a_level_is_found_among_many_other_lines():
    expected = [b"DEBUG 2026-03-14 15:09:26 query\n" + b"SELECT 1\n" * 8] * 2
    assert records(b"".join(expected)) == expected


def test_formats_may_mix_after_the_head():
    others = [b"Mar 14 15:09:26 web cron: ran\n", b'{"time":1773500966}\n', b"\0\0I0314 15:09:26.1 7 a.go:1] x\nmore\n"]
    assert records(LINE * 600 + b"".join(others))[600:] == others


def test_a_long_record_goes_on_with_the_same_time_and_level():
    passages, _ = cut(LINE + b"\tat a.B.c(B.java:1)\n" * 2500)
    assert [passage[1] for passage in passages] == [0, 1000, 2000]
    assert len({passage[2:] for passage in passages}) == 1


def test_no_record_is_larger_than_a_passage():
    text = LINE + (b" word" * 60_000 + b"\n") * 4 + LINE[:-1] + b" word" * 250_000 + b"\n more\n"
    assert max(map(len, records(text))) <= MAX_PASSAGE_BYTES
    assert len({passage[2:] for passage in cut(text)[0]}) == 1


PIECES = [
    *(LINE + JAVA + PYTHON + GO).splitlines(keepends=True),
    *"""2026-03-14 15:09:26 T Z +08:00 UTC PM 下午 Mar 14 Sat 01/02/2026 1773500966 1.7e+09 . , : [ ] { } ( " = \\ < >
    INFO error level time {"time": "level": "log":" {" I0314 <13> 2026年3月1日 - /""".encode().split(),
    *(b" ", b" ", b"\t", b"\n", b"\n", b"\r\n", b"\0", b"\x1b[31m", b"\x1b", b"\xef\xbb\xbf", b"\xef"),
]
EVERY_PATTERN = [
    *log_formats.HEADERS,
    *(place + pattern for place in ("", "%k", "%*") for pattern in (*log_formats.STAMPS, *log_formats.WEAK)),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts, st.sampled_from(["stamps", "lines"]))
def test_cutting_at_a_record_start_changes_nothing(text, mode):
    log_format = "\n".join([mode, *EVERY_PATTERN])
    passages, spans = cut(text, log_format)
    assert all(0 <= stamp < 1 << 55 for _, _, stamp, _ in passages)
    assert all(start < end <= len(text) and b"\n" not in text[start:end] for start, end in spans)
    starts, at = [0] if text else [], 0
    for number, line in enumerate(text.split(b"\n")):
        if at and record_cutter(log_format).starts_record(line):
            starts.append(at)
            (left, left_spans), (right, right_spans) = cut(text[:at], log_format), cut(text[at:], log_format)
            assert passages == left + [(start + at, row + number, *rest) for start, row, *rest in right]
            assert spans == left_spans + [(start + at, end + at) for start, end in right_spans]
        at += len(line) + 1
    assert [passage[0] for passage in passages] == starts


@settings(max_examples=100, derandomize=True, deadline=None)
@given(texts)
def test_a_file_named_as_a_log_always_has_a_format(text):
    assert bool(cut(text)[0]) == bool(text)
