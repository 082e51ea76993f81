"""Sets of characters with ripgrep's meaning, written for RE2, which also supplies every Unicode table."""

from __future__ import annotations

import sys

from bm25cli.errors import Bm25Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # Takes a text, a start and an end. Gives the span of the match and of each group, or (-1, -1).
    Search = Callable[[bytes, int, int], list[tuple[int, int]]]

ASCII = 0x80
UNICODE = 0x110000
_MAX_ENGINE_BYTES = 128 << 20

# Unicode Technical Standard #18, annex C. The last ranges are the enclosed letters, which count as alphabetic.
WORD = (
    r"\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200c}\x{200d}"
    r"\x{24b6}-\x{24e9}\x{1f130}-\x{1f149}\x{1f150}-\x{1f169}\x{1f170}-\x{1f189}"
)
SPACE = r"\t-\r\x{85}\pZ"
UNICODE_SHORTHANDS = {"w": WORD, "d": r"\p{Nd}", "s": SPACE}
ASCII_SHORTHANDS = {"w": "0-9A-Za-z_", "d": "0-9", "s": r"\t-\r "}
POSIX_NAMES = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit"
_CATEGORIES = (
    "letter=L uppercaseletter=Lu lowercaseletter=Ll titlecaseletter=Lt modifierletter=Lm otherletter=Lo mark=M "
    "nonspacingmark=Mn spacingmark=Mc enclosingmark=Me number=N decimalnumber=Nd digit=Nd letternumber=Nl "
    "othernumber=No punctuation=P punct=P connectorpunctuation=Pc dashpunctuation=Pd openpunctuation=Ps "
    "closepunctuation=Pe initialpunctuation=Pi finalpunctuation=Pf otherpunctuation=Po symbol=S mathsymbol=Sm "
    "currencysymbol=Sc modifiersymbol=Sk othersymbol=So separator=Z spaceseparator=Zs lineseparator=Zl "
    "paragraphseparator=Zp control=Cc format=Cf privateuse=Co"
)
_OTHER_PROPERTIES = {
    "whitespace": SPACE,
    "space": SPACE,
    "ascii": "[:ascii:]",
    "lc": r"\p{Lu}\p{Ll}\p{Lt}",
    "casedletter": r"\p{Lu}\p{Ll}\p{Lt}",
}

_alphabets: dict[int, bytes] = {}
_masks: dict[tuple[str, int], int] = {}


def compile_search(source: str, *, in_cells: bool = False) -> Search:
    """A linear-time search for RE2's `source`. It matches no line end, unless it is for the cells of a line.

    A search in cells must match from where it starts.
    """
    from functools import partial

    # The binding itself answers in a third of the time that re2's match objects take.
    from re2 import _re2

    options = _re2.RE2.Options()
    options.max_mem = _MAX_ENGINE_BYTES
    options.log_errors = False
    options.never_nl = not in_cells
    program = _re2.RE2(source.encode(), options)
    if not program.ok():
        cause = program.error().decode(errors="replace")[:80]
        raise Bm25Error(f"The pattern cannot be compiled ({cause}). Make it shorter or simpler.")
    return partial(program.Match, _re2.RE2.Anchor.ANCHOR_START if in_cells else _re2.RE2.Anchor.UNANCHORED)


def escaped(character: str) -> str:
    return character if character.isalnum() else f"\\x{{{ord(character):x}}}"


class CharacterSet:
    """The inside of an RE2 class, or an operation on other sets: RE2 has no nested classes."""

    def __init__(self, inside: str = "", operator: str = "", operands: list[CharacterSet] | None = None) -> None:
        self.inside = inside
        self.operator = operator
        self.operands = operands or []
        self.negated = False
        self.folded = False
        self.listed: str | None = None  # the members, where they are few and were written out
        self.has_properties: bool = "\\p" in inside or any(operand.has_properties for operand in self.operands)

    def source(self, limit: int) -> str:
        """RE2's syntax for one member, right for every character below `limit`."""
        if not self.operator and not (self.has_properties and limit == ASCII):
            return self._bracketed()
        if self.operator == "|" and not self.negated and limit == UNICODE:
            return "(?:" + "|".join(operand.source(limit) for operand in self.operands) + ")"
        bits = bin(self.mask(limit))[:1:-1] + "0"
        ranges = []
        start = bits.find("1")
        while start >= 0:
            end = bits.find("0", start)
            ranges.append(f"\\x{{{start:x}}}-\\x{{{end - 1:x}}}")
            start = bits.find("1", end)
        return f"[{''.join(ranges)}]" if ranges else r"[^\x00-\x{10ffff}]"

    def holds_only_ascii_words(self) -> bool:
        """Whether its ASCII members are all word characters."""
        return not self.mask(ASCII) & ~_members(r"\w", ASCII)

    def _bracketed(self) -> str:
        source = f"[{'^' * self.negated}{self.inside}]"
        return f"(?i:{source})" if self.folded else source

    def mask(self, limit: int) -> int:
        """One bit for each member below `limit`."""
        if not self.operator:
            return _members(self._bracketed(), limit)
        mask = self.operands[0].mask(limit)
        for operand in self.operands[1:]:
            other = operand.mask(limit)
            mask = {"|": mask | other, "&": mask & other, "-": mask & ~other, "~": mask ^ other}[self.operator]
        return mask ^ ((1 << limit) - 1) if self.negated else mask


def union(members: list[CharacterSet]) -> CharacterSet:
    """Merges what RE2 can hold in one class."""
    simple = [member for member in members if not member.operator and not member.negated]
    others = [member for member in members if member.operator or member.negated]
    if not simple:
        return CharacterSet(operator="|", operands=others or [CharacterSet(r"\n")])
    merged = CharacterSet("".join(member.inside for member in simple))
    merged.folded = any(member.folded for member in simple)
    if all(member.listed is not None for member in simple):
        merged.listed = "".join(member.listed or "" for member in simple)
    return CharacterSet(operator="|", operands=[merged, *others]) if others else merged


def unicode_property(name: str) -> str | None:
    """The inside of an RE2 class for a general category or a script, spelled loosely as ripgrep allows."""
    key, _, value = name.replace(":", "=").rpartition("=")
    if _squeezed(key) not in ("", "sc", "script", "gc", "generalcategory"):
        return None
    value = value.strip()
    value = value[2:] if value[:2].lower() == "is" else value
    if _squeezed(value) in _OTHER_PROPERTIES:
        return _OTHER_PROPERTIES[_squeezed(value)]
    categories = dict(pair.split("=") for pair in _CATEGORIES.split())
    value = categories.get(_squeezed(value), value.title().replace(" ", "_").replace("-", "_"))
    if not (value.isascii() and value.isidentifier()):
        return None
    try:
        compile_search(f"\\p{{{value}}}")
    except Bm25Error:
        return None
    return f"\\p{{{value}}}"


def _squeezed(name: str) -> str:
    return "".join(character for character in name.lower() if character not in " _-")


def _members(source: str, limit: int) -> int:
    """Asks RE2 which characters a class holds, by searching a text of all characters in order."""
    if (source, limit) not in _masks:
        if limit not in _alphabets:
            from array import array

            codes = array("I", range(limit)).tobytes()
            _alphabets[limit] = codes.decode(f"utf-32-{sys.byteorder[0]}e", "ignore").encode()
        alphabet = _alphabets[limit]
        search = compile_search(source + "+")
        mask = 0
        start, end = search(alphabet, 0, len(alphabet))[0]
        while start >= 0:
            run = alphabet[start:end].decode()
            mask |= (2 << ord(run[-1])) - (1 << ord(run[0]))
            start, end = search(alphabet, end, len(alphabet))[0]
        _masks[source, limit] = mask
    return _masks[source, limit]
