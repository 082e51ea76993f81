"""The moments that --since and --until name."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from unicodedata import normalize

from bm25cli.errors import Bm25Error
from bm25cli.search.logs.zones import EPOCH, zone

_SECONDS_IN = {
    "s sec secs second seconds 秒": 1,
    "m min mins minute minutes 分 分钟": 60,
    "h hr hrs hour hours 小时": 3600,
    "d day days 天": 86_400,
    "w wk week weeks 周": 604_800,
    "mo month months 个月": 30 * 86_400,
    "y yr year years": 365 * 86_400,
}
_DAYS_AGO = {"today": 0, "yesterday": 1, "今天": 0, "昨天": 1, "前天": 2}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_WORDS = (*_DAYS_AGO, *_WEEKDAYS, *(name[:3] for name in _WEEKDAYS))
_EXAMPLES = "2h, '3 days ago', yesterday, 14:00, 2026-03-01 or '2026-03-01 14:00'"

_AMOUNT = r"(\d+(?:\.\d+)?) ?([a-z]+|分钟|小时|个月|[秒分天周])[ ,]*"
_MOMENT = (
    rf"(?:(?P<word>{'|'.join(_DAY_WORDS)})|(?P<year>\d{{4}})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日号]?)?"
    r"(?:(?:[ t_]|(?<!\d))(?P<hour>\d\d?)[:时点](?P<minute>\d\d)(?:[:分](?:(?P<second>\d\d(?:[.,]\d+)?)秒?)?)?"
    r" ?(?P<half>am|pm)? ?(?P<zone>z|(?:utc|gmt)?(?:[+-][\d:]+)?))?"
)


def parse_moment(text: str, zone: tzinfo, *, end: bool, now: datetime | None = None) -> datetime:
    """The moment that `text` names, in `zone` unless it has its own. With `end`, a date alone is its last instant."""
    words = " ".join(normalize("NFKC", text).lower().split())
    now = (now or datetime.now(UTC)).astimezone(UTC)
    try:
        ago = _duration(words)
        moment = (now - ago).astimezone(zone) if ago is not None else _absolute(words, zone, end, now)
        moment = moment or _as_logs_write_it(words, zone, end, now)
        if moment is not None:
            moment.astimezone(UTC)  # fails at the ends of the calendar
            return moment
    except (ValueError, OverflowError, OSError) as error:
        raise Bm25Error(f"{text!r} is not a possible time: {error}. Type one like {_EXAMPLES}.") from None
    raise Bm25Error(_advice(text))


def _duration(words: str) -> timedelta | None:
    if words in ("now", "现在"):
        return timedelta()
    amounts = words.removeprefix("-").removesuffix("ago").removesuffix("前")
    amounts = re.sub("^an? ", "1 ", amounts)
    if amounts.startswith(("last ", "past ")):
        amounts = amounts[5:] if amounts[5:6].isdigit() else "1" + amounts[4:]
    if not re.fullmatch(f"(?:{_AMOUNT})+", amounts):
        return None
    units = {name: seconds for names, seconds in _SECONDS_IN.items() for name in names.split()}
    parts = re.findall(_AMOUNT, amounts)
    if any(unit not in units for _, unit in parts):
        return None
    return timedelta(seconds=sum(float(amount) * units[unit] for amount, unit in parts))


def _absolute(words: str, default_zone: tzinfo, end: bool, now: datetime) -> datetime | None:
    if epoch := re.fullmatch(r"@?(\d{10})(?:\.?(\d{3})\d*)?", words):
        return datetime.fromtimestamp(int(epoch[1]), default_zone).replace(microsecond=1000 * int(epoch[2] or 0))
    if month := re.fullmatch(r"(\d{4})[-/年](\d\d?)月?", words):
        from calendar import monthrange

        words = f"{month[1]}-{month[2]}-{monthrange(int(month[1]), int(month[2]))[1] if end else 1}"
    words = words.replace("noon", "12:00").replace("midnight", "0:00")
    found = re.fullmatch(_MOMENT, re.sub(r"(?<![\d:])(\d\d?) ?(am|pm)$", r"\1:00\2", words))
    if not words or not found:
        return None
    where = zone(found["zone"]) if found["zone"] else default_zone
    if found["year"]:
        day = date(int(found["year"]), int(found["month"]), int(found["day"]))
    else:
        day = now.astimezone(where).date()
        weekday = next((at for at, name in enumerate(_WEEKDAYS) if found["word"] in (name, name[:3])), None)
        day -= timedelta(days=_DAYS_AGO.get(found["word"], 0) if weekday is None else (day.weekday() - weekday) % 7)
    midnight = datetime(day.year, day.month, day.day, tzinfo=where)
    if not found["hour"]:
        # Where the clocks go back at midnight, the day ends with the second 23:59.
        return midnight.replace(hour=23, minute=59, second=59, microsecond=999_000, fold=1) if end else midnight
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    second, fraction = (found["second"] or "00")[:2], (found["second"] or "")[3:9]
    return midnight.replace(
        hour=hour, minute=int(found["minute"]), second=int(second), microsecond=int(fraction.ljust(6, "0"))
    )


def _as_logs_write_it(words: str, default_zone: tzinfo, end: bool, now: datetime) -> datetime | None:
    """A stamp copied from a log, or its start: `Mar 1 14:00`, `01/Mar/2026:14:00:05 +0000`, `1 March 2026`."""
    from bm25cli.analysis import log_formats
    from bm25cli.analysis.logs import BY_STAMP, record_cutter
    from bm25cli.kernels import clock

    # Formats with a year of two digits, or of numbers alone without a year, could be misread.
    formats = [
        each for each in log_formats.STAMPS if "%y" not in each and ("%b" in each or "%Y" in each or "%F" in each)
    ]
    cutter = record_cutter("\n".join([BY_STAMP, *formats]))
    stamp = words.strip("[]").title().replace("Gmt", "GMT").replace("Utc", "UTC")
    for rest in ("", ":00", " 23:59:59.999" if end else " 00:00:00"):
        reading = cutter.read(data := (stamp + rest).encode(errors="replace"))
        if reading is None or reading.stop != len(data) or reading.kind == clock.UNDATED:
            continue
        today = round(now.timestamp() * 1000)
        readings = {clock.instant(reading.stamp, reading.kind, today, day_first) for day_first in (False, True)}
        if len(readings) == 1:
            is_exact = reading.kind in (clock.UTC, clock.EITHER_ORDER_UTC)
            return (EPOCH + timedelta(milliseconds=readings.pop())).replace(tzinfo=UTC if is_exact else default_zone)
    return None


def _advice(text: str) -> str:
    if found := re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        first, second, year = map(int, found.groups())
        orders = dict.fromkeys([(first, second), (second, first)])
        readings = [f"{year}-{month:02}-{day:02}" for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31]
        if readings:
            return f"A date like {text!r} can be read day first or month first. Type {' or '.join(readings)}."
    return f"{text!r} is not a time. Type one like {_EXAMPLES}."
