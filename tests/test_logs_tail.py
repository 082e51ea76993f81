"""--tail: through the API where the order of events must be exact, and through the command for the process."""

import gzip
import json
import os
import select
import shutil
import signal
import subprocess
import tracemalloc
from datetime import datetime

import pytest

from bm25cli import Index, IndexOptions, SearchOptions
from bm25cli.search.tail.assembly import Assembler
from bm25cli.search.tail.files import Files

TIMEOUT = 60


def record(text, second=0, level="ERROR"):
    return f"2026-03-01 10:00:{second:02},503 {level} {text}\n"


def append(path, text):
    with open(path, "ab") as file:
        file.write(text.encode() if isinstance(text, str) else text)


class Follower:
    """`poll()` gives the file name, line number and message of each record written since the last call."""

    def __init__(self, *paths, **options):
        self.problems = []
        self.files = Files(
            [str(path) for path in paths], IndexOptions(), SearchOptions(**options), self.problems.append
        )

    def poll(self):
        found = []
        for assembler, data, is_last in self.files.poll():
            for each in (*assembler.feed(data, bool, is_last), *assembler.release()):
                found.append((os.path.basename(assembler.label), each.line, each.data.decode().split()[-1]))
        return found


@pytest.fixture
def log(tree):
    return tree({"app.log": record("old") + record("older", 1)}) / "app.log"


@pytest.fixture
def follow():
    followers = []
    yield lambda *paths, **options: followers.append(Follower(*paths, **options)) or followers[-1]
    for follower in followers:
        follower.files.close()
        assert not follower.problems


@pytest.fixture(params=["folder", "file"])
def follower(request, log, follow):
    return follow(log.parent if request.param == "folder" else log)


def test_only_new_records_come_with_their_line_numbers(follower, log):
    assert follower.poll() == []
    append(log, record("new", 2))
    assert follower.poll() == [("app.log", 3, "new")]
    assert follower.poll() == []


def test_a_renamed_log_is_read_to_its_end_and_not_again(follower, log):
    with open(log, "a") as writer:
        log.rename(log.with_name("app.log.1"))
        assert follower.poll() == []
        writer.write(record("late", 2))
    append(log, record("old"))
    assert [each[1:] for each in follower.poll()] == [(3, "late"), (1, "old")]
    log.with_name("app.log.2.gz").write_bytes(gzip.compress(log.with_name("app.log.1").read_bytes()))
    log.with_name("app.log.1").unlink()
    assert follower.poll() == []


@pytest.mark.parametrize("looks_between", [False, True])
def test_copy_and_truncate_loses_and_repeats_nothing(follower, log, looks_between):
    append(log, record("unread", 2))
    shutil.copy(log, log.with_name("app.log.1"))
    found = follower.poll() if looks_between else []
    log.write_text("".join(record(f"fresh{at}", 10 + at) for at in range(5)))  # past its old size
    found += follower.poll() + follower.poll()
    assert [each[1:] for each in found] == [(3, "unread"), *((at + 1, f"fresh{at}") for at in range(5))]


def test_a_copy_in_progress_is_not_replayed(follow, log):
    follower = follow(log.parent)
    copy, text = log.with_name("app.log-20260301"), log.read_bytes()
    for piece in (b"", text[:10], text[10:]):
        append(copy, piece)
        assert follower.poll() == []
    log.write_text("")
    assert follower.poll() + follower.poll() == []


def test_a_log_that_grows_between_its_copying_and_its_truncation(follow, log):
    follower = follow(log.parent)
    copied = log.read_bytes()
    append(log, record("between", 2))
    assert follower.poll() == [("app.log", 3, "between")]
    append(log.with_name("app.log.1"), copied)
    log.write_text("")
    assert follower.poll() + follower.poll() == []


def test_the_hole_left_by_a_writer_that_does_not_append(follower, log):
    size = log.stat().st_size
    log.write_bytes(bytes(size) + record("after", 5).encode())
    assert follower.poll() == [("app.log", 1, "after")]


def test_new_files_are_read_from_their_start_if_the_rules_let_them(follow, tree, log):
    follower = follow(log.parent, globs=["!skip*"])
    tree({"pod/web.log": record("born"), ".hidden.log": record("no"), "skip.log": record("no"), "core": b"\0\1" * 99})
    assert follower.poll() == [("web.log", 1, "born")]


def test_a_half_written_line_is_one_record(follow, log):
    append(log, record("cut", 2)[:-3])
    follower = follow(log)
    append(log, "u")
    assert follower.poll() == []
    append(log, "t\n")
    assert follower.poll() == [("app.log", 3, "cut")]


def test_more_files_than_are_held_open(follow, tree):
    root = tree({f"{at}.log": record("old") for at in range(300)})
    follower = follow(root)
    for at in range(300):
        append(root / f"{at}.log", record("new", 1))
    assert sorted(follower.poll()) == sorted((f"{at}.log", 2, "new") for at in range(300))


@pytest.mark.parametrize("encoding", ["utf-16", "gbk", "utf-8-sig"])
def test_other_encodings(tree, encoding):
    old, new = record("old"), record("数据库连接失败，请检查网络配置后重试", 1)
    path = tree({"app.log": old.encode(encoding)}) / "app.log"
    tail = Index(path).tail("连接失败")
    append(path, (old + new).encode(encoding)[path.stat().st_size :])
    tail.stop()
    assert [(hit.line, hit.text) for hit in tail] == [(2, new.strip())]


def test_a_trace_in_pieces_is_one_hit_and_late_lines_continue_it(log):
    tail = Index(log).tail("SocketTimeoutException")
    tail.patience = 0
    append(log, record("request failed", 2) + "java.net.SocketTimeoutException: no answer\n")
    first = next(iter(tail))
    append(log, "\tat shop.Cart.pay(Cart.java:7)\n" + record("unrelated", 3))
    tail.stop()
    (rest,) = tail
    assert (first.start_line, first.line, first.end_line, first.level, first.continues) == (3, 4, 4, "error", False)
    assert (rest.passage, rest.rank, rest.continues) == ("\tat shop.Cart.pay(Cart.java:7)", first.rank, True)


def test_records_keep_their_order_across_a_rotation(log):
    tail = Index(log.parent).tail("new")
    append(log, record("new a", 2))
    log.rename(log.with_name("app.log.1"))
    append(log, record("new b", 3) + record("new c", 4))
    tail.stop()
    assert [hit.text[-1] for hit in tail] == ["a", "b", "c"]


def test_any_split_of_the_bytes_gives_the_same_records():
    text = (record("é one") + "Traceback (most recent call last):\n  x\nKeyError: 1\n" + record("two", 1)).encode()
    for size in (1, 7, 50, len(text)):
        assembler = Assembler("", b"-", IndexOptions())
        found = [each for at in range(0, len(text), size) for each in assembler.feed(text[at : at + size], bool)]
        found += assembler.feed(b"", bool, True)
        assert [(each.line, each.data.count(b"\n")) for each in found] == [(1, 4), (5, 1)]


def test_memory_is_bounded_without_line_ends_or_record_starts():
    for chunk in (b"word " * 13_000, b"\tat a.b(C.java:1)" + b" " * 6000 + b"\n"):
        assembler = Assembler("", b"-", IndexOptions(), record("start").encode() * 500)
        tracemalloc.start()
        count = sum(1 for _ in range(200) for _ in assembler.feed(chunk, bool))
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert count and held < 3 << 20


MIXED = "".join(
    record(text, second, level)
    for second, (level, text) in enumerate(
        [
            ("INFO", "HTTP 200 from 10.0.0.7"),
            ("ERROR", "HTTP 503 from 10.0.7.0"),
            ("WARN", "ORA-00942: table not found, retrying"),
            ("ERROR", "ORA-00943 found -> getUserName"),
            ("ERROR", "failed\njava.net.SocketTimeoutException: Café\n\tat a.b(C.java:1)"),
            ("INFO", "重启web-gateway后数据库告警消失"),
        ]
    )
)


WORDS = ("HTTP 503", "503", "10.0.0.7", "ORA-00942", "not found", '"not found"', "retries", "retr*", "user_name")


@pytest.mark.parametrize(
    ("query", "options"),
    [
        *((query, {}) for query in (*WORDS, "cafe failed", "告警", "告警数据库", "nothing")),
        ("200 503", {"require_all": False}),
        ("found", {"must_not": ["table"]}),
        ("HTTP", {"must": ["200"]}),
        ("HTTP", {"max_count": 1}),
        ("", {"level": "warn"}),
        ("", {"since": "2026-03-01 10:00:02", "until": "2026-03-01 10:00:04", "tz": "Asia/Tokyo"}),
    ],
)
def test_a_tail_finds_what_a_search_finds(tree, query, options):
    def facts(hits):
        return [(hit.line, hit.passage, hit.time, hit.level, list(hit.best_line.matches)) for hit in hits]

    options = SearchOptions(top=None, require_all=True).but(**options)
    with Index(tree()) as index:
        tail = index.tail(query, options)
        tree({"app.log": MIXED})
        tail.stop()
        assert facts(tail) == facts(index.search(query, options, sort="path"))


def test_exact_patterns_give_lines(bm25):
    assert bm25("--tail", "-E", r"ORA-\d+3\b", stdin=MIXED).lines == ["4:" + MIXED.split("\n")[3]]
    assert bm25("--tail", "-Fio", "socket", "--level", "error", stdin=MIXED).lines == ["6:Socket"]
    assert bm25("--tail", "-e", "->", stdin=MIXED).stdout.startswith("4:")
    assert bm25("--tail", "-Fv", "a", stdin="a\nb\nc").lines == ["2:b", "3:c"]


def test_the_score_adds_up(bm25):
    (hit,) = bm25("--tail", "--json", "--k1", "1.2", "disk full", stdin="disk full, disk gone\n").hits
    assert hit["score"] == pytest.approx(sum(term["score"] for term in hit["terms"])) == pytest.approx(2.375)


def test_what_a_filter_cannot_judge_is_said_once(bm25):
    outcome = bm25("--tail", "disk", "--level", "error", stdin="Mar  1 10:00:00 web kernel: disk gone\n" * 3)
    assert (outcome.status, outcome.stderr.count("no level")) == (1, 1)


def test_a_live_record_is_of_today_whichever_number_is_the_day(bm25):
    now = datetime.now()
    for stamp in (f"{now:%d/%m/%Y %H:%M:%S}", f"{now:%m/%d/%Y %H:%M:%S}"):
        assert bm25("--tail", "disk", "--since", "1h", stdin=f"{stamp} ERROR disk gone\n").status == 0


def next_line(stream):
    assert select.select([stream], [], [], TIMEOUT)[0]
    return stream.readline()


@pytest.mark.skipif(os.name != "posix", reason="needs signals and select on pipes")
@pytest.mark.parametrize("ending", ["interrupt", "closed pipe"])
def test_an_endless_pipe_is_answered_at_once_and_ends_cleanly(bm25, ending):
    with bm25.start("--tail", "--json", "disk", stdin=subprocess.PIPE, bufsize=0) as process:
        try:
            process.stdin.write((record("fine") + record("disk gone", 1)).encode())
            assert json.loads(next_line(process.stdout))["line"] == 2
            process.send_signal(signal.SIGINT) if ending == "interrupt" else process.stdout.close()
            assert process.wait(TIMEOUT) == (130 if ending == "interrupt" else 0)
            assert process.stderr.read() == b""
        finally:
            process.kill()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_command_follows_a_folder_and_leaves_no_index(bm25, log):
    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as screen, bm25.start("--tail", "-k1", "old", stderr=theirs) as process:
        try:
            assert b"Waiting" in next_line(screen)
            append(log, record("old again", 2))
            assert process.communicate(timeout=TIMEOUT)[0].decode() == "app.log:3:" + record("old again", 2)
        finally:
            process.kill()
            os.close(theirs)
    assert not os.path.exists(os.environ["BM25_CACHE_DIR"])


def test_flags_that_cannot_apply_are_refused(bm25):
    for flag in ("-c", "-l", "--group", "--sort=time", "-C1"):
        outcome = bm25("--tail", "x", flag, stdin="x\n")
        assert (outcome.status, "--tail" in outcome.stderr) == (2, True)


def test_a_byte_order_mark_is_no_part_of_the_first_record(tree):
    tail = Index(tree()).tail("^2026|Cart", syntax="regex")
    tree({"app.log": "\ufeff" + record("failed") + "\tat shop.Cart.pay(Cart.java:7)\n" + record("next", 1)})
    tail.stop()
    assert [hit.line for hit in tail] == [1, 2, 3]


@pytest.mark.parametrize("limit", ["top", "max_count"])
def test_a_limit_of_zero_gives_no_hit(log, limit):
    tail = Index(log.parent).tail("new", **{limit: 0})
    append(log, record("new", 2))
    tail.stop()
    assert list(tail) == []
