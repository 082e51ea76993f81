"""Globs as ripgrep reads them, in ignore files and after -g. RE2 does the matching, so it takes linear time."""

from __future__ import annotations

import os

from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

_MATCHER_MEMORY = 128 << 20  # a ceiling, not an allocation: enough for some 100,000 globs
_TOO_MANY = "the globs are too many or too long to match; use fewer or simpler ones"
# No wildcard takes a NUL, so that one can part the paths of a sweep.
_ANYTHING = r"[^\x00]*"
_ANY_FOLDERS = f"(?:{_ANYTHING}/)?"
_IN_A_NAME = r"[^/\x00]"
_LITERALS = [chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in range(256)]


class GlobError(ValueError):
    """A glob is malformed."""


class Glob:
    """One line in the syntax of .gitignore."""

    def __init__(self, text: bytes, line: int = 0, *, lenient: bool = False) -> None:
        """With `lenient`, a `[` that is never closed stands for itself."""
        self.text = text
        self.line = line
        self.negated = text.startswith(b"!")
        body = text.removeprefix(b"!")
        self.folders_only = body.endswith(b"/")
        if self.folders_only:
            body = body[:-1].removesuffix(b"\\")
        anchored = b"/" in body
        self.regex = ("" if anchored else _ANY_FOLDERS) + _translate(body.removeprefix(b"/"), lenient)


def trimmed(line: bytes) -> bytes:
    """The glob on a line, which is empty for a blank line or a comment."""
    if line.startswith(b"#"):
        return b""
    return line if line.endswith(b"\\ ") else line.rstrip()


class GlobSet:
    """Several globs, of which the last that matches decides."""

    def __init__(self, globs: Sequence[Glob]) -> None:
        import re2

        self.globs = globs
        matcher = re2.Set.FullMatchSet(_options())
        try:
            for glob in globs:
                matcher.Add(glob.regex.encode())
            matcher.Compile()
        except re2.error:
            raise Bm25Error(_TOO_MANY) from None
        self._matching = matcher.Match

    def all_matches(self, path: bytes) -> set[Glob]:
        return {self.globs[number] for number in self._matching(path) or ()}

    def last_match(self, path: bytes, is_folder: bool) -> Glob | None:
        numbers = self._matching(path)
        if numbers:
            for number in sorted(numbers, reverse=True):
                glob: Glob = self.globs[number]
                if is_folder or not glob.folders_only:
                    return glob
        return None


class GlobSweep:
    """Finds the paths that any of some globs match, in one pass over all of them."""

    def __init__(self, globs: Sequence[Glob]) -> None:
        import re2

        options = _options()
        options.longest_match = True
        # Globs share the loop that they start with, or each state of the automaton would hold them all.
        rests: dict[str, list[str]] = {}
        for regex in sorted(glob.regex for glob in globs):
            start = next(filter(regex.startswith, (f"{_ANY_FOLDERS}{_IN_A_NAME}*", _ANY_FOLDERS)), "")
            rests.setdefault(start, []).append(regex[len(start) :])
        either = "|".join(f"{start}(?:{'|'.join(each)})" for start, each in rests.items())
        try:
            self._matches = re2.compile(rf"(?:\x00(?:{either}))+\x00".encode(), options).finditer
        except re2.error:
            raise Bm25Error(_TOO_MANY) from None

    def runs(self, paths: bytes) -> Iterator[tuple[int, int]]:
        """The first and the end of each run of matching paths. `paths` has a NUL before each and after the last."""
        end = counted = 0
        for match in self._matches(paths):
            start, stop = match.span()
            first = end + paths.count(0, counted, start)
            counted = stop - 1
            end = first + paths.count(0, start, counted)
            yield first, end


def _options() -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # names are bytes, in any encoding
    options.log_errors = False
    options.max_mem = _MATCHER_MEMORY
    return options


def _translate(glob: bytes, lenient: bool) -> str:
    pieces: list[str] = []
    braces: list[int] = []  # for each open brace, how many of its alternatives were not empty
    starts_part = True  # at the start of a name or of an alternative
    last_bracket = glob.rfind(b"]")
    at = 0
    while at < len(glob):
        mark = glob[at : at + 1]
        at += 1
        if mark == b"*":
            piece, at = _stars(glob, at, starts_part, bool(braces))
        elif mark == b"?":
            piece = _IN_A_NAME
        elif mark == b"[":
            first = at + (glob[at : at + 1] in (b"!", b"^"))
            if last_bracket > first:
                end = glob.index(b"]", first + 1)
                piece = (r"[^\x00" if first > at else "[") + _class_members(glob[first:end]) + "]"
                at = end + 1
            elif lenient:
                piece = _LITERALS[ord("[")]
            else:
                raise GlobError("a [ is never closed")
        elif mark == b"{":
            braces.append(0)
            piece = "(?:"
        elif mark == b"}" or (mark == b"," and braces):
            if not braces:
                raise GlobError("a } has no {")
            braces[-1] += pieces[-1] not in ("(?:", "|")
            if pieces[-1] == "|":
                pieces.pop()  # as in ripgrep, an empty alternative matches nothing
            if mark == b"}":
                braces.pop()
                piece = ")"
            elif braces[-1]:
                piece = "|"
            else:
                continue
        else:
            if mark == b"\\":
                if at == len(glob):
                    raise GlobError("it ends with a backslash")
                at += 1
            piece = _LITERALS[glob[at - 1]]
        pieces.append(piece)
        starts_part = piece in ("(?:", "|", _ANY_FOLDERS, _LITERALS[ord("/")])
    if braces:
        raise GlobError("a { is never closed")
    return "".join(pieces)


def _stars(glob: bytes, at: int, starts_part: bool, in_braces: bool) -> tuple[str, int]:
    """The regex for the star before `at`, and where it ends. Two stars are special only as a whole name."""
    if starts_part and glob[at : at + 1] == b"*":
        following = glob[at + 1 : at + 2]
        if following == b"/":
            return _ANY_FOLDERS, at + 2
        if not following or (in_braces and following in b",}" and glob[at - 2 : at - 1] == b"/"):
            return _ANYTHING, at + 1
    return _IN_A_NAME + "*", at


def _class_members(members: bytes) -> str:
    pieces = []
    at = 0
    while at < len(members):
        pieces.append(_LITERALS[members[at]])
        if members[at + 1 : at + 2] == b"-" and at + 2 < len(members):
            if members[at] > members[at + 2]:
                raise GlobError(f"the range {os.fsdecode(members[at : at + 3])} runs backwards")
            pieces.append("-" + _LITERALS[members[at + 2]])
            at += 2
        at += 1
    return "".join(pieces)
