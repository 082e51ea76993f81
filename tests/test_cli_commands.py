"""The commands other than `search`."""

import os
import re
import shutil
from pathlib import Path

from bm25cli.cli.main import COMMANDS

FILES = {
    "a.txt": "retry with backoff",
    "b.txt": "other words",
    "image.bin": b"\0\1\2" * 99,
    ".ignore": "out.txt",
    "out.txt": "retry",
}


def test_help_and_version(bm25):
    assert re.fullmatch(r"bm25 [\d.]+ \((compiled|interpreted) kernels\)\n", bm25("--version").stdout)
    overview = bm25("--help")
    assert overview.status == 0
    assert all(name in overview.stdout for name in COMMANDS)
    assert "[FIELD=]B" in bm25("retry", "-h").stdout
    assert bm25().status == 2


def test_a_commands_name_is_no_query(bm25, tree):
    name = "explain"
    tree({"a.txt": name})
    assert f"bm25 search {name}" in bm25(name).stderr


def test_index_and_status(bm25, tree):
    root = tree(FILES)
    assert bm25("status").status == 1
    assert bm25("index").stdout.startswith("Indexed ")
    assert bm25("index").stdout == "The index is up to date.\n"
    [status] = bm25("status", "--json").hits
    assert (status["root"], status["files"], status["passages"], status["watcher"]) == (str(root), 2, 2, None)
    assert re.search(r"Passages +2\n", bm25("status").stdout)
    assert str(root) in bm25("status", "--all").stdout
    reasons = dict(line.split(": ", 1) for line in bm25("status", "--skipped").lines)
    assert "binary" in reasons["image.bin"]
    assert "ignored" in reasons["out.txt"]


def test_explain(bm25, tree):
    tree(FILES)
    [hit] = bm25("retry", "--json").hits
    assert bm25("explain", "retry", "a.txt:1", "--json").hits[0]["score"] == hit["score"]
    assert "df 1 of N 2" in bm25("explain", "retry", "a.txt").stdout
    missed = bm25("explain", "retry", "out.txt")
    assert missed.status == 1
    assert "ignored" in missed.stdout


def test_analyze(bm25):
    terms = [line.split("\t")[0] for line in bm25("analyze", "getUserName retries").lines]
    assert {"get", "user", "name", "retri"} <= set(terms)
    assert bm25("analyze", "--json", "--language=none", "retries").hits[0]["term"] == "retries"


def test_check(bm25, tree):
    tree(FILES)
    assert bm25("check").status == 2
    bm25("index")
    assert bm25("check").status == 0
    files = [path for path in Path(os.environ["BM25_CACHE_DIR"]).rglob("*") if path.is_file()]
    largest = max(files, key=os.path.getsize)
    largest.write_bytes(largest.read_bytes()[:-9])
    damaged = bm25("check")
    assert damaged.status == 2
    assert "--rebuild" in damaged.stderr


def test_forget(bm25, tree):
    root = tree({"kept/a.txt": "one", "gone/a.txt": "two"})
    bm25("index", "kept", "gone")
    shutil.rmtree(root / "gone")
    assert bm25("forget", "--missing").lines == [f"Deleted the index of {root / 'gone'}"]
    assert bm25("forget", "kept").lines == [f"Deleted the index of {root / 'kept'}"]
    assert bm25("forget", "kept").status == 1
    assert bm25("status", "--all", "--json").hits == []
