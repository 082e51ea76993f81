"""The literal text that every match of a pattern holds."""

from __future__ import annotations

from bm25cli.search.patterns import classes
from bm25cli.search.patterns.tree import NOT_BOUNDARY, Assertion, Choice, Node, OneOf, Repeat, Sequence, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # ("and", [Need, …]), ("or", [Need, …]) or ("text", literal)
    Need: TypeAlias = tuple[str, Any]
    # A stretch of a match: a list of all its spellings, or else what it needs, if anything.
    Piece: TypeAlias = list[str] | Need | None

MAX_SPELLINGS = 16
MAX_CLASS = 5
_MAX_COPIES = 8
_MAX_AFFIXED = 64
# In a spelling, a place that no word runs across. No literal holds a line end.
_BREAK = "\n"


def needs_of(node: Node) -> Need | None:
    """What every matching line holds, ignoring case.

    A space at either end of a literal stands for any character that is not part of a word, or the line's edge.
    """
    return _need(_pieces(node))


def texts_in(need: Need | None) -> list[str]:
    if need is None:
        return []
    return [need[1]] if need[0] == "text" else [text for part in need[1] for text in texts_in(part)]


def required_texts(node: Node) -> list[Text]:
    """Texts that each match holds just as they are written."""
    if isinstance(node, Sequence):
        return [text for part in node.parts for text in required_texts(part)]
    if isinstance(node, Repeat) and node.least > 0:
        return required_texts(node.part)
    return [node] if isinstance(node, Text) else []


def _pieces(node: Node) -> list[Piece]:
    if isinstance(node, Text):
        return [[node.text]]
    if isinstance(node, Assertion):
        return [[_BREAK if node.is_unicode and node.kind != NOT_BOUNDARY else ""]]
    if isinstance(node, OneOf):
        return [_class_spellings(node.characters)]
    if isinstance(node, Sequence):
        return _joined([piece for part in node.parts for piece in _pieces(part)])
    if isinstance(node, Choice):
        return [_either([_pieces(part) for part in node.parts])]
    assert isinstance(node, Repeat)
    pieces = _pieces(node.part)
    if node.least == 0:
        return [_either([pieces, [[""]]]) if node.most == 1 else None]
    spellings = pieces[0] if len(pieces) == 1 else None
    if not isinstance(spellings, list):
        return [pieces[0], _need(pieces), pieces[-1]]
    copies = _joined([spellings] * min(node.least, _MAX_COPIES))
    return copies if node.most == node.least <= _MAX_COPIES else [*copies, None, *copies]


def _class_spellings(characters: classes.CharacterSet) -> Piece:
    if characters.inside == (classes.WORD if characters.negated else classes.SPACE):
        return [_BREAK]
    if characters.listed is None or characters.negated:
        return None
    members = {member.lower() if member.isascii() else member for member in characters.listed} - {"\n"}
    return sorted(members) if 0 < len(members) <= MAX_CLASS else None


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = [[""]]
    for piece in pieces:
        last = joined[-1]
        if piece == [""]:
            continue
        if isinstance(last, list) and isinstance(piece, list) and _can_multiply(last, piece):
            joined[-1] = list(dict.fromkeys(head + tail for head in last for tail in piece))
        else:
            joined.append(piece)
    return joined


def _can_multiply(heads: list[str], tails: list[str]) -> bool:
    """A long list of alternatives may still take a short prefix or suffix, such as the breaks of `-w`."""
    if len(heads) * len(tails) <= MAX_SPELLINGS:
        return True
    return min(len(heads), len(tails)) == 1 and len(heads[0]) + len(tails[0]) <= _MAX_AFFIXED


def _either(branches: list[list[Piece]]) -> Piece:
    spellings = [pieces[0] for pieces in branches if len(pieces) == 1 and isinstance(pieces[0], list)]
    if len(spellings) == len(branches):
        return list(dict.fromkeys(spelling for branch in spellings for spelling in branch))
    return _any_of([_need(pieces) for pieces in branches])


def _need(pieces: list[Piece]) -> Need | None:
    return _all_of([_any_of([_spelled(s) for s in piece]) if isinstance(piece, list) else piece for piece in pieces])


def _spelled(spelling: str) -> Need | None:
    texts = spelling.split(_BREAK)
    needs: list[Need | None] = []
    for at, text in enumerate(texts):
        if text.strip():
            before = " " * (at > 0 and _is_word(text[0]))
            after = " " * (at < len(texts) - 1 and _is_word(text[-1]))
            needs.append(("text", before + text + after))
    return _all_of(needs)


def _is_word(character: str) -> bool:
    return character.isalpha() or character.isdecimal() or character == "_"


def _all_of(needs: list[Need | None]) -> Need | None:
    return _combined("and", [need for need in needs if need])


def _any_of(needs: list[Need | None]) -> Need | None:
    return None if None in needs else _combined("or", [need for need in needs if need])


def _combined(operator: str, needs: list[Need]) -> Need | None:
    flat = [part for need in needs for part in (need[1] if need[0] == operator else [need])]
    parts = list({repr(part): part for part in flat}.values())
    return (operator, parts) if len(parts) > 1 else parts[0] if parts else None
