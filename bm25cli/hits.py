"""What a search returns."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from datetime import datetime


class Printable:
    """Prints its attributes, as a dataclass would."""

    __slots__ = ()

    def __repr__(self) -> str:
        names = self.__slots__ or vars(self)
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


class FieldCount(Printable):
    """One field's input to a term's score: it adds `weight * count / (1 - b + b * length / average)` to tf′."""

    __slots__ = ("average", "b", "count", "field", "length", "weight")

    def __init__(self, field: str, count: int, length: int, average: float, weight: float, b: float) -> None:
        self.field = field
        self.count = count
        self.length = length
        self.average = average
        self.weight = weight
        self.b = b


class TermScore(Printable):
    """One term's share of a hit's score."""

    __slots__ = ("df", "fields", "idf", "origin", "term", "tf", "tf_part", "weight", "word")

    def __init__(
        self,
        term: str,
        word: str,
        tf: int,
        df: int,
        idf: float,
        tf_part: float,
        weight: float = 1.0,
        fields: Sequence[FieldCount] = (),
        origin: str = "query",
    ) -> None:
        self.term = term  # as indexed: folded and stemmed
        self.word = word  # the query word that it stands for, or is a part or a character of
        self.tf = tf
        self.df = df
        self.idf = idf
        self.tf_part = tf_part
        self.weight = weight
        self.fields = fields
        self.origin = origin  # "query", or what added the term, such as "feedback"

    @property
    def score(self) -> float:
        return self.weight * self.idf * self.tf_part


class Adjustment(Printable):
    """A share of a hit's score that belongs to no one term."""

    __slots__ = ("note", "reason", "score", "stage")

    def __init__(self, reason: str, score: float, note: str = "", stage: str = "") -> None:
        self.reason = reason
        self.score = score
        self.note = note
        self.stage = stage  # the name of the Stage whose share it is part of


class Stage(Printable):
    """What one retriever or reranker made of a hit, and how much of the hit's score is due to it."""

    __slots__ = ("name", "rank", "score", "share")

    def __init__(self, name: str, rank: int, score: float, share: float) -> None:
        self.name = name
        self.rank = rank
        self.score = score  # on its own scale
        self.share = share


class Line(Printable):
    """A line of a file, without its line end."""

    __slots__ = ("column", "data", "ending", "matches", "number", "offset")

    def __init__(
        self, number: int, offset: int, data: bytes, matches: Sequence[tuple[int, int]] = (), ending: bytes = b"\n"
    ) -> None:
        self.number = number
        self.offset = offset  # of its first byte in the file
        self.data = data  # UTF-8, though a file's stray bytes stay as they are
        self.matches = matches  # byte ranges of `data`, in order, not overlapping
        self.ending = ending
        self.column = 0  # the line's bytes before `data`, in a passage that starts inside a very long line

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")


class Group(Printable):
    """The hits that one hit stands for. `template` is what their first lines share, with `<*>` for the rest."""

    __slots__ = ("count", "first", "last", "template")

    def __init__(self, count: int, first: datetime | None, last: datetime | None, template: str) -> None:
        self.count = count
        self.first = first
        self.last = last
        self.template = template


class Hit:
    """A passage, or one line in an exact search. Its score is the sum over `terms` and `adjustments`.

    Each kind of search has a subclass, which may work out the text and the explanation only when they are asked for.
    """

    rank: int = 0
    path: str  # starts with PATH as it was given; empty for standard input
    host: str = ""  # of a hit from a cluster, whose `path` is HOST:PATH
    score: float
    is_record: bool = False  # of a log
    group: Group | None = None  # with the option `group`
    repeats: int = 1  # with the option `counting`: the hits that this one stands for
    continues: bool = False  # in a tail: these are further lines of a record that was already given

    @property
    def terms(self) -> Sequence[TermScore]:
        return ()

    @property
    def adjustments(self) -> Sequence[Adjustment]:
        return ()

    @property
    def stages(self) -> Sequence[Stage]:
        """In a search with models, their shares sum to the score too. The terms are part of the first one's."""
        return ()

    @property
    def lines(self) -> Sequence[Line]:
        """Every line of the hit, as the file has it now. Never empty."""
        raise NotImplementedError

    @property
    def best_line(self) -> Line:
        return max(self.lines, key=lambda line: len(line.matches))

    def only_line(self) -> tuple[int, bytes] | None:
        """The number and the data of a hit's single line, if those are quicker to get than its matches."""
        return None

    def around(self, first: int, last: int) -> Sequence[Line]:
        """Those of the file's lines `first` to `last` that exist, inside the hit or not."""
        return [line for line in self.lines if first <= line.number <= last]

    @property
    def symbol(self) -> str | None:
        """The definition or heading that the best line stands under. A comment belongs to the definition below it."""
        return None

    @property
    def time(self) -> datetime | None:
        """A log record's time, with its zone."""
        return None

    @property
    def level(self) -> str | None:
        return None

    @property
    def line(self) -> int:
        return self.best_line.number

    @property
    def text(self) -> str:
        return self.best_line.text

    @property
    def raw(self) -> bytes:
        """The best line's bytes, with its line end."""
        return self.best_line.data + self.best_line.ending

    @property
    def start_line(self) -> int:
        return self.lines[0].number

    @property
    def end_line(self) -> int:
        return self.lines[-1].number

    @property
    def passage(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def __repr__(self) -> str:
        return f"<Hit {self.rank} {self.path}:{self.line} {self.score:.3f}>"


class Results:
    """Hits, found as they are iterated over, once. The other attributes are complete when the iteration ends."""

    def __init__(self) -> None:
        self.hits: Iterator[Hit] = iter(())
        self.exact = False  # each hit is a line
        self.is_cut = False  # `top` left hits out
        self.missing: list[str] = []  # query words that occur nowhere
        self.notes: list[str] = []  # what the user should know, such as that the index was rebuilt
        self.problems: list[str] = []  # files that could not be read; the command's status becomes 2
        self.documents = 0  # N in the formulas
        self.k1 = 0.0

    def __iter__(self) -> Iterator[Hit]:
        return self.hits

    def __next__(self) -> Hit:
        return next(self.hits)
