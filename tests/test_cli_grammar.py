"""Reading command lines: the quick loop, typer, and the rules that follow from the flags."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bm25cli.cli import app, grammar
from bm25cli.cli.main import COMMANDS, load_command
from bm25cli.cli.request import Request
from bm25cli.errors import Bm25Error

SEARCH = load_command("search")
FLAGS = st.sampled_from(sorted(SEARCH.by_flag))
VALUES = st.sampled_from(["3", "0", "", "-", "--", "-1", "=", "x=y", "name=2", "path", "never", "two words", "告警"])
LETTERS = st.sampled_from([flag[1] for flag in SEARCH.by_flag if len(flag) == 2] + list("=-3X"))
WORDS = st.one_of(
    FLAGS,
    VALUES,
    VALUES,
    st.builds("{}={}".format, FLAGS, VALUES),
    st.builds("{}{}".format, FLAGS, VALUES),
    st.lists(LETTERS, min_size=1, max_size=3).map(lambda letters: "-" + "".join(letters)),
)


@pytest.fixture(scope="module")
def by_typer():
    import typer

    program = typer.main.get_command(app.build([SEARCH]))

    def read(words):
        try:
            return program(["search", *words], standalone_mode=False)
        except typer.TyperException:
            return None

    return read


def outcome(read, *arguments):
    try:
        call = read(*arguments)
    except Bm25Error as error:
        return str(error)
    return call and (call.arguments, call.values, list(call.given))


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(words=st.lists(WORDS, max_size=4))
@example(words=["-F", "-i", "-s", "-i", "x"])
@example(words=["-k=3", "-ie=3", "-uu", "-e", "--", "--", "-k"])
@example(words=["--b", "0.5", "--b=name=1", "-ga", "-gb", "--since="])
@example(words=["-i=", "x"])
def test_the_quick_loop_reads_what_typer_reads(by_typer, words):
    assert outcome(grammar.read, SEARCH, words) == outcome(by_typer, words)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_table_is_consistent(name):
    command = load_command(name)
    flags = [flag for option in command.options for flag in option.flags]
    assert command.name == name
    assert len(flags) == len(set(flags))
    known = {option.name for option in [*command.options, *SEARCH.options]}
    for option in command.options:
        assert set(option.needs.split() + option.excludes.split()) <= known


def request(*words):
    return Request(grammar.read(SEARCH, [*words, "."]))


@pytest.mark.parametrize(
    ("words", "top", "require_all"),
    [
        (["x"], 10, False),
        (["x", "--json"], 10, False),
        (["x", "--and", "-k3"], 3, True),
        (["x", "--all"], None, False),
        (["x", "-F"], None, False),
        (["x", "-E", "-k", "2"], 2, False),
        (["x", "-l"], None, False),
        (["x", "--vimgrep"], None, False),
        (["x", "--sort", "path"], None, True),
        (["x", "--sort", "time", "--any"], None, False),
        (["x", "-c"], None, True),
        (["x", "-q"], 1, True),
        ([""], None, False),
        (["", "--relevant", "a.txt"], 10, False),
    ],
)
def test_what_is_cut_and_when_every_word_is_required(words, top, require_all):
    options = request(*words).options
    assert (options.top, options.require_all) == (top, require_all)


def test_flags_reach_the_engine():
    made = request("-Fwi", "x", "-uu", "-g*.c", "-tpy", "--not", "y", "--b", "0.3", "--b", "name=1", "--weight=tag=2")
    options = made.options
    assert (options.syntax, options.whole_word, options.case) == ("fixed", True, "ignore")
    assert (options.globs, options.types, options.must_not) == (["*.c"], ["py"], ["y"])
    assert (options.b, options.weights) == ({"body": 0.3, "name": 1}, {"tag": 2})
    assert made.index_options.hidden
    assert made.index_options.no_ignore


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["-v"], "-v/--invert-match applies only with -F"),
        (["-F", "-E"], "-F/--fixed-strings does not apply with -E"),
        (["-F", "--and"], "--and does not apply"),
        (["-l", "-C2"], "-C/--context does not apply with -l"),
        (["--json", "-0"], "-0/--null does not apply with --json"),
        (["--ranking=plain", "--weight", "name=2"], "--weight does not apply with --ranking plain"),
        (["-uuu"], "-uuu"),
        (["-k", "0"], "-k/--top must be a whole number"),
        (["--k1", "nan"], "--k1 must be a number"),
        (["--b", "2"], "--b must be a number from 0 to 1"),
        (["--weight", "nose=2"], "FIELD is one of body"),
        (["-F", "--unit", "file"], "--unit does not apply with -F"),
        (["--files", "--expand"], "--files does not apply with --expand"),
        (["--histogram", "--k1", "2"], "--histogram does not apply with --k1"),
        (["--rerank", "--sort", "path"], "--rerank does not apply with --sort path"),
        (["--sort", "size"], "--sort must be one of score, path, time"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused_by_name(words, named):
    with pytest.raises(Bm25Error, match=named):
        request("x", *words)


def test_files_are_listed_in_path_order_only():
    assert request("--files", "--sort", "path").options.sort == "path"
    with pytest.raises(Bm25Error, match="--files does not apply with --sort time"):
        request("--files", "--sort", "time")
