"""The tokens that go to a cluster are the terms of the local index."""

from collections import Counter
from zlib import crc32

from hypothesis import given, settings
from hypothesis import strategies as st

from bm25cli import IndexOptions
from bm25cli.analysis.analyzer import Analyzer
from bm25cli.kernels.tokens import TokenWriter

ANALYZER = Analyzer(IndexOptions())
WRITER = TokenWriter(ANALYZER.new_scanner(), ANALYZER.cut_words)
PIECES = [
    "get",
    "Users",
    "HTTP",
    "running",
    "_",
    " ",
    "\n",
    "-",
    "42",
    "0xFF",
    "C++",
    "é",
    "身份证",
    "号码",
    "，",
    '"',
    "\\",
    "|",
]


def test_the_tokens_are_those_of_this_format():
    """If this changes, indexes on users' clusters no longer match: raise FORMAT in remote/schema.py."""
    text = "getUserNames failed\nORA-00942 Café 身份，证".encode()
    assert WRITER.tokens(text, 0, len(text)).decode() == (
        "get|^getusernam|身份 user name|=names|getusernam|=getusernames fail|=failed ora|/ 00942 cafe 身 份 证|,"
    )
    text = b"one_identifier_that_is_too_long_to_be_kept_whole " + b"q" * 200
    assert WRITER.tokens(text, 0, len(text)).decode() == (
        f"one identifi|=identifier that is too long to be kept whole {'q' * 100}~{crc32(b'q' * 200):x}"
    )


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=14))
def test_any_text_gives_the_local_terms_and_nothing_that_json_escapes(pieces):
    data = "".join(pieces).encode()
    written = WRITER.tokens(data, 0, len(data)).decode()
    terms = [token for token in written.replace("|", " ").split(" ") if token and token[0] not in "=^/,"]
    assert Counter(terms) == Counter(token.term for token in ANALYZER.tokens(data))
    assert not set(written) & {'"', "\\", *map(chr, range(32))}
    assert len(written.split()) == ANALYZER.scanner.count
