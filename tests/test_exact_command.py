"""Exact search through the real command, and against ripgrep."""

import gzip
import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bm25cli.api import Index

LOG = """\
2026-03-01 14:03:22 INFO disk checked
2026-03-01 14:03:23 ERROR disk failed
    at disk.read(Disk.java:7)
2026-03-02 09:00:00 WARN disk slow, retry
"""
needs_ripgrep = pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")


def ripgrep(folder, *arguments, stdin=None):
    command = ["rg", "--no-config", "-n", "--sort", "path", *arguments]
    streams = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
    return subprocess.run(command, cwd=folder, capture_output=True, check=False, **streams).stdout


@needs_ripgrep
def test_seeded_patterns_find_ripgreps_lines_in_real_source(tree, monkeypatch):
    sources = [*sorted(Path(json.__file__).parent.glob("*.py")), Path(__file__), Path(re.__file__)]
    files = {f"{at}.py": path.read_text() for at, path in enumerate(sources)}
    files |= {"app.log": LOG * 20, "words.txt": "Größe der Straße\nПривет, мир\n请填写身份证号码\n" * 30}
    monkeypatch.chdir(tree(files))
    lines = [[line for line in text.split("\n") if line.strip()] for text in files.values()]
    rng = random.Random(4)
    with Index() as index:
        for _ in range(300):
            a, b = (
                rng.choice(rng.choice(lines)).strip()[rng.randrange(6) :][: rng.randint(2, 14)] or "e" for _ in "ab"
            )
            shape = rng.choice(("", "", "{}|{}", r"\b{}", r"{}\w*\W", "{}.*({})?$", r"^\s*{}"))
            query = shape.format(*(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", each) for each in (a, b))) or a
            flag, options = rng.choice(
                (("-s", {}), ("-i", {"case": "ignore"}), ("-S", {"case": "smart"}), ("-w", {"whole_word": True}))
            )
            hits = index.search(query, syntax="regex" if shape else "fixed", top=None, refresh=False, **options)
            ours = b"".join(
                b"%b:%d:%b" % (p.encode(), n, raw) for p, n, raw in sorted((h.path, h.line, h.raw) for h in hits)
            )
            assert ours == ripgrep(".", flag, *([] if shape else ["-F"]), "-e", query), (flag, query)


@needs_ripgrep
@pytest.mark.parametrize("flags", ["", "-v", "-c", "-l", "-m2", "-o", "-C2", "-B50", "--vimgrep", "-N", "-v -c"])
def test_output_is_ripgreps(bm25, tree, flags):
    text = "".join(f"line {at} {'disk, disk' * (at % 37 == 0)}\n" for at in range(200)) + "last disk"
    root = tree({"a.txt": text, "b.log": LOG, "crlf.txt": "x\r\ndisk\r\n", "mark.txt": "\ufeffdisk\nno\ndisk\n"})
    ours = ["--sort", "path", "-E", *flags.split(), "disk.?"]
    assert bm25(*ours).raw == ripgrep(root, *flags.split(), "disk.?")
    assert bm25(*ours, stdin=text).raw == ripgrep(root, *flags.split(), "disk.?", stdin=text.encode())


def test_lines_come_best_first_and_unscored_ones_last(bm25, tree):
    tree({"a.txt": "kmalloc\n", "b.txt": "malloc and other words\n", "c.txt": "malloc malloc\n"})
    hits = bm25("-F", "malloc", "--json").hits
    assert [(hit["path"], bool(hit["score"])) for hit in hits] == [("c.txt", True), ("b.txt", True), ("a.txt", False)]
    assert bm25("-F", "malloc", "-l").lines == ["c.txt", "b.txt", "a.txt"]
    assert bm25("-F", "malloc", "-g", "a*").lines == ["a.txt:1:kmalloc"]
    assert bm25("-F", "malloc", stdin="kmalloc\nx\nmalloc\n").lines == ["3:malloc", "1:kmalloc"]
    assert bm25("-F", "malloc", "--json", stdin="x\nmalloc\n").hits[0]["score"] > 0


def test_filters(bm25, tree):
    tree({"app.log": LOG, "notes.txt": "disk retry\ndisk\n"})

    def places(*flags):
        return [f"{hit['path']}:{hit['line']}" for hit in bm25("-F", "disk", "--json", *flags).hits]

    assert places("--level", "error") == ["app.log:2", "app.log:3"]
    assert places("--since", "2026-03-02") == ["app.log:4"]
    assert sorted(places("--must", "retries")) == ["app.log:4", "notes.txt:1"]
    assert places("--not", "retry", "-g", "*.txt") == ["notes.txt:2"]
    assert bm25("-F", "disk", "-l", "--not", "slow").lines == ["notes.txt"]


def test_signs_dates_and_times_are_searched_as_text(bm25, tree):
    tree({"app.log": LOG, "a.c": "p->next\n" * 12})
    assert len(bm25("--", "->").lines) == 12
    assert [hit["line"] for hit in bm25("2026-03-01", "--json").hits] in ([1, 2], [2, 1])
    assert bm25("14:03:22").lines == ["app.log:1:2026-03-01 14:03:22 INFO disk checked"]


def test_compressed_and_recoded_text(bm25, tree):
    text = "first\n" * 100 + "请填写身份证号码，然后重新启动服务器。\n"
    forms = {"a.gz": gzip.compress(text.encode()), "b.txt": text.encode("utf-16"), "c.txt": text.encode("gbk")}
    tree(forms)
    line = "101:" + text.split("\n")[100]
    assert sorted(bm25("-F", "份证").lines) == [f"{name}:{line}" for name in forms]
    for data in forms.values():
        assert bm25("-F", "份证", "-B1", stdin=data).lines == ["100-first", line]


def test_changed_files_print_their_present_text(bm25, tree):
    tree({"a.txt": "old needle\n", "gone.txt": "needle\n", "app.log": LOG + "2026-03-03 09:00:00 INFO needle ha"})
    bm25("index")
    root = tree({"a.txt": "top\nnew needle\n", "app.log": LOG + "2026-03-03 09:00:00 INFO needle half\n"})
    (root / "gone.txt").unlink()
    expected = ["app.log:5:2026-03-03 09:00:00 INFO needle half", "a.txt:2:new needle"]
    assert bm25("-F", "needle", "--no-refresh").lines == expected


def test_quiet_does_not_wait_for_the_end_of_a_pipe(bm25):
    with bm25.start("-q", "-F", "ready", stdin=subprocess.PIPE) as process:
        process.stdin.write(b"starting\nready\n")
        process.stdin.flush()
        assert process.wait(60) == 0


def test_a_file_as_standard_input_is_searched_from_where_it_stands(bm25, tree):
    root = tree({"in.txt": "disk one\nno\nthe other disk\ndisk\n"})
    for flags, lines in ((["--sort", "path"], ["2:the other disk", "3:disk"]), ([], ["3:disk", "2:the other disk"])):
        with open(root / "in.txt", "rb", buffering=0) as file:
            file.seek(len("disk one\n"))
            assert bm25("-F", "disk", *flags, stdin=file).lines == lines
            assert file.read() == b""


def test_explain(bm25, tree):
    tree({"a.txt": "spin_lock\nother\n"})
    assert bm25("explain", "-F", "spin_lock", "a.txt:1", "--json").hits[0]["rank"] == 1
    assert "does not match" in bm25("explain", "-F", "spin_lock", "a.txt:2").stdout
    assert "which --not rules out" in bm25("explain", "-F", "spin", "--not", "lock", "a.txt:1").stdout


def test_offsets_far_into_a_pipe_do_not_count_a_byte_order_mark(bm25):
    text = "hay\n" * 300_000 + "needle\n"
    events = bm25("-F", "needle", "--sort=path", "--format=rg-json", stdin="\ufeff" + text).hits
    assert [event["data"]["absolute_offset"] for event in events if event["type"] == "match"] == [text.index("needle")]
