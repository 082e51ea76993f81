"""What a log record's stored stamp means once the file's mtime and the order of day and month are known.

Kinds UTC and WALL_CLOCK store milliseconds since 1970. The others store the date's numbers as written, then the time.
"""

from __future__ import annotations

NO_TIME = -(2**62)  # the milliseconds of what has no time: before any other

# The kinds of stamp.
UNDATED = 0
UTC = 1
WALL_CLOCK = 2
NO_YEAR = 3
EITHER_ORDER = 4
EITHER_ORDER_UTC = 5

# What a log's dates show about the order of day and month, as bits.
MONTH_FIRST = 1
DAY_FIRST = 2
HAS_EITHER_ORDER = 4  # it has stamps of the EITHER_ORDER kinds

LEVEL_MASK = 7  # marks = level | kind << KIND_SHIFT
KIND_SHIFT = 3
RECORD_MARK = 64  # the index adds this to the marks of every log record


def kind_in(marks: int) -> int:
    return marks >> KIND_SHIFT & 7


def days_since_1970(year: int, month: int, day: int) -> int:
    if month < 3:  # a year that starts in March has its leap day last
        year -= 1
        month += 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * (month - 3) + 2) // 5 + day - 719469


def as_written(year: int, first: int, second: int, time_ms: int) -> int:
    """A zone can push `time_ms` up to a day either way, so each date has room for three days."""
    return (((year * 32 + first) * 32 + second) << 28) + time_ms + 86_400_000


def instant(stamp: int, kind: int, modified_ms: int, day_first: bool) -> int:
    """Milliseconds since 1970: UTC where the stamp had a zone, else the wall clock read as if it were UTC."""
    if kind < NO_YEAR:
        return stamp
    time_ms = (stamp & 0xFFFFFFF) - 86_400_000
    day = stamp >> 28 & 31
    month = stamp >> 33 & 31
    if kind != NO_YEAR:
        if month > 12 or (day_first and day <= 12):
            month, day = day, month
        return days_since_1970(stamp >> 38, month, day) * 86_400_000 + time_ms
    # The latest such date that is not after the mtime, with two days' grace for zones and clocks.
    last_day = max(modified_ms, 0) // 86_400_000 + 2
    year = 1970 + last_day // 365
    while True:
        days = days_since_1970(year, month, day)
        if days <= last_day and (month != 2 or day != 29 or days != days_since_1970(year, 3, 1)):
            return days * 86_400_000 + time_ms
        year -= 1


def order_evidence(stamp: int) -> int:
    """For the EITHER_ORDER kinds: the one order that is possible, or 0 if both are."""
    if stamp >> 33 & 31 > 12:
        return DAY_FIRST
    return MONTH_FIRST if stamp >> 28 & 31 > 12 else 0
