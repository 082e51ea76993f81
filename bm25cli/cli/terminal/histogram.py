"""Hits over time: a row for each stretch, its bar coloured by level."""

from __future__ import annotations

from bm25cli.cli.streams import show
from bm25cli.cli.terminal.breakdown import EIGHTHS
from bm25cli.cli.terminal.cells import terminal_columns
from bm25cli.cli.terminal.moments import span, zone_of
from bm25cli.cli.terminal.style import BAR, BOLD, DIM, SYMBOL, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from bm25cli.cli.request import Request
    from bm25cli.search.logs.histogram import Bucket, Histogram

WIDEST_BAR = 100
# From the axis outwards: the name, the levels, the colour, and the sign where there is no colour.
BANDS = (
    ("error or worse", ("fatal", "error"), "31", "█"),
    ("warning", ("warning",), "33", "▒"),
    ("other", ("notice", "info", "debug", "trace", "unknown"), BAR, "░"),
)
# By unit: the part of a label that is shown when it changes, and the part that always is.
LABELS = {
    "second": ("%a %Y-%m-%d", "%H:%M:%S"),
    "minute": ("%a %Y-%m-%d", "%H:%M"),
    "hour": ("%a %Y-%m-%d", "%H:%M"),
    "day": ("", "%a %Y-%m-%d"),
    "week": ("", "%a %Y-%m-%d"),
    "month": ("%Y", "%b"),
    "year": ("", "%Y"),
}


def draw(found: Histogram, request: Request) -> None:
    if found.first is None or found.last is None:
        return
    style, buckets = Style(request), found.buckets
    totals = [sum(each) for each in zip(*(_by_band(bucket.levels) for bucket in buckets), strict=True)]
    is_mixed = sum(map(bool, totals)) > 1
    total = f"{found.count:,} hit{'s' * (found.count > 1)}"
    show(f"{style(total, BOLD)}  {style(span(found.first, found.last), SYMBOL)}")
    show()
    peak = max(bucket.count for bucket in buckets)
    labels = list(_labels(found))
    lead, digits = max(len(text) for text in labels), len(f"{peak:,}")
    cells = max(min(terminal_columns() - lead - digits - 7, WIDEST_BAR), 4)
    for label, bucket in zip(labels, buckets, strict=True):
        count = style(f"{bucket.count:>{digits},}", BOLD if bucket.count == peak else "" if bucket.count else DIM)
        bar = _bar(bucket, cells / peak, is_mixed, style)
        show(f"{style(label.rjust(lead), SYMBOL)}  {count} {style('│', DIM)}{bar}")
    key = [
        f"{style('█' if style.color else sign, color)} {total:,} {name}"
        for (name, _, color, sign), total in zip(BANDS, totals, strict=True)
        if total and is_mixed
    ]
    show()
    show("   ".join([style(f"{found.step} {found.unit}{'s' * (found.step > 1)} a row", DIM), *key]))


def _labels(found: Histogram) -> Iterator[str]:
    seldom, always = LABELS[found.unit]
    shows_zone = "%H" in always and len({bucket.start.utcoffset() for bucket in found.buckets}) > 1
    before = ""
    for bucket in found.buckets:
        lead = bucket.start.strftime(seldom)
        zone = f" {zone_of(bucket.start):<5}" if shows_zone else ""
        yield f"{lead if lead != before else ''} {bucket.start.strftime(always)}{zone}".lstrip()
        before = lead


def _by_band(levels: Mapping[str, int]) -> list[int]:
    return [sum(levels.get(level, 0) for level in names) for _, names, _, _ in BANDS]


def _bar(bucket: Bucket, scale: float, is_mixed: bool, style: Style) -> str:
    """No band is too small to see: one error among a million records gets its cell."""
    bands = [(count, band) for count, band in zip(_by_band(bucket.levels), BANDS, strict=True) if count]
    bar, done, drawn = "", 0, 0
    for count, (_, _, color, sign) in bands:
        done += count
        eighths = round(done * scale * 8) - 8 * drawn
        is_shaded = is_mixed and not style.color
        if done < bucket.count or is_shaded:
            piece = (sign if is_shaded else "█") * max(round(eighths / 8), 1)
        else:
            piece = "█" * (max(eighths, 1) // 8) + EIGHTHS[max(eighths, 1) % 8].strip()
        bar, drawn = bar + style(piece, color), drawn + len(piece)
    return bar
