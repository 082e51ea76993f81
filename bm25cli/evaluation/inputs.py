"""Reads queries and judgments. The format is told from the content, not the name."""

import html
import re
from collections.abc import Iterator, Sequence

from bm25cli.errors import Bm25Error
from bm25cli.evaluation.tables import table_rows
from bm25cli.evaluation.text import fault, first_text, json_object, numbered_lines

Judgments = dict[str, dict[str, int]]  # grades, by query id and document
Lines = Sequence[tuple[int, str]]
Rows = Iterator[tuple[int, str, list[str]]]

HIGHEST_GRADE = 1000

_ID_KEYS = ("_id", "query_id", "query-id", "qid", "id")
_TEXT_KEYS = ("text", "query", "question", "title")
_ID_COLUMN = ("queryid", "qid", "topicid", "id", "topic", "num", "number")
_QUERY_COLUMNS = (_ID_COLUMN, ("querytext", *_TEXT_KEYS))
_JUDGMENT_COLUMNS = (
    (*_ID_COLUMN, "query"),
    ("corpusid", "docid", "documentid", "docno", "document", "doc", "path", "file"),
    ("score", "relevance", "rel", "grade", "label", "judgment"),
)
_TOPIC_START = re.compile(r"(?=<top(?:ic)?[\s>])", re.IGNORECASE)
_TOPIC_ID = re.compile(r"""(?:<num>\s*(?:Number:)?|<topic\s[^<>]*?number=["'])\s*([^\s<>"']+)""", re.IGNORECASE)
_TOPIC_TEXT = re.compile(r"<(?:title|query)>\s*(?:Topic:)?((?:[^<]|<(?![/a-z]))*)", re.IGNORECASE)
_ITERATION = re.compile(r"Q?\d+(\.\d+)?")


def read_queries(path: str) -> dict[str, str]:
    """Texts by id, from JSON lines, TREC topics or a table."""
    lines = list(numbered_lines(path))
    content = [(number, line) for number, line in lines if not line.startswith(("#", "//"))]
    start = content[0][1].lstrip()[:1] if content else ""
    if start in ("{", "["):
        rows = _json_queries(path, content)
    elif start == "<":
        rows = _topics(path, lines)
    else:
        rows = table_rows(path, lines, _QUERY_COLUMNS, lambda line: line.split(None, 1))
    queries: dict[str, str] = {}
    for number, line, cells in rows:
        if len(cells) > 2:
            raise fault(path, number, "more than an id and a text; name the columns id and text in a header row", line)
        if len(cells) < 2 or not all(cells):
            raise fault(path, number, "expected a query's id, a tab and its text", line)
        if queries.setdefault(cells[0], cells[1]) != cells[1]:
            raise fault(path, number, f"an earlier query has the id {cells[0]!r:.40} too; give each its own", line)
    if not queries:
        raise Bm25Error(f"{path} has no queries; write one on each line: an id, a tab and the text")
    return queries


def _json_queries(path: str, lines: Lines) -> Rows:
    for number, line in lines:
        record = json_object(path, number, line)
        query, text = first_text(record, _ID_KEYS), first_text(record, _TEXT_KEYS)
        if query is None or text is None:
            raise fault(path, number, 'a query needs the members "_id" and "text"', line)
        yield number, line, [query.strip(), text.strip()]


def _topics(path: str, lines: Lines) -> Rows:
    before, *topics = _TOPIC_START.split("\n".join(line for _, line in lines))
    at = before.count("\n")
    for topic in topics:
        number, line = lines[at]
        at += topic.count("\n")
        query, text = _TOPIC_ID.search(topic), _TOPIC_TEXT.search(topic)
        if not query or not text:
            raise fault(path, number, "a topic needs a <num> and a <title>", line)
        yield number, line, [query[1], html.unescape(" ".join(text[1].split()))]


def read_judgments(path: str) -> Judgments:
    """From TREC's four columns or BEIR's three."""
    judgments: Judgments = {}
    rows = table_rows(path, list(numbered_lines(path)), _JUDGMENT_COLUMNS, _split_judgment)
    for at, (number, line, cells) in enumerate(rows):
        if at == 0 and not any(map(str.isdigit, cells[1:])) and not re.search(r"[\d./]", line):
            continue  # a header with names of its own
        if len(cells) == 4 and _ITERATION.fullmatch(cells[1]):
            del cells[1]
        if len(cells) != 3 or not all(cells):
            raise fault(path, number, "expected QUERY-ID 0 DOCUMENT GRADE, or QUERY-ID DOCUMENT GRADE", line)
        query, document, typed = cells
        if (grade := _grade(typed)) is None:
            raise fault(path, number, f"the last column must be a grade: a whole number up to {HIGHEST_GRADE}", line)
        if judgments.setdefault(query, {}).setdefault(document, grade) != grade:
            raise fault(path, number, "an earlier line gives this document another grade; keep one of them", line)
    if not judgments:
        raise Bm25Error(f"{path} has no judgments; write one on each line: QUERY-ID 0 DOCUMENT GRADE")
    return judgments


def _grade(typed: str) -> int | None:
    """TREC's negative grades, for spam and the like, mean not relevant."""
    try:
        value = float(typed.replace(",", "."))
    except ValueError:
        return None
    return max(int(value), 0) if value.is_integer() and value <= HIGHEST_GRADE else None


def _split_judgment(line: str) -> list[str]:
    """The document is all that stands between the outer columns, so it may hold spaces."""
    words = line.split()
    if len(words) < 4:
        return words
    *first, rest = line.split(None, 2 if _ITERATION.fullmatch(words[1]) else 1)
    return [*first, *rest.rsplit(None, 1)]
