"""Finds the names that source code defines, from the first words of each line. It does not parse."""

from __future__ import annotations

from bm25cli.kernels import outline, syntax
from bm25cli.kernels.cuts import DEFINITION, Cuts
from bm25cli.kernels.outline import ANY_INDENT, Outline
from bm25cli.kernels.syntax import Syntax

NONE = -1


class Code(Outline):
    """Code in which a definition starts with a keyword, or with its name."""

    def __init__(self, text: bytes, cuts: Cuts, language: Syntax) -> None:
        Outline.__init__(self, text, cuts)
        self.language = language
        self.closer = b""  # what ends the open comment or long string
        self.lead = NONE  # the first line of the comments and decorators just above
        self.decorator_indent = ANY_INDENT
        self.body_indent = ANY_INDENT  # deeper lines are inside a function
        self.group_indent = ANY_INDENT  # deeper lines list constants
        self.member_indent = NONE
        self.is_flat = self.language.is_flat  # until a class or a namespace shows that this header is C++
        self.indent = 0
        self.last_line = NONE
        self.in_macro = False
        self.signature_end = 0
        self.defined_to = 0

    def read_line(self, first: int, end: int, indent: int) -> None:
        follows = self.line == self.last_line + 1
        self.last_line = self.line
        if len(self.closer):
            self._skip_quoted(first, end)
        elif first >= self.signature_end and not (follows and self.in_macro):
            self.indent = indent
            self.in_macro = False
            if not follows:
                self.lead = NONE
            if syntax.is_word(self.data[first]) or not self._read_punctuated(first, end):
                self._read_code(first, end)
            if len(self.language.long_quote):
                self._skip_quoted(first, end)
        if self.language.has_preprocessor:
            self.in_macro &= self.data[end - 1] == ord("\\")
            if len(self.closer) or self.in_macro or self.group_indent != ANY_INDENT:
                self.deepest = ANY_INDENT
            else:
                self.deepest = 0 if self.is_flat else self.body_indent

    def _read_punctuated(self, first: int, end: int) -> bool:
        """Whether the line is a directive, a comment or a decorator."""
        data = self.data
        language = self.language
        if data[first] == ord("#") and language.has_preprocessor:
            at = outline.skip_blanks(data, first + 1)
            if outline.starts_with(data, at, b"define"):
                at = outline.skip_blanks(data, at + 6)
                self.define(at, syntax.word_end(data, at), syntax.CONSTANT)
                self.in_macro = True
            self.lead = NONE
            return True
        if outline.starts_with(data, first, language.comment_opener):
            if not len(language.long_quote):
                self.closer = language.comment_closer
                self._skip_quoted(first + len(language.comment_opener), end)
        elif data[first] in language.decorators and not outline.starts_with(data, first, b"@interface"):
            self.decorator_indent = min(self.indent, self.decorator_indent)
            at = syntax.word_end(data, first + 1)
            if data[at] == ord(" ") and syntax.is_word(data[at + 1]):  # as in `@Override void run() {`
                self._read_definition(at + 1, end)
        elif not outline.starts_with(data, first, language.comment):
            return False
        if self.lead == NONE:
            self.lead = self.line
        return True

    def _skip_quoted(self, at: int, end: int) -> None:
        """Leaves in `closer` what ends the comment or long string that is still open at the line's end."""
        data = self.data
        language = self.language
        while at < end:
            byte = data[at]
            if len(self.closer):
                closing = self.closer[0]
                while at < end and data[at] != closing:
                    at += 2 if data[at] == ord("\\") and closing in b"\"'" else 1
                if at < end and outline.starts_with(data, at, self.closer):
                    at += len(self.closer) - 1
                    self.closer = b""
                    if not len(language.long_quote):
                        return
            elif byte in b"\"'`#/-{":
                if outline.starts_with(data, at, language.long_quote):
                    self.closer = language.long_quote
                elif outline.starts_with(data, at, language.other_long_quote):
                    self.closer = language.other_long_quote
                elif outline.starts_with(data, at, language.comment_opener):
                    self.closer = language.comment_closer
                elif outline.starts_with(data, at, language.comment):
                    return
                elif byte in b"\"'":
                    at += 1
                    while at < end and data[at] != byte:
                        at += 2 if data[at] == ord("\\") else 1
                at += max(len(self.closer) - 1, 0)
            at += 1

    def _read_code(self, first: int, end: int) -> None:
        data = self.data
        byte = data[first]
        if self.indent <= self.body_indent and byte not in b"{):":
            self.body_indent = ANY_INDENT
        if self.indent <= self.group_indent and byte != ord("{"):
            self.group_indent = ANY_INDENT
        if self.indent > self.group_indent:
            self._read_member(first)
        elif byte == ord("}"):
            self.read_closing_brace(first, end)
        elif syntax.is_word(byte) or byte in b"*#~(":
            self._read_definition(first, end)
        if self.indent > self.decorator_indent or (self.indent == self.decorator_indent and byte in b")]}"):
            return
        self.decorator_indent = ANY_INDENT
        last = data[end - 1]
        if self.language.has_types_first and (syntax.is_word(last) or last in b"*&>"):
            if self.lead == NONE:  # a return type or a template on a line of its own
                self.lead = self.line
        else:
            self.lead = NONE

    def _read_member(self, first: int) -> None:
        if self.member_indent == NONE:
            self.member_indent = self.indent
        end = syntax.word_end(self.data, first)
        if (self.indent == self.member_indent or self.language.has_preprocessor) and self.data[end] in b" \t\r\n,=[":
            self.define(first, end, syntax.CONSTANT)

    def _read_definition(self, first: int, end: int) -> None:
        data = self.data
        language = self.language
        role = syntax.NO_ROLE
        at = keyword = first + (data[first] == ord("(") and language.comment == b";")  # Lisp
        while role != syntax.FUNCTION:
            stop = syntax.word_end(data, at)
            found = language.role(data, at, stop)
            if found == syntax.STATEMENT and role == syntax.NO_ROLE and data[stop] not in b".:":
                if at == first or language.has_types_first:
                    return
            if found == syntax.NO_ROLE or found == syntax.STATEMENT:
                break
            after = self._skip_keyword(stop, end, found)
            if after == NONE:
                break
            if found != syntax.MODIFIER and role != syntax.ALIAS:
                role = found
                keyword = at
            at = after
        self.read_head(first, keyword, at, end, role)

    def read_head(self, first: int, keyword: int, at: int, end: int, role: int) -> None:
        """Reads on from `at`, after the line's keywords. The one at `keyword` has the `role`."""
        language = self.language
        if role == syntax.CONSTANT and self.data[at] == ord("(") and language.has_groups:
            self.open_group()
        elif role != syntax.NO_ROLE:
            self.read_name(at, end, role)
        elif language.has_signatures or language.has_assignments:
            self._read_bare_name(at, end)
        elif language.has_annotations:
            self._read_annotated(at, end)

    def read_closing_brace(self, first: int, end: int) -> None:
        """Called for a line that starts with one."""

    def _skip_keyword(self, at: int, end: int, role: int) -> int:
        """Where the next word starts, or NONE if the keyword that ends at `at` is used as a plain name."""
        data = self.data
        after = outline.skip_blanks(data, at + (data[at] in b"!*-"))
        if self.language.has_groups and role == syntax.TYPE and data[after] == ord("("):
            self.open_group()
            return NONE
        # `pub(crate) fn`, `func (r *Reader) Read`, `fun <T> map`, `extern "C" fn`
        if data[after] == ord("<") or (data[after] == ord("(") and role != syntax.CONSTANT):
            if role == syntax.FUNCTION and data[after] == ord("(") and not self.language.has_groups:
                return NONE
            after = syntax.skip_brackets(data, after, end)
            if after < 0 or data[after] != ord(" ") or not syntax.is_word(data[after + 1]):
                return NONE
            return after + 1
        if outline.starts_with(data, after, b'"c" '):
            return after + 4
        return after if after > at or after == end else NONE

    def read_name(self, at: int, end: int, role: int) -> bool:
        """Reads the name after a keyword. Of `Stack.push`, that is `push`."""
        data = self.data
        at += data[at] in b'&"`['
        stop = self._name_end(at)
        while stop > at:
            after = stop
            if data[after] == ord("<") and role == syntax.FUNCTION:
                after = max(syntax.skip_brackets(data, after, end), stop)
            if data[after] not in b".:\\" or (role == syntax.CONSTANT and data[after] != ord(".")):
                break
            after += 1 + (data[after + 1] == ord(":"))
            if not syntax.is_word(data[after]) or (
                after == stop + 1 and data[stop] == ord(":") and role == syntax.TYPE
            ):
                break
            at = after
            stop = self._name_end(at)
        after = outline.skip_blanks(data, stop)
        if stop == at or (role == syntax.TYPE and data[after] == ord(",")):
            return False
        if role == syntax.CONSTANT:
            while after < end and (data[after] != ord("=") or data[after + 1] == ord(">")):
                after += 1
            value = outline.skip_blanks(data, min(after + 1, end))
            if self._is_function_value(value):
                role = syntax.FUNCTION
            elif not self.is_global(at, stop) or outline.starts_with(data, value, b"require"):
                return True
            elif self.text.endswith(b"." + self.text[at:stop], value, end - (data[end - 1] == ord(";"))):
                return True  # `var join = path.join` is an import too
        elif role == syntax.FUNCTION and data[end - 1] == ord(";") and self.text.find(b"{", at, end) < 0:
            return True  # a prototype
        elif role == syntax.FUNCTION and self.language.has_groups and data[after] not in b"([":
            return True  # the return type of a function without a name
        elif role == syntax.TYPE and data[after] == ord(";") and outline.starts_with(data, max(at - 4, 0), b"mod "):
            return True  # Rust's import of a file
        self.define(at, stop, role)
        if role == syntax.FUNCTION and data[after] == ord("(") and self.language.has_signatures:
            self.has_body(after)
        return True

    def _name_end(self, at: int) -> int:
        stop = syntax.word_end(self.data, at)
        while stop > at and self.data[stop] in self.language.name_marks:
            stop = syntax.word_end(self.data, stop + 1)
        return stop

    def is_global(self, start: int, end: int) -> bool:
        return self.indent == 0 or (self.indent <= self.body_indent and syntax.is_upper_case(self.data, start, end))

    def open_group(self) -> None:
        if self.indent <= self.body_indent:
            self.group_indent = self.indent
            self.member_indent = NONE

    def _read_bare_name(self, first: int, end: int) -> None:
        """Reads `name(parameters) {`, `owner.name = function`, `name: () =>` or `NAME = value`."""
        data = self.data
        first += data[first] in b"*#"
        start = first
        stop = self._name_end(start)
        while stop > start and data[stop] == ord("."):
            start = stop + 1
            stop = self._name_end(start)
        at = outline.skip_blanks(data, stop)
        if start == stop:
            return
        if data[at] == ord("=") or data[at] == ord(":") or outline.starts_with(data, at, b"<-"):
            if not self.language.has_assignments or data[at + 1] in b"=>:":
                return
            if at + 1 == end:  # the first of several names for one function
                if start > first and self.indent == 0 and self.language.has_function_values:
                    self.define(start, stop, syntax.FUNCTION)
                return
            is_value = data[at] != ord(":") or data[end - 1] != ord(";")  # else it is the type of a field
            if is_value and self._is_function_value(outline.skip_blanks(data, at + 1 + (data[at] == ord("<")))):
                self.define(start, stop, syntax.FUNCTION)
            elif start == first and self.is_global(start, stop) and (self.indent == 0 or data[at] == ord("=")):
                initial = start + (data[start] == ord("_"))
                if ord("A") <= data[initial] <= ord("Z") and (data[end - 1] != ord(",")):
                    self.define(start, stop, syntax.CONSTANT)
        elif start == first and self.language.has_signatures:
            if data[at] == ord("<"):
                at = syntax.skip_brackets(data, at, end)
            if at > 0 and data[at] == ord("(") and self.language.role(data, start, stop) != syntax.FUNCTION:
                if self.has_body(at):
                    self.define(start, stop, syntax.FUNCTION)

    def _read_annotated(self, at: int, end: int) -> None:
        """Reads `name :: type`, whose type may start the next line, or `class Eq a => Name a`."""
        data = self.data
        if self.indent == 0 and outline.starts_with(data, at, b"class "):
            at = outline.skip_blanks(data, max(self.text.find(b"=>", at, end) + 2, at + 5))
            self.read_name(at, end, syntax.TYPE)
            return
        stop = self._name_end(at)
        after = outline.skip_blanks(data, stop)
        if data[after] == ord("\n") and self.indent == 0 and after + 1 < self.size:
            after = outline.skip_blanks(data, after + 1)
        if stop > at and outline.starts_with(data, after, b"::"):
            self.define(at, stop, syntax.FUNCTION)

    def has_body(self, at: int) -> bool:
        """Whether the parameters at `at` have a body. If so, the lines before it are not read."""
        at = syntax.skip_brackets(self.data, at, self.size)
        at = syntax.find_body(self.data, at, self.size, self.language.has_types_first)
        self.signature_end = max(at, self.signature_end)
        return at >= 0

    def _is_function_value(self, at: int) -> bool:
        return self.language.has_function_values and syntax.is_function_value(self.data, at, self.size)

    def define(self, start: int, end: int, role: int) -> None:
        if self.defined_to <= start < end and not ord("0") <= self.data[start] <= ord("9"):
            self.cuts.add_span(start, end, DEFINITION)
            self.defined_to = end
        top = self.lead if self.lead != NONE and self.line - self.lead < outline.MAX_LINES else self.line
        if role == syntax.CONSTANT or self.indent > self.body_indent:
            self.favour(top, outline.INDENTED_PARAGRAPH // 2)
        else:
            self.favour(top, outline.SUBSECTION if self.indent else outline.SECTION)
            if role == syntax.FUNCTION:
                self.body_indent = self.indent
        self.lead = NONE
        self.decorator_indent = ANY_INDENT
