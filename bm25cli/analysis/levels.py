"""The levels of log records, and the names that programs give them."""

from __future__ import annotations

from bm25cli.errors import Bm25Error

LEVELS = ("unknown", "trace", "debug", "info", "notice", "warning", "error", "fatal")

# By level. A word in a record's header that is one of these is its level.
NAMES = (
    "",
    "trace trc trce trac verbose vrb finest finer silly",
    "debug dbg dbug debu 调试",
    "info inf information informational 信息",
    "notice",
    "warning warn warni wrn 警告",
    "error err erro eror severe 错误 严重",
    "fatal ftl fata critical criti crit crt emerg emergency panic dpanic 致命",
)
# These are everyday words too, so they count only where nothing else gives the level.
DOUBTFUL_NAMES = (
    "",
    "t v",
    "d fine config",
    "i log note system success",
    "n",
    "w",
    "e fail failure",
    "f c a alert assert",
)


def parse_level(text: str) -> int:
    """The number of the level that `text` names."""
    name = text.strip().lower()
    for level in range(1, len(LEVELS)):
        if name in f"{NAMES[level]} {DOUBTFUL_NAMES[level]} {LEVELS[level]}s".split():
            return level
    raise Bm25Error(f"{text!r} is not a log level. Use one of {', '.join(LEVELS[1:])}.")
