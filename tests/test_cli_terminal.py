"""What a person sees."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from bm25cli.cli.terminal.breakdown import apportion, decimals, rounded
from bm25cli.cli.terminal.cells import Marked
from bm25cli.hits import Line

SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)
FILES = {
    "net/retry.py": 'def backoff_delay(attempt):\n    """Exponential backoff between each retry."""\n',
    "笔记.md": "# 运维\n" + "今天一切正常，没有别的事情。" * 30 + "重启网关后告警消失。" + "明天继续观察。" * 30,
    "memory.c": "void *p = kmalloc(size);\nvoid *q = malloc(size);\n",
}
PART = re.compile(r"[█▏▎▍▌▋▊▉] +(-?\d+\.\d+)")


@SEEDED
@given(st.lists(st.floats(-30, 30), min_size=1, max_size=30))
def test_rounded_parts_add_up(parts):
    score = sum(parts)
    units = apportion(parts, score)
    scale = 10 ** decimals(score)
    assert sum(units) == round(float(rounded(score)) * scale)
    assert all(abs(unit - part * scale) <= 1.001 for unit, part in zip(units, parts, strict=True))


@SEEDED
@given(
    before=st.text("ab 字\t\x1bé", max_size=400),
    repeats=st.integers(1, 9),
    after=st.text("ab 字\t", max_size=400),
    cells=st.integers(30, 150),
    most=st.integers(1, 3),
)
def test_a_fitted_line_fits_and_keeps_its_match(before, repeats, after, cells, most):
    start = len(before.encode()) * repeats
    line = Line(1, 0, (before * repeats + "needle" + after).encode(), [(start, start + 6)])
    rows = Marked.of(line, cells * most).rows(cells, most)
    assert len(rows) <= most
    assert all(cell_len(row.text) <= cells for row in rows)
    assert "".join(row.text[a:b] for row in rows for a, b in row.marks) == "needle"


@pytest.mark.parametrize(
    "query", ["backoff retry", "backoff_delay", "告警消失", "重启网关后告警消失 继续观察 一切正常"]
)
@pytest.mark.parametrize("columns", [80, 160])
def test_a_card_fits_and_adds_up(bm25, tree, query, columns):
    tree(FILES)
    header, *rest = bm25.terminal(query, "-k1", columns=columns).screen.splitlines()
    assert all(cell_len(line) <= columns for line in (header, *rest))
    assert sum(map(float, PART.findall("\n".join(rest)))) == pytest.approx(float(header.split()[-1]))


def test_a_card_marks_words_and_shows_characters_under_their_word(bm25, tree):
    tree(FILES)
    done = bm25.terminal("告警")
    assert "\x1b[1;31m告警\x1b[0m" in done.stdout
    assert re.search(r"告警 .* = idf .* × tf .*\n +├ 告 .*\n +└ 警 ", done.screen)


def test_no_color_has_no_escape_codes_and_still_marks(bm25, tree):
    tree(FILES)
    lines = bm25.terminal("exponential", env={"NO_COLOR": 1, "VTE_VERSION": 7000}).stdout.splitlines()
    assert "\x1b" not in "".join(lines)
    at = next(at for at, line in enumerate(lines) if "Exponential" in line)
    assert lines[at + 1].index("^" * 11) == lines[at].index("Exponential")


def test_paths_are_links_where_that_works(bm25, tree):
    root = tree({"a b.txt": "needle"})
    assert "\x1b]8" not in bm25.terminal("needle").stdout
    assert f"{root}/a%20b.txt\x1b\\" in bm25.terminal("needle", env={"TERM": "xterm-kitty"}).stdout
    editor = {"BM25_HYPERLINKS": "always", "BM25_HYPERLINK_FORMAT": "vscode://file{path}:{line}"}
    assert f"\x1b]8;;vscode://file{root}/a%20b.txt:1\x1b\\" in bm25.terminal("needle", env=editor).stdout


@pytest.mark.parametrize("flags", [[], ["-F"], ["--vimgrep"], ["-l"], ["--json"], ["--explain"]])
def test_control_codes_are_shown_as_text(bm25, tree, flags):
    tree({"a\x1b[2J\n.txt": "[bold] needle \x1b]0;title\x07 \x9b2J \r end"})
    shown = bm25.terminal("needle", "--color=never", *flags).stdout
    assert not re.search("[\x1b\x07\x9b\r]", shown)
    assert "[2J\\n.txt" in shown
    assert "[bold] needle" in shown or flags == ["-l"]


def test_a_log_record_is_whole_within_reason(bm25, tree):
    trace = "".join(f"\tat com.shop.Step{n}.run(Step.java:{n})\n" for n in range(100))
    log = "".join(
        f"2026-03-01T10:00:0{n}Z ERROR ERR_CARD_4417 declined\n\tat com.shop.Pay.run(Pay.java:7)\n" for n in range(3)
    )
    tree({"app.log": f"{log}2026-03-01T11:00:00Z WARN overflow\n{trace}"})
    shown = bm25.terminal("ERR_CARD_4417", "-k1").screen
    assert re.search(r"app.log:5 +ERROR +2026-03-01 10:00:02", shown)
    assert "Pay.java:7" in shown
    assert "occurred 3 times: first 2026-03-01 10:00:00, last 2026-03-01 10:00:02" in shown
    shown = bm25.terminal("overflow").screen
    assert all(text in shown for text in ("Step0.run", "more lines", "Step99.run"))
    assert len(shown.splitlines()) < 30


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["size retry", "-k1"], "there are more"),
        (["backof"], "“backof” occurs nowhere. Did you mean backoff?"),
        (["malloc"], "“malloc” is also in kmalloc: use -F"),
        (["secret"], "Left out as ignored: build"),
        (["secret"], "Left out as hidden: "),
        (["-F", "EXPONENTIAL"], "-i ignores it"),
        (["-c", "size retry"], "use --any"),
        (["retry", "-tc"], "narrowed by -t"),
        (["help"], "Did you mean bm25 --help?"),
        (["status", "net"], "bm25 search status net"),
    ],
)
def test_no_dead_ends(bm25, tree, arguments, advice):
    tree({**FILES, ".ignore": "build\n", "build/out.txt": "secret", ".env": "secret"})
    assert advice in bm25.terminal(*arguments).screen
    assert advice not in bm25(*arguments).stderr


def test_a_wide_screen_has_room_for_a_long_path_and_the_time(bm25, tree):
    tree({"d" * 90 + "/app.log": "2026-03-01T10:00:00Z ERROR disk full\n"})
    assert "app.log:1  ERROR  2026-03-01" in bm25.terminal("disk", columns=160, env={"TZ": "UTC"}).screen


def test_no_advice_to_look_for_what_was_found(bm25, tree):
    tree({"a.py": "ProxyManager(proxy_url)\n", "b.py": "haproxy\n"})
    assert "“proxy” is also in haproxy: use -F" in bm25.terminal("proxy").screen


def test_the_progress_bar_waits_and_leaves_no_trace(monkeypatch, capfd):
    from bm25cli.cli import progress

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr("os.isatty", lambda descriptor: True)
    for seconds, is_drawn in ([0, 0.1], False), ([0, 5, 5], True):
        monkeypatch.setattr(progress, "monotonic", iter(seconds).__next__)
        with progress.IndexingBar() as bar:
            bar(0, 100)
            bar(50, 100)
        drawn = capfd.readouterr().err
        assert ("50%" in drawn and drawn.endswith("\x1b[2K")) if is_drawn else not drawn
