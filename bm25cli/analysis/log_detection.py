"""Works out from a file's head whether it is a log, and which patterns read it."""

from __future__ import annotations

from itertools import pairwise

from bm25cli.analysis import log_formats
from bm25cli.analysis.logs import ANYWHERE, BY_LINE, BY_STAMP, KEYED, record_cutter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from bm25cli.kernels.stamps import Reading

    Header = tuple[bytes, Reading]

_SAMPLE_LINES = 48
_BANNER_LINES = 40
_LAST_LEVEL_COLUMN = 4
_MONTH_MS = 31 * 86_400_000
_COMMENT_MARKS = (b"#", b"//", b"/*", b"*", b";", b"--", b"<!--", b">", b"- [")

_EVERY_LOG = [*log_formats.COMMON, *(KEYED + pattern for pattern in log_formats.KEYED)]
_SURE = [*log_formats.HEADERS, *log_formats.STAMPS, *(KEYED + pattern for pattern in log_formats.STAMPS)]
_LOOSE = [ANYWHERE + pattern for pattern in log_formats.STAMPS]


def detect(name: bytes, named: bool, head: bytes, own: list[str]) -> str | None:
    """`named` says that the name is a log's; `own` are the user's patterns."""
    words = name.decode("ascii", "replace").lower().replace("-", ".").split(".")
    if not named and words[0] in log_formats.CHANGELOG_NAMES.split():
        return None
    lines = head.split(b"\n")
    patterns = own + _EVERY_LOG
    patterns = own + _sure_patterns(_unstamped(patterns, lines)) + _EVERY_LOG
    headers = _headers(patterns, lines)
    is_table = not named and words[-1] in log_formats.TABLE_EXTENSIONS.split()

    for extra in _doubtful_patterns(headers, named):
        if _reads_as_log(_headers([*patterns, extra], lines), named):
            patterns.append(extra)
            break
    headers = _headers(patterns, lines)
    column = _level_column(patterns, [header for header in headers if header[1].stop])
    if column is not None:
        patterns.insert(0, column)
        headers = _headers(patterns, lines)

    stamped = [header for header in headers if header[1].stop]
    if not named and (_is_signed(stamped) or (is_table and not _have_levels(stamped))):
        return None
    if _reads_as_log(headers, named):
        is_json = all(line.lstrip(b"\0\xef\xbb\xbf").startswith(b"{") for line, _ in stamped)
        return _format(BY_LINE if is_json else BY_STAMP, patterns)
    if named or (not is_table and _have_levels(headers) and _has_routine_level(headers)):
        return _format(BY_LINE, patterns)
    return None


def _format(mode: str, patterns: Iterable[str]) -> str:
    return "\n".join([mode, *dict.fromkeys(patterns)])


def _headers(patterns: Iterable[str], lines: Iterable[bytes]) -> list[Header]:
    """The lines that are no part of a stack trace, and what the patterns read in them."""
    read = record_cutter(_format(BY_LINE, patterns)).read
    return [(line, reading) for line in lines if (reading := read(line)) is not None]


def _stamped(patterns: Iterable[str], lines: Iterable[bytes]) -> list[Header]:
    return [header for header in _headers(patterns, lines) if header[1].stop]


def _unstamped(patterns: Iterable[str], lines: Iterable[bytes]) -> list[bytes]:
    read = record_cutter(_format(BY_LINE, patterns)).read
    return [line for line in lines if (reading := read(line)) is None or not reading.stop]


def _sure_patterns(lines: list[bytes]) -> list[str]:
    """The patterns for those of the lines that begin with a stamp or have one under a key."""
    lines = [line for line, _ in _stamped(_SURE, lines)]
    found = []
    for pattern in _SURE:
        if not lines:
            break
        if _stamped([pattern], lines):
            found.append(pattern)
            lines = _unstamped([pattern], lines)
    return found


def _doubtful_patterns(headers: list[Header], named: bool) -> Iterable[str]:
    """Patterns that could also match by chance, if there is enough to say for them. Best first."""
    rest = [line for line, reading in headers if not reading.stop and not line.startswith(_COMMENT_MARKS)]
    stamped = sum(reading.stop != 0 for _, reading in headers)
    for candidates in (_LOOSE, log_formats.WEAK):
        lines = [line for line, _ in _stamped(candidates, rest)]
        if not lines:
            continue
        sample = lines[:_SAMPLE_LINES]
        # Where two patterns read the same lines, the stamp that comes first in them is the record's.
        matches = {pattern: _stamped([pattern], sample) for pattern in candidates}
        best = max(matches, key=lambda pattern: (len(matches[pattern]), -_offset(matches[pattern])))
        found = matches[best]
        if _have_levels(found):
            is_likely = not stamped or len(lines) >= 3
        else:  # continuation lines hold dates too, so the pattern has to account for much of the head
            is_likely = len(lines) > 2 * stamped and len(lines) >= len(rest) // 3
            is_likely = is_likely and (named or (len(found) >= 3 and _is_a_series(best, found)))
        if is_likely:
            yield best


def _offset(found: list[Header]) -> int:
    return sum(reading.start for _, reading in found)


def _is_a_series(pattern: str, found: list[Header]) -> bool:
    """Whether full stamps follow each other closely and in order, unlike dates in a table or numbers in a list."""
    if pattern != "%s" and not pattern.startswith(ANYWHERE):
        return False
    times = [reading.stamp for _, reading in found]
    rising = sum(earlier <= later for earlier, later in pairwise(times))
    has_text = all(len(line) > reading.stop + 2 for line, reading in found)
    return has_text and 4 * rising >= 3 * (len(times) - 1) and (pattern != "%s" or times[-1] - times[0] < _MONTH_MS)


def _have_levels(headers: list[Header]) -> bool:
    return 2 * sum(reading.level != 0 for _, reading in headers) > len(headers)


def _has_routine_level(headers: list[Header]) -> bool:
    """Notes and compilers say `Warning:` and `error:` too, but only logs say `info`."""
    return any(0 < reading.level <= 3 and not line.lower().startswith(b"note") for line, reading in headers)


def _is_signed(stamped: list[Header]) -> bool:
    """An old changelog's entries start with a full time stamp and end with an address."""
    names = [line[reading.stop :].split() for line, reading in stamped]
    return bool(names) and all(2 <= len(name) <= 5 and name[0].istitle() and _is_address(name[-1]) for name in names)


def _is_address(word: bytes) -> bool:
    return b"@" in word and word.endswith((b">", b")"))


def _reads_as_log(headers: list[Header], named: bool) -> bool:
    """Whether stamps are frequent from some line on, with no more than a banner before it."""
    count = sum(reading.stop != 0 for _, reading in headers)
    levelled = _have_levels([header for header in headers if header[1].stop])
    lines_a_stamp = 12 if named else 6 if levelled else 2
    sentences = 0
    for at, (line, reading) in enumerate(headers):
        if not reading.stop:
            sentences += sum(word.isalpha() for word in line.split()) >= 7 and not line.startswith(b"#")
            continue
        if named:
            banner_fits = count >= 3 or at <= _BANNER_LINES
        else:
            banner_fits = at == 0 or (count > sentences and (levelled or count >= 3))
        if banner_fits and count * lines_a_stamp >= len(headers) - at:
            return True
        count -= 1
    return False


def _level_column(patterns: list[str], stamped: list[Header]) -> str | None:
    """A pattern for a level that nothing sets off from the message, found by its being there in line after line."""
    stamped = stamped[:_SAMPLE_LINES]
    known = sum(reading.level != 0 for _, reading in stamped)
    if len(stamped) < 3 or known == len(stamped):
        return None
    lines = [line for line, _ in stamped]
    for pattern in patterns:
        if pattern.startswith(KEYED) or 5 * len(_stamped([pattern], lines)) < 4 * len(lines):
            continue
        for skipped in range(_LAST_LEVEL_COLUMN + 1):
            for closer in ("", "]"):
                column = f"{pattern}{closer}{' %w' * skipped} %l "
                found = _stamped([column], lines)
                if len(found) > known and 5 * len(found) >= 4 * len(lines) and _has_routine_level(found):
                    return column
    return None
