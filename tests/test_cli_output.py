"""What a search writes to a pipe."""

import base64
import json
import os
import shutil
import subprocess

import pytest

FILES = {
    "net/retry.py": 'def delay(attempt):\n    """Exponential backoff between each retry."""\n    return 2\n',
    "notes.txt": "retry later\nnothing here\nretry again\n",
    "other.txt": "unrelated\n",
}
GREP_FILES = {
    "a.txt": b"a foo foo\r\nb long line here\nc\nd foo\nfoo\nf\ng\nh\n\xc3\xa9\nfoo \xff",
    "b.txt": "告警 Foo café foo\nlast\n",
    "c.txt": "none\n",
}
LOG = "".join(
    f"2026-03-01T10:00:0{n}Z {level} disk {text}\n"
    for n, (level, text) in enumerate(
        [("INFO", "fine"), ("ERROR", "full\n  at disk.write"), ("WARN", "slow"), ("INFO", "fine")]
    )
)


def test_a_row_for_each_hit_or_each_line(bm25, tree):
    tree(FILES)
    done = bm25("backoff retry")
    assert (done.status, done.stderr) == (0, "")
    assert done.lines == ['net/retry.py:2:    """Exponential backoff between each retry."""', "notes.txt:1:retry later"]
    assert bm25("retry", "--all", "notes.txt").lines == ["notes.txt:1:retry later", "notes.txt:3:retry again"]
    assert bm25("later", "-NI").lines == ["retry later"]
    assert bm25("later", "-A1", ".").lines == ["./notes.txt:1:retry later", "./notes.txt-2-nothing here"]


@pytest.mark.parametrize("order", ["path", "score"])
def test_a_huge_line_counts_once(bm25, tree, order):
    tree({"a.txt": ("needle " + "hay " * 200_000) * 4 + "\nneedle\n"})
    assert bm25("-c", "needle", "--sort", order).lines == ["a.txt:2"]


def test_an_option_after_the_dashes_is_pointed_out(bm25):
    assert "put options before it" in bm25("--", "retry", "--json").stderr


def test_an_editor_jumps_to_the_best_line(bm25, tree):
    tree({"a.txt": "retry\né retry later\n"})
    assert [row.rpartition(":")[0] for row in bm25("--vimgrep", "retry later").lines] == [
        "a.txt:2:4",
        "a.txt:2:10",
        "a.txt:1:1",
    ]


def test_files_counts_and_quiet(bm25, tree):
    tree(FILES)
    assert bm25("-l", "backoff retry").lines == ["net/retry.py", "notes.txt"]
    assert bm25("-c", "retry").lines == ["net/retry.py:1", "notes.txt:2"]
    assert bm25("-c", "--json", "retry later").hits == [{"path": "notes.txt", "count": 2}]
    assert sorted(bm25("--files", "-g", "*.txt").lines) == ["notes.txt", "other.txt"]
    assert [(done.status, done.stdout) for done in (bm25("-q", "retry"), bm25("-q", "retry unrelated"))] == [
        (0, ""),
        (1, ""),
    ]
    assert "py: *.py" in bm25("--type-list").stdout


def test_json_adds_up(bm25, tree):
    tree(FILES)
    first, second = bm25("backoff retry", "--json", "-B1").hits
    assert (first["rank"], first["path"], first["line"], first["start_line"], first["end_line"]) == (
        1,
        "net/retry.py",
        2,
        1,
        3,
    )
    assert first["passage"] + "\n" == FILES["net/retry.py"]
    assert [first["text"][match["start"] : match["end"]] for match in first["matches"]] == ["backoff", "retry"]
    assert first["context"] == [{"line": 1, "text": "def delay(attempt):"}]
    for hit in (first, second):
        assert hit["score"] == pytest.approx(sum(part["score"] for part in hit["terms"] + hit["adjustments"]))
        assert all(term["score"] == term["weight"] * term["idf"] * term["tf_part"] for term in hit["terms"])


def test_log_records(bm25, tree):
    tree({"app.log": LOG})
    [hit] = bm25("disk", "--level", "error", "--json").hits
    assert (hit["time"], hit["level"], hit["end_line"]) == ("2026-03-01T10:00:01+00:00", "error", 3)
    assert bm25("disk", "-c").lines == ["app.log:4"]


def test_trec(bm25, tree):
    tree({"a b%.txt": "retry"})
    query, zero, document, rank, score, _ = bm25("retry", "--format", "trec", "--query-id", "q7", "-l").stdout.split()
    assert (query, zero, document, rank) == ("q7", "Q0", "a%20b%25.txt", "1")
    assert float(score) == bm25("retry", "--json", "-l").hits[0]["score"]


def ripgrep(root, *arguments):
    if not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    command = ["rg", "--sort=path", "--line-number", *arguments]
    return subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True).stdout


@pytest.mark.parametrize(
    "flags",
    [
        *("-n", "-i", "-v", "-o", "-c", "-co", "-cv", "-c -0", "-l -0", "-N", "-I", "-m1", "-M5 -A1"),
        *("-A1", "-B2", "-C1", "-C2 -A0", "-oC1", "-0 -A1", "--vimgrep", "--vimgrep -v", "--vimgrep -o -A1"),
        "--vimgrep -M5",
    ],
)
def test_rows_are_ripgreps(bm25, tree, flags):
    expected = ripgrep(tree(GREP_FILES), "foo", *flags.split())
    assert bm25("-F", "foo", "--sort=path", *flags.split()).raw == expected


def test_several_patterns_are_alternatives(bm25, tree):
    arguments = ("-F", "-e", "(attempt)", "-e", "later")
    assert bm25(*arguments, "--sort=path", cwd=tree(FILES)).raw == ripgrep(tree(), *arguments)


@pytest.mark.parametrize("order", ["path", "score"])
def test_events_are_ripgreps(bm25, tree, order):
    def comparable(events):
        for event in events:
            event["data"].pop("elapsed_total", None)
            if stats := event["data"].get("stats"):
                event["data"]["stats"] = (sorted(stats), stats["matches"], stats["matched_lines"])
        return sorted(events, key=lambda event: event["data"].get("path", {"text": "~"})["text"])

    expected = [json.loads(line) for line in ripgrep(tree(GREP_FILES), "--json", "-C1", "foo").splitlines()]
    assert comparable(bm25("-F", "foo", "-C1", "--format=rg-json", "--sort", order).hits) == comparable(expected)


def test_odd_names(bm25, tree):
    names = [b"a b", b"new\nline", "😀".encode(), b"-dash", b"bad\xff"]
    try:
        tree(dict.fromkeys(names, "needle"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert sorted(bm25("-l0", "needle").raw.split(b"\0")[:-1]) == sorted(names)
    done = bm25("--json", "needle")
    assert done.raw.decode() == done.stdout
    found = [
        base64.b64decode(hit["path_bytes"]) if "path_bytes" in hit else os.fsencode(hit["path"]) for hit in done.hits
    ]
    assert sorted(found) == sorted(names)


def test_a_long_line_shows_a_window(bm25, tree):
    line = "字 filler " * 9000 + "needle" + " filler" * 9000
    tree({"long.txt": line})
    [row] = bm25("needle").lines
    assert len(row) < 600
    assert row.startswith("long.txt:1:…")
    assert " needle " in row
    [hit] = bm25("needle", "--json").hits
    assert hit["truncated"]
    assert len(hit["passage"]) < 600
    assert bm25("needle", "-M0").lines == bm25("-F", "needle").lines == [f"long.txt:1:{line}"]


def test_colour_in_a_pipe_is_asked_for(bm25, tree):
    tree(FILES)
    coloured = bm25("later", "--color=always")
    assert "\x1b[1;31mlater" in coloured.stdout
    assert coloured.screen == bm25("later").stdout
    assert "\x1b[" in bm25("later", "--pretty").stdout
    explained = bm25("later", "--explain").stdout
    assert "\x1b" not in explained
    assert all(word in explained for word in ("df 1 of N 3", "body: count 1", "length 6", "average", "k1"))
