"""Parses ripgrep's regex syntax, which is that of Rust's regex crate."""

from __future__ import annotations

from bm25cli.errors import Bm25Error
from bm25cli.search.patterns import classes, tree
from bm25cli.search.patterns.classes import CharacterSet
from bm25cli.search.patterns.tree import Assertion, Choice, Node, OneOf, Repeat, Text

MAX_NESTING = 100
_MAX_LISTED = 10
_CONTROLS = {"a": "\a", "f": "\f", "t": "\t", "n": "\n", "r": "\r", "v": "\v"}
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_ASSERTIONS = {
    "b{start-half}": tree.START_HALF,
    "b{end-half}": tree.END_HALF,
    "b{start}": tree.WORD_START,
    "b{end}": tree.WORD_END,
    "b": tree.BOUNDARY,
    "B": tree.NOT_BOUNDARY,
    "<": tree.WORD_START,
    ">": tree.WORD_END,
    "A": tree.LINE_START,
    "z": tree.LINE_END,
}
_LINE_END_CAUSE = "a match cannot hold a line end, because lines are searched one by one"


class RegexParser:
    """Gives the `tree` of one regex, and the `literals` that smart case judges it by."""

    def __init__(self, text: str, ignore_case: bool) -> None:
        self._text = text
        self._at = 0
        self._flags = {"u", "i"} if ignore_case else {"u"}
        self.literals: list[str] = []
        self.tree = self._choice(0)
        if self._at < len(text):
            raise self._error("this ) closes no group")

    def _error(self, cause: str) -> Bm25Error:
        place = min(self._at + 1, len(self._text))
        return Bm25Error(f"Bad regex at character {place}: {cause}.\nTo search for the text as it is, use -F.")

    def _peek(self) -> str:
        """The next character, or "" at the end. Under (?x), it first skips blanks and comments."""
        if "x" in self._flags:
            while self._text[self._at : self._at + 1].isspace():
                self._at += 1
            if self._text.startswith("#", self._at):
                self._at = len(self._text)
        return self._text[self._at : self._at + 1]

    def _take(self, expected: str) -> bool:
        found = self._text.startswith(expected, self._at)
        self._at += len(expected) * found
        return found

    def _next(self, cause_at_end: str) -> str:
        if self._at == len(self._text):
            raise self._error(cause_at_end)
        self._at += 1
        return self._text[self._at - 1]

    def _until(self, closer: str) -> str:
        end = self._text.find(closer, self._at)
        if end < 0:
            raise self._error(f"a closing {closer} is missing")
        inside, self._at = self._text[self._at : end], end + 1
        return inside

    def _deeper(self, depth: int) -> int:
        if depth >= MAX_NESTING:
            raise self._error(f"it is nested more than {MAX_NESTING} deep")
        return depth + 1

    def _choice(self, depth: int) -> Node:
        branches = [self._sequence(depth)]
        while self._take("|"):
            branches.append(self._sequence(depth))
        return Choice(branches) if len(branches) > 1 else branches[0]

    def _sequence(self, depth: int) -> Node:
        parts = []
        while self._peek() not in ("", "|", ")"):
            part = self._atom(depth)
            if part is not None:
                while self._peek() in ("*", "+", "?", "{"):
                    part = self._repeat(part)
                self._deeper(part.height)
                parts.append(part)
        return tree.sequence(parts)

    def _repeat(self, part: Node) -> Node:
        least, most = {"*": (0, None), "+": (1, None), "?": (0, 1), "{": (-1, None)}[self._next("")]
        if least < 0:
            low, comma, high = (field.strip() for field in self._until("}").partition(","))
            if not low or not all(n.isascii() and n.isdigit() and len(n) < 10 for n in (low, high or "0")):
                raise self._error(r"a count is written {2}, {2,} or {2,5}, and a plain brace \{")
            least = int(low)
            most = int(high) if high else None if comma else least
            if most is not None and most < least:
                raise self._error("the count's upper limit is below its lower one")
        return Repeat(part, least, most, self._take("?") == ("U" in self._flags))

    def _atom(self, depth: int) -> Node | None:
        if self._peek() in "*+?{":
            raise self._error(f"{self._peek()} has nothing before it to repeat")
        character = self._next("")
        if character == "(":
            return self._group(self._deeper(depth))
        if character in "^$":
            return Assertion(tree.LINE_START if character == "^" else tree.LINE_END)
        if character == ".":
            return OneOf(self._set(r"\n", negated=True))
        found: str | CharacterSet = character
        if character == "[":
            found = self._class(depth)
        elif character == "\\":
            for name, kind in _ASSERTIONS.items():
                if self._take(name):
                    return Assertion(kind, "u" in self._flags)
            found = self._escape()
        if isinstance(found, str):
            if found == "\n":
                raise self._error(_LINE_END_CAUSE)
            self.literals.append(found)
            return Text(found, "i" in self._flags)
        if found.listed == "\n" and not found.negated:
            raise self._error(_LINE_END_CAUSE)
        return OneOf(found)

    def _group(self, depth: int) -> Node | None:
        """Gives None for `(?flags)`, which holds to the end of the group around it."""
        outer_flags = set(self._flags)
        if self._text.startswith(("?=", "?!", "?<=", "?<!"), self._at):
            raise self._error("look-ahead and look-behind are not supported")
        if self._take("?P<") or self._take("?<"):
            name = self._until(">")
            if not name.translate({ord(mark): "_" for mark in ".[]"}).isidentifier():
                raise self._error("the group's name is not valid")
        elif self._take("?") and self._set_flags() == ")":
            return None
        inside = self._choice(depth)
        if not self._take(")"):
            raise self._error(r"a group is not closed; a plain bracket is written \(")
        self._flags = outer_flags
        return inside

    def _set_flags(self) -> str:
        seen = ""
        while (flag := self._next("a group is not closed")) not in ":)":
            if flag == "R":
                raise self._error(r"the flag R is not supported; write \r?$ for the end of a CRLF line")
            if flag not in "imsUux-" or flag in seen:
                raise self._error("the flags are i, m, s, U, u and x, each at most once")
            (self._flags.discard if "-" in seen else self._flags.add)(flag)
            seen += flag
        if seen.endswith("-") or (not seen and flag == ")"):
            raise self._error("a flag is missing")
        return flag

    def _escape(self) -> str | CharacterSet:
        letter = self._next("the pattern ends with a lone backslash")
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter in _HEX_DIGITS:
            return self._code_point(letter)
        if letter in "wdsWDS":
            shorthands = classes.UNICODE_SHORTHANDS if "u" in self._flags else classes.ASCII_SHORTHANDS
            shorthand = CharacterSet(shorthands[letter.lower()])
            shorthand.negated = letter.isupper()
            return shorthand
        if letter in "pP":
            name = self._until("}") if self._take("{") else self._next(r"\p needs the name of a property")
            inside = classes.unicode_property(name.replace("!=", "="))
            if inside is None:
                raise self._error(r"the property is not known; use a category such as \p{Lu} or a script: \p{Han}")
            return self._set(inside, negated=(letter == "P") != ("!=" in name))
        if letter.isdigit():
            raise self._error("back-references are not supported")
        if letter.isalpha() or letter in "<>" or not letter.isascii():
            raise self._error("the escape is not known")
        return letter

    def _code_point(self, letter: str) -> str:
        cause = r"a character is written \x7f, \u00e9 or \x{1f600}"
        is_braced = self._take("{")
        digits = self._until("}") if is_braced else "".join(self._next(cause) for _ in range(_HEX_DIGITS[letter]))
        if not digits or digits.strip("0123456789abcdefABCDEF"):
            raise self._error(cause)
        code = int(digits, 16)
        if code >= classes.UNICODE or 0xD800 <= code < 0xE000:
            raise self._error("no character has this number")
        if code >= classes.ASCII and "u" not in self._flags:
            raise self._error("bytes above 7f cannot be searched for, because files are decoded first")
        return chr(code)

    def _set(self, inside: str, negated: bool = False) -> CharacterSet:
        characters = CharacterSet(inside)
        characters.negated = negated
        characters.folded = "i" in self._flags
        return characters

    def _class(self, depth: int) -> CharacterSet:
        negated = self._peek() == "^" and self._take("^")
        members: list[CharacterSet] = []
        while self._peek() == "-" or (self._peek() == "]" and not members):
            members.append(self._range(self._peek(), self._next("")))
        result = self._union(members, depth)
        while not self._take("]"):
            depth = self._deeper(depth)
            operator = self._peek()
            self._at += 2
            result = CharacterSet(operator=operator, operands=[result, self._union([], depth)])
        result.negated = negated
        return result

    def _union(self, members: list[CharacterSet], depth: int) -> CharacterSet:
        while self._peek() != "]" and not self._text.startswith(("&&", "--", "~~"), self._at):
            if self._take("["):
                members.append(self._posix_class() or self._class(self._deeper(depth)))
                continue
            low = high = self._member()
            if self._peek() == "-" and not self._text.startswith(("-]", "--"), self._at):
                self._at += 1
                high = self._member()
                if not (isinstance(low, str) and isinstance(high, str) and low <= high):
                    raise self._error("a range runs from one character up to another")
            members.append(low if isinstance(low, CharacterSet) else self._range(low, str(high)))
        return classes.union(members)

    def _member(self) -> str | CharacterSet:
        self._peek()
        character = self._next(r"a class is not closed; a plain bracket is written \[")
        return self._escape() if character == "\\" else character

    def _range(self, low: str, high: str) -> CharacterSet:
        self.literals += (low, high)
        characters = self._set(f"{classes.escaped(low)}-{classes.escaped(high)}")
        if ord(high) - ord(low) < _MAX_LISTED:
            characters.listed = "".join(map(chr, range(ord(low), ord(high) + 1)))
        return characters

    def _posix_class(self) -> CharacterSet | None:
        for name in classes.POSIX_NAMES.split():
            for negation in ("", "^"):
                if self._take(f":{negation}{name}:]"):
                    return self._set(f"[:{name}:]", negated=bool(negation))
        return None
