"""A hit whose score comes from several stages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from math import fsum

from bm25cli.hits import Adjustment, Hit, Line, Stage, TermScore
from bm25cli.ranking.fusion import total
from bm25cli.search.passages import PassageHit

BM25 = "bm25"


class StagedHit(Hit):
    """Its terms and adjustments are those of its stages, each scaled from the stage's own score to its share."""

    def __init__(self, shown: PassageHit) -> None:
        self.shown = shown
        self.path = shown.path
        self.is_record = shown.is_record
        self.score = 0.0
        self._found: PassageHit | None = None
        self._stages: list[Stage] = []
        self._parts: dict[str, Callable[[], Sequence[Adjustment]]] = {}

    def add(self, stage: Stage, parts: Callable[[], Sequence[Adjustment]] = list) -> None:
        self._stages.append(stage)
        self._parts[stage.name] = parts
        self.score = total(self._stages)

    def add_bm25(self, stage: Stage, found: PassageHit) -> None:
        self._found = found
        self.add(stage, lambda: found.adjustments)

    def overrule(self, stage: Stage, parts: Sequence[Adjustment]) -> None:
        """The earlier stages have only chosen the hit."""
        self._stages = [Stage(each.name, each.rank, each.score, 0.0) for each in self._stages]
        self.add(stage, lambda: parts)

    @property
    def stages(self) -> Sequence[Stage]:
        return self._stages

    @property
    def terms(self) -> Sequence[TermScore]:
        stage = self._stages[0]
        if self._found is None or not (stage.share and stage.score):
            return ()
        terms = self._found.terms
        scale = stage.share / stage.score
        return [
            TermScore(t.term, t.word, t.tf, t.df, t.idf, t.tf_part, t.weight * scale, t.fields, t.origin) for t in terms
        ]

    @property
    def adjustments(self) -> Sequence[Adjustment]:
        found = []
        for stage in self._stages:
            parts = self._parts[stage.name]() if stage.share and stage.score else ()
            whole = stage.score if stage.name == BM25 else fsum(part.score for part in parts)
            if whole:
                found += [Adjustment(p.reason, p.score * stage.share / whole, p.note, stage.name) for p in parts]
            elif stage.share:
                found.append(Adjustment(stage.name, stage.share, stage=stage.name))
        return found

    @property
    def lines(self) -> Sequence[Line]:
        return self.shown.lines

    @property
    def best_line(self) -> Line:
        return self.shown.best_line

    def around(self, first: int, last: int) -> Sequence[Line]:
        return self.shown.around(first, last)

    @property
    def symbol(self) -> str | None:
        return self.shown.symbol

    @property
    def time(self) -> datetime | None:
        return self.shown.time

    @property
    def level(self) -> str | None:
        return self.shown.level
