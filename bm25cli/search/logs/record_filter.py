"""The filters on log records' times and levels, and what they cannot judge."""

from __future__ import annotations

from bm25cli.analysis.levels import parse_level
from bm25cli.errors import Bm25Error
from bm25cli.kernels.clock import NO_TIME
from bm25cli.search.logs.clocks import is_unclear, milliseconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.options import SearchOptions
    from bm25cli.search.context import Context
    from bm25cli.search.files.snapshot import Snapshot

_MOST_NOTES = 10
_FACTS = ("records", "with time", "with level", "date order")
UNCLEAR_DATES = "its dates could have the day or the month first"
SAY_DATE_ORDER = "Say which with --date-order dmy or mdy, or date_order in the settings."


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
        self.since, self.until = time_window(options)
        self.logs = log_files(context.snapshot, allowed)
        by_time = bool(options.since or options.until)
        if by_time or options.sort == "time":
            require_date_order(self.logs, options)
        if by_time:
            flag = "--since" if options.since else "--until"
            require_times(self.logs, flag)
            self._report("time", flag, [log.with_time for log in self.logs], notes)
        if self.level:
            if not any(log.with_level for log in self.logs):
                raise _inapplicable(self.logs, "--level", "level", "search for the word")
            self._report("level", "--level", [log.with_level for log in self.logs], notes)

    def _report(self, what: str, flag: str, judged: list[int], notes: list[str]) -> None:
        lacking = [
            (log, log.records - count) for log, count in zip(self.logs, judged, strict=True) if count < log.records
        ]
        for log, count in lacking[:_MOST_NOTES]:
            notes.append(f"{log.label}: {flag} left out {count:,} of {log.records:,} records that have no {what}")
        if rest := lacking[_MOST_NOTES:]:
            notes.append(
                f"{flag} left out {sum(count for _, count in rest):,} such records in {len(rest):,} more files"
            )


def require_times(logs: Sequence[LogFile], flag: str) -> None:
    if not any(log.with_time for log in logs):
        raise _inapplicable(logs, flag, "time", "describe their time stamps with log_formats in the settings")


def _inapplicable(logs: Sequence[LogFile], flag: str, what: str, fix: str) -> Bm25Error:
    cause = f"no record here has a {what}" if logs else "no file here was recognised as a log"
    return Bm25Error(f"{flag} cannot be applied: {cause}\nLeave it out, or {fix}.")


def time_window(options: SearchOptions) -> tuple[int, int]:
    """Milliseconds since 1970, both included. An open end is beyond any time."""
    since, until = NO_TIME, -NO_TIME
    if options.since or options.until:
        from bm25cli.search.logs.moments import parse_moment
        from bm25cli.search.logs.zones import zone

        if options.since:
            since = milliseconds_of(parse_moment(options.since, zone(options.tz), end=False))
        if options.until:
            until = milliseconds_of(parse_moment(options.until, zone(options.tz), end=True))
        if since > until:
            raise Bm25Error(f"--since {options.since} is later than --until {options.until}")
    return since, until


def unclear_dates(logs: Sequence[LogFile], options: SearchOptions) -> list[str]:
    return [log.label for log in logs if is_unclear(log.date_order, options)]


def require_date_order(logs: Sequence[LogFile], options: SearchOptions) -> None:
    for label in unclear_dates(logs, options):
        raise unclear_dates_error(label)


def unclear_dates_error(label: str) -> Bm25Error:
    return Bm25Error(f"{label}: {UNCLEAR_DATES}\n{SAY_DATE_ORDER}")


def log_files(snapshot: Snapshot, allowed: Sequence[bytearray] | None) -> list[LogFile]:
    logs: dict[tuple[int, int], LogFile] = {}
    for number, view in enumerate(snapshot.views):
        mask = allowed[number] if allowed else view.in_scope
        for at, segment in enumerate(view.catalog.segments):
            if not segment.records:
                continue
            records, with_time, with_level, date_order = (segment.column(f"extent {name}").get for name in _FACTS)
            for extent, file in enumerate(view.catalog.owners(at)):
                if 0 <= file < len(mask) and mask[file] and records(extent):
                    log = logs.get((number, file)) or logs.setdefault((number, file), LogFile(view.label(file)))
                    log.records += records(extent)
                    log.with_time += with_time(extent)
                    log.with_level += with_level(extent)
                    log.date_order |= date_order(extent)
    return [logs[key] for key in sorted(logs)]
