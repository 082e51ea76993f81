"""What can be asked of an index and of a search. These are plain classes, as `dataclasses` is slow to import."""

from __future__ import annotations

from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal, Self

FIELDS = ("body", "definition", "heading", "title", "tag", "name", "folder")
VARIANTS = ("lucene", "robertson", "atire", "bm25l", "bm25+", "tfidf")
CHOICES = {
    "syntax": ("words", "fixed", "regex"),
    "case": ("sensitive", "ignore", "smart"),
    "date_order": ("dmy", "mdy"),
    "sort": ("score", "path", "time"),
    "ranking": ("default", "plain"),
    "variant": VARIANTS,
    "unit": ("passage", "file"),
    "fusion": ("rrf", "minmax", "zscore"),
}
LARGEST_NUMBER = 1000  # for k1 and weights
_LISTS = {"log_formats", "must", "must_not", "globs", "types", "types_not", "stop_words", "relevant"}
_COUNTS = {"top", "max_count"}


class _Keywords:
    """Class attributes are the defaults; keywords override them."""

    def __init__(self, **values: Any) -> None:
        kind = type(self)
        for name, value in values.items():
            if not hasattr(kind, name):
                raise Bm25Error(f"{kind.__name__} has no option {name!r}")
            if name in CHOICES:
                if value not in CHOICES[name] and value != getattr(kind, name):
                    raise Bm25Error(f"{name} must be one of {', '.join(CHOICES[name])}, not {value!r:.60}")
            elif name in _COUNTS:
                if value is not None and not (hasattr(value, "__index__") and value >= 0):
                    raise Bm25Error(f"{name} must be a whole number, or None for no limit, not {value!r:.60}")
            elif name in _LISTS and isinstance(value, str):  # which would be read letter by letter
                values[name] = (value,)
            elif name == "b" and isinstance(value, (int, float)):
                values[name] = {"body": value}
        self.__dict__ = values

    def but(self, **changes: Any) -> Self:
        changed = type(self)(**changes)
        changed.__dict__ = self.__dict__ | changed.__dict__
        return changed

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.__dict__.items())})"


class IndexOptions(_Keywords):
    """These shape the index: each combination has an index of its own."""

    hidden: bool = False
    no_ignore: bool = False
    follow: bool = False
    encoding: str | None = None  # None detects each file's
    language: str = "english"  # a Snowball stemmer's name, or "none"
    dictionary: str | None = None  # the path of a jieba user dictionary
    log_formats: Sequence[str] = ()  # time stamp patterns tried before the built-in ones


class SearchOptions(_Keywords):
    top: int | None = 10  # None gives every hit
    max_count: int | None = None  # hits per file
    by_file: bool = False  # each file once, by its best passage; required and excluded words are judged on the file
    refresh: bool = True
    read_text: bool = True  # False leaves each hit's text unread until it is asked for, when it may have changed
    counting: bool = False  # in the order of paths, one hit may stand for `repeats` records of its log

    require_all: bool = False
    must: Sequence[str] = ()
    must_not: Sequence[str] = ()

    syntax: Literal["words", "fixed", "regex"] = "words"  # with "fixed" and "regex" a hit is a line
    case: Literal["sensitive", "ignore", "smart"] = "sensitive"
    whole_word: bool = False
    invert: bool = False

    globs: Sequence[str] = ()
    types: Sequence[str] = ()
    types_not: Sequence[str] = ()

    since: str | None = None
    until: str | None = None
    tz: str | None = None
    level: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    group: bool = False  # one hit for those that differ only in their variable parts

    sort: Literal["score", "path", "time"] = "score"

    ranking: Literal["default", "plain"] = "default"
    variant: str = "lucene"
    unit: Literal["passage", "file"] = "passage"
    k1: float | None = None  # None takes the ranking's default
    b: Mapping[str, float] = {}  # by field
    weights: Mapping[str, float] = {}  # by field
    stop_words: Sequence[str] | None = None  # None takes the built-in English ones
    synonyms: Sequence[Sequence[str]] = ()  # groups of words that count as one
    relevant: Sequence[str] = ()  # FILE or FILE:LINE
    expand: bool = False

    # These need a HybridIndex. A model is OWNER/NAME on the hub, or a folder that starts with ./, ../, ~ or /.
    hybrid: bool = False
    splade: bool = False
    fusion: str = "zscore"
    fusion_weight: float = 0.5  # of the models together; BM25 has the rest
    rerank: bool = False
    colbert: bool = False
    rerank_depth: int = 50
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    splade_model: str = "opensearch-project/opensearch-neural-sparse-encoding-v2-distill"
    rerank_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    colbert_model: str = "colbert-ir/colbertv2.0"
    query_prefix: str | None = None  # for the embedding model; None takes its own
    passage_prefix: str | None = None

    @property
    def uses_models(self) -> bool:
        return self.hybrid or self.splade or self.rerank or self.colbert

    def without_models(self) -> Self:
        return self.but(hybrid=False, splade=False, rerank=False, colbert=False)
