"""The breakdown of a hit that several retrievers and rerankers have scored."""

from __future__ import annotations

from collections.abc import Sequence

from bm25cli.cli.escaping import visible
from bm25cli.cli.terminal.breakdown import MOST_WORDS, Row, decimals, rounded
from bm25cli.hits import Adjustment, Hit


def staged_rows(hit: Hit, terms: list[Row], adjustments: Sequence[tuple[Adjustment, int]], explain: bool) -> list[Row]:
    """A stage with one part is one row. One with several has a heading, which gives their sum."""
    rows = []
    digits = decimals(hit.score)
    for stage in hit.stages:
        own = [(each, units) for each, units in adjustments if each.stage == stage.name]
        place = f"rank {stage.rank}, score {rounded(stage.score)}" if stage.rank else ""
        if len(own) == 1 and own[0][0].reason == stage.name:
            rows.append(Row(stage.name, own[0][1], note=place and f"   {place}"))
            continue
        parts = [Row(visible(each.reason), units, note=each.note and f"   {each.note}") for each, units in own]
        if not explain and len(parts) > MOST_WORDS:
            rest = sorted(parts, key=lambda row: -abs(row.units or 0))[MOST_WORDS - 1 :]
            names = ", ".join(row.label for row in rest)
            parts = [row for row in parts if row not in rest]
            parts.append(Row(f"{len(rest)} more", sum(row.units or 0 for row in rest), note=f"   {names}"))
        parts = [*terms, *parts] if stage is hit.stages[0] else parts
        share = sum(row.units or 0 for row in parts) / 10**digits
        rows.append(Row(f"{stage.name}: {place}, share {share:.{digits}f}"))
        for row in parts:
            row.label = "  " + row.label
        rows += parts
    return rows
