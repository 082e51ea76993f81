"""The filters on log records' times and levels, and what they cannot judge."""

from __future__ import annotations

from bm25cli.analysis.levels import parse_level
from bm25cli.errors import Bm25Error
from bm25cli.search.timing import DAY_FIRST, EITHER_ORDER, MONTH_FIRST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.search.context import Context

_EARLIEST = -(2**62)
_LATEST = 2**62
_MOST_NOTES = 10


class LogFile:
    def __init__(self, label: str) -> None:
        self.label = label or "standard input"
        self.records = 0
        self.with_time = 0
        self.with_level = 0
        self.date_order = 0


class RecordFilter:
    """`since` and `until` are milliseconds since 1970, both included."""

    def __init__(self, context: Context, allowed: Sequence[bytearray] | None, notes: list[str]) -> None:
        options = context.options
        self.level = parse_level(options.level) if options.level else 0
        self.since, self.until = _EARLIEST, _LATEST
        if options.since or options.until:
            from bm25cli.search.times import parse_moment, zone

            if options.since:
                self.since = round(parse_moment(options.since, zone(options.tz), end=False).timestamp() * 1000)
            if options.until:
                self.until = round(parse_moment(options.until, zone(options.tz), end=True).timestamp() * 1000)
            if self.since > self.until:
                raise Bm25Error(f"--since {options.since} is later than --until {options.until}")
        self.logs = log_files(context, allowed)
        by_time = bool(options.since or options.until)
        for log in self.logs if (by_time or options.sort == "time") and not options.date_order else ():
            if log.date_order in (EITHER_ORDER, EITHER_ORDER | MONTH_FIRST | DAY_FIRST):
                raise Bm25Error(
                    f"{log.label}: its dates could have the day or the month first\n"
                    "Say which with --date-order dmy or mdy, or date_order in the settings."
                )
        if by_time:
            self._report("time", "--since" if options.since else "--until", [log.with_time for log in self.logs], notes)
        if self.level:
            self._report("level", "--level", [log.with_level for log in self.logs], notes)

    def _report(self, what: str, flag: str, judged: list[int], notes: list[str]) -> None:
        if not any(judged):
            cause = f"no record here has a {what}" if self.logs else "no file here was recognised as a log"
            fix = (
                "describe their time stamps with log_formats in the settings"
                if what == "time"
                else "search for the word"
            )
            raise Bm25Error(f"{flag} cannot be applied: {cause}\nLeave it out, or {fix}.")
        lacking = [
            (log, log.records - count) for log, count in zip(self.logs, judged, strict=True) if count < log.records
        ]
        for log, count in lacking[:_MOST_NOTES]:
            notes.append(f"{log.label}: {flag} left out {count:,} of {log.records:,} records that have no {what}")
        if rest := lacking[_MOST_NOTES:]:
            notes.append(
                f"{flag} left out {sum(count for _, count in rest):,} such records in {len(rest):,} more files"
            )


def log_files(context: Context, allowed: Sequence[bytearray] | None) -> list[LogFile]:
    logs: dict[tuple[int, int], LogFile] = {}
    for number, view in enumerate(context.snapshot.views):
        mask = allowed[number] if allowed else view.in_scope
        for at, segment in enumerate(view.catalog.segments):
            for extent, file in enumerate(view.catalog.owners(at)) if segment.records else ():
                if 0 <= file < len(mask) and mask[file] and (records := segment.of_extent("records", extent)):
                    log = logs.get((number, file)) or logs.setdefault((number, file), LogFile(view.label(file)))
                    log.records += records
                    log.with_time += segment.of_extent("with time", extent)
                    log.with_level += segment.of_extent("with level", extent)
                    log.date_order |= segment.of_extent("date order", extent)
    return [logs[key] for key in sorted(logs)]
