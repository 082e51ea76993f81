"""A parsed pattern, and how it is written for RE2."""

from __future__ import annotations

from bm25cli.search.patterns.classes import ASCII, UNICODE, CharacterSet, escaped

# Assertions. The half boundaries ask only that no word character lies before, or after: they make `-w`.
LINE_START, LINE_END, BOUNDARY, NOT_BOUNDARY, WORD_START, WORD_END, START_HALF, END_HALF = range(8)

_RE2_MAX_REPEAT = 1000
_PROPERTY_SIZE = 1400  # about the instructions that RE2 needs for Unicode's \w


class Node:
    size = 1  # a guess at the compiled size
    height = 1
    repeats = 1  # the largest product of nested counts


class Text(Node):
    def __init__(self, text: str, folded: bool) -> None:
        self.text = text
        self.folded = folded
        self.size = len(text) * (4 if folded else 1)


class OneOf(Node):
    def __init__(self, characters: CharacterSet) -> None:
        self.characters = characters
        self.size = _PROPERTY_SIZE if characters.has_properties else 10


class Assertion(Node):
    def __init__(self, kind: int, is_unicode: bool = True) -> None:
        self.kind = kind
        self.is_unicode = is_unicode


class Group(Node):
    def __init__(self, parts: list[Node]) -> None:
        self.parts = parts
        self.size = 1 + sum(part.size for part in parts)
        self.height = 1 + max((part.height for part in parts), default=0)
        self.repeats = max((part.repeats for part in parts), default=1)


class Sequence(Group):
    pass


class Choice(Group):
    pass


class Repeat(Node):
    def __init__(self, part: Node, least: int, most: int | None, greedy: bool) -> None:
        self.part = part
        self.least = least
        self.most = most
        self.greedy = greedy
        self.size = 1 + part.size * max(least, most or 1)
        self.height = 1 + part.height
        self.repeats = part.repeats * max(least, most or 1)


def sequence(parts: list[Node]) -> Node:
    """Joins nested sequences and neighbouring texts."""
    joined: list[Node] = []
    run: list[Text] = []
    for part in [inner for outer in parts for inner in (outer.parts if isinstance(outer, Sequence) else [outer])]:
        if run and not (isinstance(part, Text) and part.folded == run[0].folded):
            joined.append(Text("".join(text.text for text in run), run[0].folded))
            run = []
        if isinstance(part, Text):
            run.append(part)
        else:
            joined.append(part)
    if run:
        joined.append(Text("".join(text.text for text in run), run[0].folded))
    return joined[0] if len(joined) == 1 else Sequence(joined)


def word_assertions(node: Node) -> list[Assertion]:
    if isinstance(node, Group):
        return [found for part in node.parts for found in word_assertions(part)]
    if isinstance(node, Repeat):
        return word_assertions(node.part)
    return [node] if isinstance(node, Assertion) and node.kind > LINE_END else []


class Writer:
    """Writes a pattern for any text, less its word assertions: RE2 knows only ASCII words. It may match too much."""

    limit = UNICODE

    def __init__(self, tree: Node) -> None:
        self.is_exact = True
        self.source = self.write(tree, None, None)

    def write(self, node: Node, before: Node | None, after: Node | None) -> str:
        """`before` and `after` are the node's neighbours in a sequence."""
        if isinstance(node, Text):
            source = "".join(self.character(escaped(character)) for character in node.text)
            return f"(?i:{source})" if node.folded else source
        if isinstance(node, OneOf):
            return self.character(node.characters.source(self.limit))
        if isinstance(node, Assertion):
            return self.assertion(node.kind, before, after)
        if isinstance(node, Repeat):
            return self._repeat(node)
        assert isinstance(node, Group)
        if isinstance(node, Choice):
            return "(?:" + "|".join(self.write(part, before, after) for part in node.parts) + ")"
        around = [before, *node.parts, after]
        return "".join(self.write(part, around[at], around[at + 2]) for at, part in enumerate(node.parts))

    def character(self, source: str) -> str:
        return source

    def assertion(self, kind: int, before: Node | None, after: Node | None) -> str:
        if kind > LINE_END:
            self.is_exact = False
            return ""
        return "(?m:^)" if kind == LINE_START else "(?m:$)"

    def _repeat(self, node: Repeat) -> str:
        part = f"(?:{self.write(node.part, None, None)})"
        lazy = "" if node.greedy else "?"
        if node.repeats <= _RE2_MAX_REPEAT:
            return f"{part}{{{node.least},{'' if node.most is None else node.most}}}{lazy}"
        # RE2 refuses larger counts, so they are written as several smaller ones.
        step = max(_RE2_MAX_REPEAT // node.part.repeats, 1)
        source = "".join(f"{part}{{{min(step, left)}}}" for left in range(node.least, 0, -step))
        if node.most is None:
            return f"{source}{part}*{lazy}"
        optional = range(node.most - node.least, 0, -step)
        return source + "".join(f"{part}{{0,{min(step, left)}}}{lazy}" for left in optional)


class AsciiWriter(Writer):
    """For ASCII text, where classes are small and RE2's \\b is right."""

    limit = ASCII

    def assertion(self, kind: int, before: Node | None, after: Node | None) -> str:
        if kind in (BOUNDARY, NOT_BOUNDARY):
            return r"\b" if kind == BOUNDARY else r"\B"
        if kind > LINE_END:
            # Next to a word character, the other kinds are all \b.
            side = 0 if kind in (WORD_START, START_HALF) else -1
            if _has_word_edge(after if side == 0 else before, side):
                return r"\b"
        return super().assertion(kind, before, after)


class CellWriter(Writer):
    """For a line in which each character stands between two marks: `a` if it is a word character, else a line end.

    Between such cells, RE2's own assertions see the marks, and so give all of Unicode's word assertions:
    `^` means that no word character lies before, and `$` that none follows.
    """

    def character(self, source: str) -> str:
        return rf"\C{source}\C"

    def assertion(self, kind: int, before: Node | None, after: Node | None) -> str:
        return (r"\A", r"\z", r"\b", r"\B", r"\b(?m:^)", r"\b(?m:$)", "(?m:^)", "(?m:$)")[kind]


def _has_word_edge(node: Node | None, side: int) -> bool:
    """Whether each match in ASCII text starts (side 0) or ends (side -1) with a word character."""
    if isinstance(node, Text):
        return node.text[side].isalnum() or node.text[side] == "_"
    if isinstance(node, OneOf):
        return node.characters.holds_only_ascii_words()
    if isinstance(node, Repeat):
        return node.least > 0 and _has_word_edge(node.part, side)
    if isinstance(node, Choice):
        return all(_has_word_edge(part, side) for part in node.parts)
    return isinstance(node, Sequence) and bool(node.parts) and _has_word_edge(node.parts[side], side)
