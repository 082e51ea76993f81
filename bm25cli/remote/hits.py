"""A hit from a cluster. Its words are marked and its best line is chosen by the code that does so for local hits."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from bm25cli.analysis.structure import cutter_for
from bm25cli.hits import Adjustment, Line, TermScore
from bm25cli.kernels.cuts import STAMP, Cuts
from bm25cli.remote.cluster import Json
from bm25cli.remote.ledger import path_in
from bm25cli.remote.schema import RECORD
from bm25cli.remote.scoring import Scoring
from bm25cli.search.context import Context
from bm25cli.search.files.reading import Text
from bm25cli.search.logs.clocks import Zone
from bm25cli.search.passages import PassageHit
from bm25cli.sources.names import COMPRESSED_ENDINGS


def label_of(source: Json) -> str:
    return f"{_host_in(source)}:{os.fsdecode(path_in(source))}"


def _host_in(source: Json) -> str:
    return str(source["host"]).encode(errors="replace").decode()


def text_of(source: Json) -> Text:
    return Text(source["text"].encode(errors="replace"), source["offset"], source["line"])


class Search:
    """What the hits of one search share; to them it is what an Execution is to local ones."""

    def __init__(self, context: Context, scoring: Scoring, read_lines: Callable[[str, int, int], list[Line]]) -> None:
        self.context = context
        self.scoring = scoring
        self.read_lines = read_lines
        self.zone = Zone(context.options.tz)

    def has_fields(self, hit: PassageHit) -> bool:
        return not hit.is_record


class RemoteHit(PassageHit):
    execution: Any
    has_neighbours = False

    def __init__(self, search: Search, found: Json) -> None:
        self.execution = search
        self._source: Json = found["_source"]
        self._explanation: Json | None = found.get("_explanation")
        self.host = _host_in(self._source)
        self.score = float(found["_score"] or 0)

    @property
    def path(self) -> str:  # type: ignore[override]
        return label_of(self._source)

    @property
    def is_record(self) -> bool:  # type: ignore[override]
        return bool(self._source["kind"] == RECORD)

    @cached_property
    def breakdown(self) -> tuple[list[TermScore], list[Adjustment]]:
        if self._explanation is None:
            return [], [Adjustment("no breakdown was asked for", self.score)]
        scoring: Scoring = self.execution.scoring
        return scoring.breakdown(self._explanation, self.score, lambda clause: self.find(clause, 1))

    @property
    def terms(self) -> Sequence[TermScore]:
        return self.breakdown[0]

    @property
    def adjustments(self) -> Sequence[Adjustment]:
        return self.breakdown[1]

    @property
    def time(self) -> datetime | None:
        zone: Zone = self.execution.zone
        return zone.moment(self._source["time"]) if "time" in self._source else None

    @property
    def level(self) -> str | None:
        return self._source.get("level")

    @cached_property
    def _passage(self) -> Text:
        return text_of(self._source)

    def read(self) -> Text:
        return self._passage

    def spans(self) -> list[tuple[int, int, int]]:
        text = self._passage
        if self.is_record:
            # The matcher does not check these, and they come from outside.
            start, end = (min(max(len(text.data) + at, 0), len(text.data)) for at in self._source.get("stamp", (0, 0)))
            return [(start, end, STAMP)]
        if self._spans is None:
            cuts, name = Cuts(), path_in(self._source)
            cutter = cutter_for(name.rpartition(b".")[0] if name.endswith(COMPRESSED_ENDINGS) else name)
            cutter.cut(text.data, cuts, text.offset == 0)
            spans = iter(cuts.spans[: 3 * cuts.span_count])
            self._spans = list(zip(spans, spans, spans, strict=True))
        return self._spans

    def around(self, first: int, last: int) -> Sequence[Line]:
        found = {line.number: line for line in self.lines}
        if max(first, 1) not in found or last not in found:
            found = {line.number: line for line in self.execution.read_lines(self._source["file"], first, last)} | found
        return [found[number] for number in sorted(found) if first <= number <= last]
