"""Checks a user's time stamp pattern and rewrites strptime's spellings into those that the kernel reads."""

from __future__ import annotations

import re

from bm25cli.errors import Bm25Error

MAX_PATTERN_CHARACTERS = 200

_SYNONYMS = {"%B": "%b", "%h": "%b", "%A": "%a", "%e": "%d", "%I": "%H", "%R": "%H:%M", "%D": "%m/%d/%y", "%X": "%T"}
_DIRECTIVES = "YymdobaFHMSfpzZTtswlvP%"


def normalised(pattern: str) -> str:
    def refuse(reason: str) -> Bm25Error:
        return Bm25Error(f"The log format {pattern!r} {reason}. A format looks like '%d/%m/%Y %H:%M:%S'.")

    if len(pattern) > MAX_PATTERN_CHARACTERS or not pattern.replace("\t", " ").isprintable():
        raise refuse(f"must be one line of at most {MAX_PATTERN_CHARACTERS} characters")
    place = pattern[:2] if pattern[:2] in ("%*", "%k") else ""
    body = re.sub("%.", lambda found: _SYNONYMS.get(found[0], found[0]), pattern.removeprefix(place).strip())
    used = re.findall("%(.?)", body)
    for letter in used:
        if letter in ("*", "k"):
            raise refuse(f"has %{letter}, which can only come first")
        if not letter or letter not in _DIRECTIVES:
            raise refuse(f"has %{letter}, which is not one of {' '.join('%' + known for known in _DIRECTIVES)}")
    has_month, has_day = bool({"m", "b"} & set(used)), "d" in used
    if used.count("o") not in (0, 2) or ("o" in used and (has_month or has_day)):
        raise refuse("needs %o twice, in place of both day and month")
    if has_month != has_day:
        raise refuse("needs both a day and a month, or neither")
    if not has_day and not set("oFHTs") & set(used):
        raise refuse("has no date and no time")
    # Seconds read their own fraction, and the optional parts their own blank.
    body = re.sub(r"[ \t]+", " ", body)
    body = re.sub(r"(%[ST])[.,]%f", r"\1", body)
    return place + re.sub(r" (%[pzZ])", r"\1", body)
