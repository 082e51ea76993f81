import itertools
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bm25cli import Index
from bm25cli.analysis import templates
from bm25cli.analysis.logs import detect_log, record_cutter
from bm25cli.analysis.templates import Grouper, masked
from bm25cli.kernels.cuts import Cuts
from bm25cli.kernels.masking import Masker


def shape(message):
    return Masker().mask(message.encode(errors="replace"))


@pytest.mark.parametrize(
    ("first", "second", "template"),
    [
        ("took 12 ms for 10.0.0.7:80.", "took  7.5 ms for ::1.", "took <*> ms for <*>."),
        ("deleting blk_-1 blk_2, blk_3", "deleting blk_4", "deleting <*>"),
        ("cannot open /etc/a", "cannot open ./b", "cannot open <*>"),
        ("INFO [main] user ann signed in", "INFO [worker one] user bob signed in", "INFO <*> user <*> signed in"),
        ("a sshd[1]: Bad password for root from ::1", "b sshd[2]: Bad password for ann from x.org", None),
        ('level=info msg="saved it" by=ann', 'level=info msg="saved it" by=bob', 'level=info msg="saved it" by=<*>'),
        ('{"msg":"saved","who":"ann","n":1}', '{"msg":"saved","who":"bob","n":22}', None),
        ('msg="user ann left"', 'msg="user bob left"', 'msg="user <*> left"'),
        ("订单123已发货", "订单45已发货", "订单<*>已发货"),
    ],
)
def test_messages_that_differ_in_variables_share_a_group(first, second, template):
    grouper = Grouper()
    assert grouper.add(shape(first)) == grouper.add(shape(second)) == 0
    assert masked(first) == masked(second)
    assert template is None or grouper.template(0) == template


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("job finished after 3 s", "job failed after 3 s"),
        ("failed to connect", "failed to parse"),
        ("[info] disk 1", "[error] disk 1"),
        ("call 1 state=ok", "call 1 state=timeout"),
        ("call 1 code=EPIPE", "call 1 code=EPERM"),
        ("level=info msg=boot", "level=info msg=halt"),
        ('{"msg":"boot","n":1}', '{"msg":"halt","n":1}'),
        ("caught java.io.IOException", "caught java.lang.IllegalStateException"),
    ],
)
def test_different_events_stay_apart(first, second):
    grouper = Grouper()
    assert grouper.add(shape(first)) != grouper.add(shape(second))


@pytest.mark.parametrize(
    ("line", "template"),
    [
        ("@ - app - INFO - saved", "app - INFO - saved"),
        ("[@][WARN ] saved", "[WARN ] saved"),
        ("(@) ERROR: saved", "ERROR: saved"),
        ("[@: ERROR/Main] saved", "[ERROR/Main] saved"),
        ("@, Info CBS saved", "Info CBS saved"),
        ("@ CEST LOG: saved", "LOG: saved"),
        ("@ GET it", "GET it"),
        ("@ --force is set", "--force is set"),
        ("7|@|ERROR|saved", "<*>|ERROR|saved"),
        ("ERROR:@:saved", "ERROR:saved"),
        ("ERROR @ saved", "ERROR saved"),
        ("INFO 7 @ 8 saved", "INFO <*> saved"),
        ("INFO updater @: saved", "INFO updater: saved"),
        ('time="@" level=info msg=saved', "level=info msg=saved"),
        ("level=info ts=@ msg=saved", "level=info msg=saved"),
        ('{"time":"@","msg":"saved"}', '{"msg":"saved"}'),
        ('{"t":{"$date":"@"},"msg":"saved"}', '{"msg":"saved"}'),
        ('{"msg": "saved", "time": "@"}', '{"msg": "saved"}'),
    ],
)
def test_a_template_has_nothing_of_the_stamp(tree, line, template):
    root = tree({"a.log": line.replace("@", "2026-03-01 12:00:00") + "\n"})
    with Index(root) as index:
        assert [hit.group.template for hit in index.search("", group=True)] == [template]


def test_a_word_that_keeps_changing_becomes_a_variable():
    grouper = Grouper()
    messages = [f"greeted {''.join(name)} at the door" for name in itertools.product("klmn", repeat=3)]
    groups = list(map(grouper.add, map(shape, messages)))
    assert len(set(groups)) == 4
    assert grouper.template(groups[-1]) == "greeted <*> at the door"
    assert list(map(grouper.add, map(shape, messages))) == groups


def test_numbers_survive_the_limit_on_groups(monkeypatch):
    monkeypatch.setattr(templates, "MAX_GROUPS", 5)
    grouper = Grouper()
    assert [grouper.add(shape(word)) for word in "ghijklm" * 2] == [0, 1, 2, 3, 4, 5, 5] * 2
    assert grouper.template(5) == "<*>"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("ab1 ,.:/=[]()\"'<*>\\\x1b\0é\ud800", max_size=20), max_size=8))
def test_any_text_gets_a_stable_group(messages):
    grouper = Grouper()
    groups = list(map(grouper.add, map(shape, messages)))
    assert list(map(grouper.add, map(shape, messages))) == groups


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_generated_logs_have_rising_times_and_levels(tmp_path, flags):
    script = Path(__file__).parent.parent / "benchmarks" / "generate_logs.py"
    subprocess.run([sys.executable, script, tmp_path, "--megabytes", "0.4", *flags], check=True)
    assert len(list(tmp_path.iterdir())) == 4
    for path in tmp_path.iterdir():
        text, cuts = path.read_bytes(), Cuts()
        record_cutter(detect_log(b"", text[:16384])).cut(text, cuts)
        stamps, marks = (list(cuts.passages[column : 4 * cuts.count : 4]) for column in (2, 3))
        assert stamps == sorted(stamps)
        assert all(mark & 7 and mark >> 3 for mark in marks)
        assert b"ERR_CARD_4417" in text
