"""The time zones that --tz names."""

from __future__ import annotations

import time
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from bm25cli.errors import Bm25Error

EPOCH = datetime(1970, 1, 1)
_OFFSET = r"(?:utc|gmt)?([+-])(\d\d?)(?::?([0-5]\d))?"


class _LocalZone(tzinfo):
    """The system's zone, with the offset that it has on each date. The standard library has only today's."""

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        wall = moment.replace(tzinfo=None, microsecond=0)
        return wall - EPOCH - timedelta(seconds=wall.timestamp())

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> str | None:
        return time.localtime(moment.timestamp()).tm_zone if moment else None

    def fromutc(self, moment: datetime) -> datetime:
        local = datetime.fromtimestamp(moment.replace(tzinfo=UTC, microsecond=0).timestamp())
        return local.replace(tzinfo=self, microsecond=moment.microsecond)


def zone(tz: str | None) -> tzinfo:
    """The zone with an IANA name or an offset; for None, the system's."""
    if tz is None or tz.lower() == "local":
        return _LocalZone()
    if tz.lower() in ("utc", "gmt", "z"):
        return UTC
    import re

    offset = re.fullmatch(_OFFSET, tz.lower())
    if offset and int(offset[2]) < 24:
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(tz)
    except (KeyError, ValueError, OSError):
        raise Bm25Error(
            f"{tz!r} is not a time zone. Use a name like Europe/Berlin, UTC or an offset like +08:00."
        ) from None
