"""A programming language's keywords, and the pieces of a line of code. Every scan stops at the text's last line end."""

from __future__ import annotations

from bm25cli.kernels import outline
from bm25cli.kernels.buffers import zeros

# What a keyword does at the start of a line.
NO_ROLE = 0
MODIFIER = 1
FUNCTION = 2
TYPE = 3
CONSTANT = 4
ALIAS = 5
STATEMENT = 6

MAX_SIGNATURE_LINES = 24
_SLOT_MASK = 255
_HASH_MASK = 0xFFFFFFFFFF
_LONGEST_KEYWORD = 20
_WORD_TABLE = bytes([(bytes([code]).isalnum()) | (code in b"_$") for code in range(128)]) + b"\1" * 128
_IS_WORD = _WORD_TABLE


class Syntax:
    """See analysis/languages.py for what the arguments mean."""

    def __init__(
        self,
        *,
        comment: str = "//",
        block_comment: str = "/* */",
        long_quotes: str = "",
        decorators: str = "",
        name_marks: str = "",
        modifiers: str = "",
        functions: str = "",
        types: str = "",
        constants: str = "",
        aliases: str = "",
        statements: str = "",
        traits: str = "",
    ) -> None:
        self.comment = comment.encode()
        self.comment_opener, _, self.comment_closer = block_comment.encode().partition(b" ")
        self.long_quote, _, self.other_long_quote = long_quotes.encode().partition(b" ")
        self.decorators = decorators.encode()
        self.name_marks = name_marks.encode()
        named = traits.split()
        self.has_signatures = "signatures" in named
        self.has_types_first = "types-first" in named
        self.has_preprocessor = "preprocessor" in named
        self.has_assignments = "assignments" in named
        self.has_annotations = "annotations" in named
        self.has_groups = "groups" in named
        self.has_function_values = "function" in functions.split()
        self.is_flat = "flat" in named
        self.case_bit = 32 if "any-case" in named else 0
        self.keywords = zeros("q", _SLOT_MASK + 1)  # a word's hash, then three bits for its role
        for role, words in enumerate((modifiers, functions, types, constants, aliases, statements), MODIFIER):
            for word in words.encode().split():
                code = self._hash(word, 0, len(word))
                self.keywords[self._slot(code)] = code << 3 | role

    def role(self, data: bytes, start: int, end: int) -> int:
        return self.keywords[self._slot(self._hash(data, start, end))] & 7

    def _hash(self, data: bytes, start: int, end: int) -> int:
        code = 0
        for at in range(start, min(end, start + _LONGEST_KEYWORD)):
            code = (code * 1000003 + (data[at] | self.case_bit)) & _HASH_MASK
        return code

    def _slot(self, code: int) -> int:
        slot = code & _SLOT_MASK
        while self.keywords[slot] and self.keywords[slot] >> 3 != code:
            slot = (slot + 1) & _SLOT_MASK
        return slot


def is_word(byte: int) -> bool:
    return _IS_WORD[byte] != 0


def word_end(data: bytes, at: int) -> int:
    while is_word(data[at]):
        at += 1
    return at


def word_start(data: bytes, low: int, at: int) -> int:
    while at > low and is_word(data[at - 1]):
        at -= 1
    return at


def is_upper_case(data: bytes, start: int, end: int) -> bool:
    for at in range(start, end):
        if data[at] >= ord("a"):
            return False
    return end - start > 1


def skip_brackets(data: bytes, at: int, size: int) -> int:
    """The place after the bracket that closes the one at `at`, or -1 if none does before a statement ends."""
    opener = data[at]
    closer = opener + 1 if opener == ord("(") else opener + 2
    lines = 0
    depth = braces = 0
    while at < size and lines < MAX_SIGNATURE_LINES:
        byte = data[at]
        at += 1
        if byte == opener:
            depth += 1
        elif byte == closer and not (byte == ord(">") and data[at - 2] in b"-="):
            depth -= 1
            if depth == 0:
                return at
        elif byte in b"{}":
            braces += 1 if byte == ord("{") else -1
        elif byte == ord("\n"):
            lines += 1
        elif byte == ord(";") and braces == 0 and data[at] in b"\r\n":
            break
    return -1


def find_body(data: bytes, at: int, size: int, types_first: bool) -> int:
    """Where the body starts that follows a list of parameters, perhaps after a return type or qualifiers, or -1."""
    if at < 0:
        return -1
    at = outline.skip_blanks(data, at)
    if data[at] == ord(":") and types_first:
        return at
    if not (is_word(data[at]) or data[at] in b"{:&=/\n" or outline.starts_with(data, at, b"->")):
        return -1
    for _ in range(4):
        while data[at] != ord("\n") and not outline.starts_with(data, at, b"//"):
            if data[at] == ord("{"):
                return at
            if data[at] == ord(";") or (data[at] == ord("=") and data[at + 1] != ord(">")):
                return -1
            if data[at] == ord("=") and types_first:
                return at
            at += 1
        while data[at] != ord("\n"):
            at += 1
        if at + 1 >= size:
            return -1
        at = outline.skip_blanks(data, at + 1)
        if data[at] == ord(":"):  # a constructor's initialisers
            return at if types_first else -1
        if not (data[at] in b"{=" or _is_qualifier(data, at)):
            return -1
    return -1


def _is_qualifier(data: bytes, at: int) -> bool:
    for word in (b"throws ", b"where ", b"noexcept", b"override", b"requires", b"->", b"__"):
        if outline.starts_with(data, at, word):
            return True
    return outline.starts_with(data, at, b"const") and data[outline.skip_blanks(data, at + 5)] in b"{\n"


def is_function_value(data: bytes, at: int, size: int) -> bool:
    """Whether the expression at `at` is `function …`, `class …` or an arrow function."""
    if outline.starts_with(data, at, b"async "):
        at = outline.skip_blanks(data, at + 6)
    end = word_end(data, at)
    if end > at and data[at] in b"fc" and end - at == (8 if data[at] == ord("f") else 5):
        return outline.starts_with(data, at, b"function") or outline.starts_with(data, at, b"class ")
    if data[at] == ord("<"):
        at = end = skip_brackets(data, at, size)
    if at >= 0 and data[at] == ord("("):
        end = skip_brackets(data, at, size)
    if end <= at:
        return False
    at = outline.skip_blanks(data, end)
    if data[at] == ord(":") and data[end - 1] == ord(")"):
        while data[at] not in b"=\n":
            at += 1
    return outline.starts_with(data, at, b"=>")
