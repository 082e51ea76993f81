"""The command as a process: statuses, errors, standard input, signals and start-up."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bm25cli

# Beyond the package itself and what the interpreter loads anyway.
ALLOWED_IMPORTS = {"Stemmer", "__future__", "_json", "_struct", "array", "gc", "math", "mmap", "time", "zlib"}
ALLOWED_IMPORTS |= {"itertools", "_socket", "select"}
LIST_IMPORTS = """
import os, sys
before = set(sys.modules)
from bm25cli.cli.main import run
status = run(sys.argv[1:])
print(*set(sys.modules) - before, file=sys.stderr)
sys.exit(status)
"""


@pytest.mark.parametrize("arguments", [["retry backoff"], ["search", "--json", "--", "告警"], ["-l", "retry", "."]])
def test_a_piped_search_imports_almost_nothing(bm25, tree, arguments):
    root = tree({"a.txt": "retry with backoff 告警"})
    for _ in range(2):  # a file that was written just before it was read is read once more
        bm25("retry")
    # -S, because a development environment's .pth files import much that would hide an import of ours.
    paths = os.pathsep.join([str(Path(bm25cli.__file__).parent.parent), *sys.path])
    done = subprocess.run(
        [sys.executable, "-S", "-c", LIST_IMPORTS, *arguments],
        cwd=root,
        env={**os.environ, "PYTHONPATH": paths},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    imported = {name for name in done.stderr.split() if not name.startswith(("bm25cli", "_cython", "cython_"))}
    assert imported - ALLOWED_IMPORTS == set()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["retry", "nots.txt"], "nots.txt: no such file or folder. Did you mean notes.txt?"),
        (["retry", "backoff"], "quote them: bm25 'retry backoff'"),
        (["retry", "--jsno"], "--json"),
        (["retry", "--include=*.py"], "use -g GLOB"),
        (["-nP", "retry"], "use -E"),
        (["-1"], "put -- before it"),
        (["retry", "-k"], "-k"),
        (["search"], "needs a QUERY"),
        (["-E", "("], "("),
        (["retry", "-t", "nosuchtype"], "nosuchtype"),
        (["explain", "retry"], "FILE[:LINE] is missing"),
        (["status", "-i", "."], "bm25 search status -i ."),
        (["index", "-"], "standard input has no index"),
    ],
)
def test_an_error_is_a_line_or_two(bm25, tree, arguments, said):
    tree({"notes.txt": "retry"})
    done = bm25(*arguments)
    assert (done.status, done.stdout) == (2, "")
    assert said in done.stderr
    assert len(done.stderr.splitlines()) <= 2
    assert "internal" not in done.stderr


@pytest.mark.parametrize(
    "flags",
    ["-t pyton", "-T pyton", "-g [", "-E", "--since never", "--level loud", "--since 1h --until 2h --histogram"],
)
def test_a_typo_is_refused_before_anything_is_indexed(bm25, tree, flags):
    tree({"notes.txt": "retry"})
    assert bm25("retry(", *flags.split()).status == 2
    assert not list(Path(os.environ["BM25_CACHE_DIR"]).rglob("manifest"))


def test_any_text_is_a_query(bm25, tree):
    tree({"a.txt": "exit -1\nstatus\np->next\n"})
    assert bm25("search", "--", "->").lines == ["a.txt:3:p->next"]
    assert bm25("-e", "-1").lines == ["a.txt:1:exit -1"]
    assert bm25("search", "status").lines == ["a.txt:2:status"]
    assert (bm25("absent").status, bm25("absent").stderr) == (1, "")


@pytest.mark.parametrize(
    "arguments",
    [
        *(["经济 café"], ["tea", "--must", "经济"], ["tea", "--not", "经济"], ["-F", "-i", "CAFÉ"], ["-E", "经."]),
        *(["analyze", "经济"], ["explain", "经济 tea", "a.txt"]),
    ],
)
def test_an_ascii_locale_changes_nothing(bm25, tree, arguments):
    tree({"a.txt": "经济 tea\n", "b.txt": "café tea\n", "c.txt": "caf tea\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert bm25(*arguments, env=ascii_only).raw == bm25(*arguments).raw != b""


def test_standard_input(bm25, tree):
    root = tree({"a.txt": "disk in a file\n"})
    assert bm25("disk error", stdin="fine\ndisk\ndisk error\n").lines == ["3:disk error", "2:disk"]
    assert bm25("disk", "-H", stdin="disk\n").lines == ["<stdin>:1:disk"]
    assert bm25("disk", "a.txt", stdin="disk\n").lines == ["a.txt:1:disk in a file"]
    assert bm25("disk", stdin="").status == 1
    with open(root / "a.txt") as file:
        assert bm25("disk", stdin=file).lines == ["1:disk in a file"]


def test_an_open_pipe_gets_a_hint_and_ctrl_c_ends_it(bm25, tmp_path):
    (tmp_path / "temporary").mkdir()
    with bm25.start("disk", stdin=subprocess.PIPE, env={"TMPDIR": tmp_path / "temporary"}) as process:
        assert b"--tail" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert process.stderr.read() == b""
    assert os.listdir(tmp_path / "temporary") == []


def test_a_closed_pipe_ends_it_silently(bm25, tree):
    tree({"a.txt": "the quick brown fox\n" * 30_000})
    with bm25.start("--all", "the") as process:
        assert process.stdout.readline().startswith(b"a.txt:")
        process.stdout.close()
        assert process.wait(30) == 0
        assert process.stderr.read() == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error(bm25, tree):
    tree({"a.txt": "retry"})
    with open("/dev/full", "wb") as full, bm25.start("retry", stdout=full) as process:
        assert process.stderr.read() == b"bm25: No space left on device\n"
    assert process.returncode == 2
