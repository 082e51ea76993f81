"""Tells logs from other text, and gives the cutter for a log's format.

A format is a text: a first line that says what starts a record, then the patterns to try, one a line.
"""

from __future__ import annotations

from bm25cli.analysis import levels, log_formats
from bm25cli.kernels import keyed_fields, records, severity
from bm25cli.sources.names import is_log_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

JUDGED_HEAD = 16 << 10  # the bytes of a file that decide whether it is a log
BY_STAMP = "stamps"  # a record starts at a line with a stamp
BY_LINE = "lines"  # a record starts at every line that is no part of a stack trace

ANYWHERE = "%*"
KEYED = "%k"

_SOURCE_EXTENSIONS = frozenset(log_formats.SOURCE_EXTENSIONS.encode().split())
_LEVEL_WORDS = severity.level_vocabulary(
    [names.encode() for names in levels.NAMES],
    [names.encode() for names in levels.DOUBTFUL_NAMES],
    log_formats.LEVEL_KEYS.encode(),
)
_KEYS = keyed_fields.key_vocabulary(
    log_formats.TIME_KEYS.encode(),
    log_formats.LEVEL_KEYS.encode(),
    log_formats.WRAPPER_KEYS.encode(),
    log_formats.SPARE_LEVEL_KEYS.encode(),
    log_formats.INFO_TIME_KEYS.encode(),
)
_cutters: dict[str, records.RecordCutter] = {}
_patterns: dict[str, str] = {}


def detect_log(name: bytes, head: bytes, patterns: Sequence[str] = ()) -> str | None:
    """The format of the log that starts with `head`, or None if it is no log. `patterns` are the user's own."""
    own = [_checked(pattern) for pattern in patterns] if patterns else []
    if name.rpartition(b".")[2] in _SOURCE_EXTENSIONS:
        return None
    named = is_log_name(name)
    if not (named or own or records.may_hold_stamps(head)):
        first_line = record_cutter(BY_LINE).read(head)
        if first_line is None or not first_line.level:
            return None
    from bm25cli.analysis.log_detection import detect

    return detect(name, named, head, own)


def _checked(pattern: str) -> str:
    if pattern not in _patterns:
        from bm25cli.analysis.log_patterns import normalised

        _patterns[pattern] = normalised(pattern)
    return _patterns[pattern]


def record_cutter(format: str) -> records.RecordCutter:
    cutter = _cutters.get(format)
    if cutter is None:
        mode, *patterns = format.split("\n")
        groups = {"": "", ANYWHERE: "", KEYED: ""}
        for pattern in patterns:
            place = pattern[:2] if pattern[:2] in groups else ""
            groups[place] += pattern.removeprefix(place) + "\n"
        at_start, anywhere, keyed = (group.encode() for group in groups.values())
        cutter = records.RecordCutter(mode == BY_LINE, at_start, anywhere, keyed, _LEVEL_WORDS, _KEYS)
        _cutters[format] = cutter
    return cutter
