"""Finds definitions in C and its relatives, where a type comes before the name."""

from __future__ import annotations

from bm25cli.kernels import outline, syntax
from bm25cli.kernels.cuts import Cuts
from bm25cli.kernels.definitions import Code
from bm25cli.kernels.syntax import Syntax


class TypedCode(Code):
    def __init__(self, text: bytes, cuts: Cuts, language: Syntax) -> None:
        Code.__init__(self, text, cuts, language)
        self.alias_indent = -1  # of a typedef whose name follows its closing brace

    def read_head(self, first: int, keyword: int, at: int, end: int, role: int) -> None:
        if role == syntax.ALIAS or (role == syntax.TYPE and self.language.has_preprocessor):
            if self._read_c_type(keyword, at, end, role):
                return
        elif role == syntax.TYPE and self.read_name(at, end, role):
            return
        self._read_declaration(first, end)

    def read_closing_brace(self, first: int, end: int) -> None:
        if self.indent == self.alias_indent:
            self.alias_indent = -1
            self._read_alias(first, end)

    def _read_c_type(self, keyword: int, at: int, end: int, role: int) -> bool:
        """Whether the line defines the type that it names, or declares another name for a type."""
        data = self.data
        if data[keyword] in b"cn":  # `class` or `namespace`
            self.is_flat = False
        if data[keyword] == ord("n"):  # a namespace is opened again in file after file
            return True
        stop = syntax.word_end(data, at)
        after = outline.skip_blanks(data, stop)
        if syntax.is_word(data[after]) and syntax.is_upper_case(data, at, stop):  # as in `class EXPORT Name {`
            if not outline.starts_with(data, after, b"final"):
                at = after
                stop = syntax.word_end(data, at)
                after = outline.skip_blanks(data, stop)
        opens = data[after] in b"{<" or (data[after] == ord(":") and data[after + 1] != ord(":"))
        if data[after] in b"\n/" or outline.starts_with(data, after, b"final"):
            opens = syntax.find_body(data, after, self.size, True) >= 0
        if opens and (data[after] != ord("<") or (data[end - 1] not in b";,)" and role == syntax.TYPE)):
            self.define(at, stop, syntax.TYPE)
            if outline.starts_with(data, keyword, b"enum") or outline.starts_with(data, keyword, b"typedef enum"):
                self.open_group()
        else:
            opens = False
        if role == syntax.ALIAS:
            if opens and data[end - 1] != ord(";"):
                self.alias_indent = self.indent
            elif outline.starts_with(data, keyword, b"typedef"):
                self._read_alias(at, end)
            elif data[after] == ord("="):
                self.define(at, stop, syntax.CONSTANT)
        return opens or role == syntax.ALIAS

    def _read_alias(self, first: int, end: int) -> None:
        """Reads the name in `typedef int name;`, `typedef int (*name)(void);` or `} name;`."""
        data = self.data
        at = first
        while at < end and (data[at] not in b"(;[" or data[first] == ord("{")):
            if data[at] in b"<{":
                at = max(syntax.skip_brackets(data, at, end), at + 1)
                first = at
                if data[at - 1] in b"<{":
                    return
            else:
                at += 1
        if data[at] == ord("("):
            after = syntax.word_end(data, outline.skip_blanks(data, at + 1 + (data[at + 1] == ord("*"))))
            if data[at + 1] == ord("*") or outline.starts_with(data, after, b")("):
                at = after
        at = outline.trim(data, first, at)
        self.define(syntax.word_start(data, first, at), at, syntax.CONSTANT)

    def _read_declaration(self, first: int, end: int) -> None:
        """Reads `type name(parameters) {` or `type name = value`."""
        data = self.data
        at = first
        while syntax.is_word(data[at]) or data[at] in b" \t*&:~.?<":
            at = syntax.skip_brackets(data, at, end) if data[at] == ord("<") else at + 1
            if at < 0:
                return
            if data[at] == ord("(") and data[at + 1] == ord("(") and data[at - 1] == ord("_"):  # __attribute__((…))
                at = max(syntax.skip_brackets(data, at, end), at)
            elif outline.starts_with(data, at, b"[] ") and not self.language.has_preprocessor:
                at += 2
        stop = outline.trim(data, first, at)
        if stop > first and data[stop - 1] == ord(">"):  # as in `T Parse<T>(…)`
            stop = max(self.text.rfind(b"<", first, stop), first)
        start = syntax.word_start(data, first, stop)
        if start == stop or (start > first and data[start - 1] == ord(".")):
            return
        if data[at] == ord("("):
            if start == first and self.indent > self.body_indent:
                return
            if self.has_body(at):
                if start == first and syntax.is_upper_case(data, start, stop) and self.language.has_preprocessor:
                    start = at + 1  # a macro that defines a function: `TEST(name, …) {`
                    stop = syntax.word_end(data, start)
                self.define(start, stop, syntax.FUNCTION)
        elif start > first and self.is_global(start, stop):
            while data[at] == ord("[") and at > 0:
                at = max(syntax.skip_brackets(data, at, end), 0)
            if at > 0 and data[outline.skip_blanks(data, at)] == ord("="):
                self.define(start, stop, syntax.CONSTANT)
