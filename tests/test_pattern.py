"""Exact patterns, against ripgrep itself where it is installed."""

import json
import random
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from bm25cli.errors import Bm25Error
from bm25cli.search.patterns.pattern import Pattern

needs_ripgrep = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")

UNICODE_TEXT = """\
Café naïve façade, cafe\u0301 and CAFÉ; éfoo fooé foo foo_bar foo-bar (foo) -foo-
Straße STRASSE straße ẞ ſelf \u212aelvin kelvin İstanbul ıi ΣΊΣΥΦΟΣ σίσυφος
Привет, мир! привет_мир МИР self.мир = 42
重启web-gateway后告警消失，告警 self 中文。return值
digits ٣٤٥ １２３ 123 x² ½ Ⅷ ⓐⓑ a\u200db
spaces\u00a0here\u3000and\u2003there\u0085end\x0bvt\x1cfs
emoji 😀foo😀 𝒳𝒴 हिन्दी भाषा
carriage return\r
\r

\tdef  f(x):\x20
"""
CLASSES = r"""
    . \w \W \d \D \s \S [a-f] [^a-z] [\w-] [^\W\d] [\W_] [^\s(] [[:upper:]] [[:^alpha:]] \pL \p{Lu} \PL \p{Han}
    [a-z&&[^aeiou]] [\w--\d] [a-m~~h-z] []x] [é中] [(.] [Ss] [0-3] \x41 \u00e9 (?-u:\w) [^[^a-e]] [\p{Cyrillic}\d]
    \p{greek}
"""
ASSERTIONS = r"\b \b \B ^ $ \< \> \b{start} \b{end} \b{start-half} \b{end-half}"
COUNTS = ["*", "+", "+", "?", "{2}", "{1,3}", "{2,}", "*?", "+?", "??"]


@pytest.fixture(scope="module")
def corpus():
    """Buffers of whole lines: ASCII source, and source mixed with other scripts."""
    library = Path(sysconfig.get_path("stdlib"))
    sources = [library / "bisect.py", library / "shlex.py", Path(sys.modules[Pattern.__module__].__file__)]
    texts = [b"".join(path.read_bytes().splitlines(keepends=True)[:60]) for path in sources]
    return [texts[0] + texts[2], texts[1] + UNICODE_TEXT.encode()]


def escape(text):
    return re.sub(r"([\\.+*?()|\[\]{}^$#&~-])", r"\\\1", text)


def random_literal(rng, corpus):
    text = rng.choice([UNICODE_TEXT, rng.choice(corpus).decode()])
    if rng.random() < 0.5:
        literal = rng.choice(re.findall(r"\w+", text))
    else:
        start = rng.randrange(len(text))
        literal = text[start : start + rng.randint(1, 8)].split("\n")[0] or "e"
    return rng.choice([literal, literal, literal.lower(), literal.upper()])


def random_regex(rng, corpus, depth=0):
    parts = []
    for _ in range(rng.randint(1, 3)):
        kind = rng.random()
        if kind < 0.35:
            parts.append(escape(random_literal(rng, corpus)) + rng.choice(["", "", "", "?", "+"]))
        elif kind < 0.65:
            parts.append(rng.choice(CLASSES.split()) + rng.choice(["", "", *COUNTS]))
        elif kind < 0.85 or depth == 2:
            parts.append(rng.choice(ASSERTIONS.split()))
        else:
            inside = "|".join(random_regex(rng, corpus, depth + 1) for _ in range(rng.randint(1, 3)))
            parts.append(f"({rng.choice(['', '?:', '?i:', '?-i:', '?U:'])}{inside}){rng.choice(['', '', '?', '{2}'])}")
    return "".join(parts)


def ripgrep(data, text, regex, case, whole_word):
    """The spans in each matching line, by the line's offset; None if the pattern is refused."""
    flags = [{"sensitive": "-s", "ignore": "-i", "smart": "-S"}[case]] + ["-F"] * (not regex) + ["-w"] * whole_word
    patterns = [f"--regexp={line}" for line in text.split("\n")]
    done = subprocess.run(["rg", "--no-config", "--json", *flags, *patterns], input=data, capture_output=True)
    if done.returncode == 2:
        return None
    events = [json.loads(line) for line in done.stdout.splitlines()]
    matches = [event["data"] for event in events if event["type"] == "match"]
    return {match["absolute_offset"]: [(s["start"], s["end"]) for s in match["submatches"]] for match in matches}


def satisfies(need, line):
    kind, value = need
    if kind != "text":
        return {"and": all, "or": any}[kind](satisfies(part, line) for part in value)
    edges = r"(?<![a-z0-9_])" * value.startswith(" "), r"(?![a-z0-9_])" * value.endswith(" ")
    return re.search(re.escape(value.strip(" ").casefold()).join(edges), line.casefold()) is not None


def between_characters(found, buffers):
    """Leaves out the empty matches that ripgrep reports between the bytes of one character."""
    data = b"".join(buffers)
    return {line: [span for span in spans if data[line + span[0]] & 0xC0 != 0x80] for line, spans in found.items()}


def check_against_ripgrep(buffers, *arguments):
    expected = ripgrep(b"".join(buffers), *arguments)
    assert expected is not None, arguments
    pattern = Pattern(*arguments)
    found = {}
    offset = 0
    for data in buffers:
        lines = list(pattern.lines(data))
        for start, end in lines:
            found[offset + start] = pattern.spans(data[start:end])
            assert pattern.needs is None or satisfies(pattern.needs, data[start:end].decode()), arguments
        every_line = sorted(lines + list(pattern.lines(data, invert=True)))
        assert [data[start:end] for start, end in every_line] == data.split(b"\n")[:-1], arguments
        offset += len(data)
    assert between_characters(found, buffers) == between_characters(expected, buffers), arguments


@needs_ripgrep
@pytest.mark.parametrize("seed", range(8))
def test_seeded_patterns_find_what_ripgrep_finds(corpus, seed):
    rng = random.Random(seed)
    for _ in range(50):
        regex = rng.random() < 0.75
        text = "\n".join((random_regex if regex else random_literal)(rng, corpus) for _ in range(rng.choice([1, 1, 2])))
        check_against_ripgrep(corpus, text, regex, rng.choice(["sensitive", "ignore", "smart"]), rng.random() < 0.25)


@needs_ripgrep
@pytest.mark.parametrize("whole_word", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        *["", "^", "$", "^$", "x*", "return$", r"return\r$", r"n\s", r"\s+$", "-foo-", "foo|foo_bar", "self", "kelvin"],
        *[
            "straße",
            "σίσυφος",
            "告警",
            r"\d+",
            r"\w+",
            r"\S+",
            r"[a\n]",
            "a{ 1 }",
            "a**",
            "}",
            r"(?x) f o+ \- bar",
        ],
        *[r"(?P<name>fo)(?<other>o)", r"(?-u)\bfoo\b", r"\p{sc=Greek}+", r"\p{Uppercase_Letter}", "[--a]", r"\/|\ "],
        *["[a-z ]{1,1500}", "(?:[a-z]{1,50} ){2,50}", "[a&&b]", "a|", "()", r"s(?i)ELF|caf"],
    ],
)
def test_edge_cases_find_what_ripgrep_finds(corpus, text, whole_word):
    check_against_ripgrep(corpus, text, True, "smart", whole_word)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("foo(", "not closed"),
        ("foo)", "closes no group"),
        ("[a", "not closed"),
        ("*a", "nothing before it"),
        ("a{,2}", "a count is written"),
        ("a{3,2}", "upper limit"),
        (r"a\nb", "line end"),
        (r"(a)\1", "back-references"),
        ("a(?=b)", "look-ahead"),
        ("a\\", "lone backslash"),
        (r"\e", "escape"),
        (r"\x{d800}", "no character"),
        (r"\p{Klingon}", "property"),
        ("[z-a]", "range"),
        ("(?z)", "flags"),
        ("(" * 5000, "nested"),
        ("[" * 5000, "nested"),
        ("a" + "*" * 5000, "nested"),
        (r"(\w{1000}){1000}", "too big"),
        ("a" * 200_000, "longer than"),
        ("a.\udcff", "UTF-8"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_regex_names_its_cause(text, cause):
    with pytest.raises(Bm25Error, match=cause):
        Pattern(text, True, "sensitive", False)


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        (r"spin_lock\(&x", ("text", "spin_lock(&x")),
        (r"\bfoo\b", ("text", " foo ")),
        (r"^def\s+main", ("and", [("text", " def "), ("text", " main")])),
        ("colou?r", ("or", [("text", "colour"), ("text", "color")])),
        ("[Gg]r[ae]y", ("or", [("text", "gray"), ("text", "grey")])),
        ("ab+c", ("and", [("text", "ab"), ("text", "bc")])),
        ("foo.*bar|baz", ("or", [("and", [("text", "foo"), ("text", "bar")]), ("text", "baz")])),
        (r"\b-x", ("text", "-x")),
        (r"foo|\d+", None),
        ("", None),
    ],
)
def test_needs(text, needs):
    assert Pattern(text, True, "sensitive", False).needs == needs


def test_words_are_the_literal_text():
    assert Pattern(r"^retry\s+\w+\(backoff", True, "smart", False).words == "retry (backoff"
    assert Pattern("a.b c", False, "smart", True).words == "a.b c"


@pytest.mark.parametrize("text", ["last", "l.st$", r"\blast\b"])
def test_stray_bytes_and_a_missing_line_end(text):
    pattern = Pattern(text, True, "ignore", False)
    data = b"\xff\n\n\xc3 last"
    assert list(pattern.lines(data)) == [(3, 9)]
    assert list(pattern.lines(data, invert=True)) == [(0, 1), (2, 2)]
    assert pattern.spans(data[3:]) == [(2, 6)]
    assert list(pattern.lines(b"")) == list(pattern.lines(b"", invert=True)) == []


def test_a_needle_on_every_line_loses_no_match():
    data = b"needle x\n" * 500 + b"needle 7\n"
    assert list(Pattern(r"needle \d", True, "sensitive", False).lines(data)) == [(4500, 4508)]


def test_a_pattern_that_makes_backtracking_engines_hang():
    assert list(Pattern(r"\b(\w+)+\b$", True, "sensitive", False).lines("é".encode() * 50_000 + b"!\n")) == []


def test_a_literal_loads_no_regex_engine():
    program = (
        "import sys; before = set(sys.modules); from bm25cli.search.patterns.pattern import Pattern;"
        "assert list(Pattern('a.b', False, 'smart', False).lines(b'A.B')) == [(0, 3)];"
        "assert not {'re', 're2'} & (set(sys.modules) - before)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
