"""What the stages of one search share."""

from __future__ import annotations

from bm25cli.kernels.matcher import Matcher
from bm25cli.kernels.scorer import Formula
from bm25cli.ranking.formulas import CURVES, idf
from bm25cli.ranking.model import Model
from bm25cli.search.parser import Parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from bm25cli.analysis.analyzer import Analyzer
    from bm25cli.options import SearchOptions
    from bm25cli.search.file_classes import FileClasses
    from bm25cli.search.files.snapshot import Snapshot
    from bm25cli.search.logs.clocks import Clocks
    from bm25cli.search.phrases import Phrase
    from bm25cli.search.query import Clause, Term


class Context:
    def __init__(self, snapshot: Snapshot, analyzer: Analyzer, options: SearchOptions, query: str) -> None:
        self.snapshot = snapshot
        self.analyzer = analyzer
        self.options = options
        self.query = query
        self.model = model = Model(options)
        self.documents = snapshot.totals["passages"]
        self.averages = snapshot.averages(not model.is_plain)
        self.formula = Formula(
            CURVES[model.variant], model.k1, model.weights, model.b, self.averages, not model.is_plain
        )
        self.parser = Parser(snapshot, analyzer, options)
        self.clauses = self.parser.parse(query)
        self.must = [clause for text in options.must for clause in self.required_by(text)]
        self.must_not = [self.parser.parse_as_one(text) for text in options.must_not]
        self.frequencies: dict[str, int] = {}
        self.idfs: dict[str, float] = {}  # by term
        self.weigh: Callable[[Term], float] | None = None  # what relevance feedback puts in the place of idf
        self._phrases: dict[Clause, Phrase] = {}
        self._matcher: Matcher | None = None
        self._classes: FileClasses | None = None
        self._clocks: Clocks | None = None
        self.read_last: object = None  # whose text the matcher holds

    def required_by(self, text: str) -> list[Clause]:
        return [clause for clause in self.parser.parse(text) if clause.is_required] or [self.parser.parse_as_one(text)]

    def frequency(self, term: Term) -> int:
        if term.text not in self.frequencies:
            self.frequencies[term.text] = self.snapshot.frequency(term.key)
        return self.frequencies[term.text]

    def idf(self, term: Term) -> float:
        if term.text not in self.idfs:
            self.idfs[term.text] = (
                self.weigh(term) if self.weigh else idf(self.model.variant, self.documents, self.frequency(term))
            )
        return self.idfs[term.text]

    def worth(self, clause: Clause) -> float:
        return clause.weight * sum(map(self.idf, clause.terms))

    def phrase(self, clause: Clause) -> Phrase:
        if clause not in self._phrases:
            from bm25cli.search.phrases import Phrase

            self._phrases[clause] = Phrase(self.snapshot, clause)
        return self._phrases[clause]

    def add_clauses(self, clauses: Sequence[Clause]) -> None:
        self.clauses += clauses
        self._matcher = self.read_last = None

    @property
    def matcher(self) -> Matcher:
        if self._matcher is None:
            initials = bytearray(256) if self.analyzer.keeps_initials else bytearray(b"\1" * 256)
            for clause in (*self.clauses, *self.must, *self.must_not):
                for initial in clause.initials:
                    initials[initial] = 1
            self._matcher = Matcher(self.analyzer.new_scanner(), bytes(initials))
        return self._matcher

    def matcher_on(self, data: bytes, stamp: Sequence[int] = (0, 0), reader: object = None) -> Matcher:
        """The matcher, once it has read a text less its time stamp. `reader` stays `read_last` until the next call."""
        matcher = self.matcher
        matcher.read(data, stamp[0], stamp[1])
        self.read_last = reader
        return matcher

    @property
    def classes(self) -> FileClasses:
        if self._classes is None:
            from bm25cli.search.file_classes import FileClasses

            self._classes = FileClasses(self)
        return self._classes

    @property
    def clocks(self) -> Clocks:
        if self._clocks is None:
            from bm25cli.search.logs.clocks import Clocks

            self._clocks = Clocks(self.snapshot, self.options)
        return self._clocks
