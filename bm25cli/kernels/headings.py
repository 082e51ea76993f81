"""Finds the titles, headings and tags of prose."""

from __future__ import annotations

from bm25cli.kernels import outline
from bm25cli.kernels.cuts import HEADING, TAG, TITLE, Cuts
from bm25cli.kernels.outline import Outline

MAX_HEADING_BYTES = 512
MAX_FRONT_MATTER_LINES = 200
NO_FIELD = -1
_MARKERS = {"markdown": ord("#"), "asciidoc": ord("="), "org": ord("*")}


class Prose(Outline):
    """Headings that start with a run of `marker` or are underlined, code fences and front matter."""

    def __init__(self, text: bytes, cuts: Cuts, whole: bool, markup: str) -> None:
        Outline.__init__(self, text, cuts)
        self.marker = _MARKERS.get(markup, 0)
        self.is_plain = markup == "plain"
        self.whole = whole
        self.wants_title = whole
        self.front_matter_end = 0
        self.in_tags = False
        self.fence = 0  # the byte that the open code fence is made of
        self.fence_length = 0
        # The last line that an underline would turn into a heading, and the line where that heading would start.
        self.held_line = -2
        self.held_first = self.held_end = self.held_top = 0
        self.rule_line = -2

    def read_line(self, first: int, end: int, indent: int) -> None:
        data = self.data
        end = outline.trim(data, first, end)
        run = 1
        while first + run < end and data[first + run] == data[first]:
            run += 1
        if self.line == 0 and self.whole and self._read_first_line(first, end, run):
            return
        if first < self.front_matter_end:
            self._read_property(first, end, indent)
        elif self.marker and self._is_fenced(first, end, run):
            self.worths[self.line & outline.RING_MASK] //= 2
        elif self.marker and data[first] == self.marker and data[first + run] in b" \t":
            if indent < (4 if self.marker == ord("#") else 1) and run <= 6:
                self._add_heading(outline.skip_blanks(data, first + run), end, self.line, run)
        elif self.marker == ord("*"):
            if outline.starts_with(data, first, b"#+"):
                self._read_property(first + 2, end, 0)
        elif first + run == end and run >= 2 and indent == 0 and data[first] in b"=-~^\"'`#*+_.:":
            self._read_rule(data[first], run)
        elif data[first] == ord(":") and self.line < 20:
            self._read_property(first + 1, end, 0)
        elif self.rule_line == self.line - 1 or (indent == 0 and (self.after_blank or self.held_line < self.line - 1)):
            self.held_line = self.line
            self.held_top = self.line - (self.rule_line == self.line - 1)
            self.held_first = first
            self.held_end = end

    def _read_first_line(self, first: int, end: int, run: int) -> bool:
        """Whether the line opens front matter or is the title of plain text."""
        data = self.data
        at = outline.skip_blanks(data, end) + 1
        if run == 3 and first + 3 == end and data[first] in b"-+" and self.marker == ord("#"):
            for _ in range(MAX_FRONT_MATTER_LINES):
                if at >= self.size:
                    break
                if outline.starts_with(data, at, b"---" if data[first] == ord("-") else b"+++"):
                    self.front_matter_end = at + 1
                    return True
                at = self.text.find(b"\n", at) + 1
        elif self.is_plain and at < self.size and data[outline.skip_blanks(data, at)] == ord("\n"):
            self._add_heading(first, end, 0, 1)
            return True
        return False

    def _read_property(self, first: int, end: int, indent: int) -> None:
        """Reads `title: …`, `tags = […]` and the like, or an item of the list of tags above."""
        data = self.data
        if self.in_tags and first < self.front_matter_end - 1 and (indent > 0 or data[first] == ord("-")):
            self._add_text(outline.skip_blanks(data, first + (data[first] == ord("-"))), end, TAG)
            return
        at = first
        while at < end and data[at] not in b":= \t":
            at += 1
        key = self.text[first:at].lower()
        at = outline.skip_blanks(data, at)
        self.in_tags = False
        if indent > 0 or data[at] not in b":=" or not self.whole:
            return
        if key == b"title" and self.wants_title:
            self.wants_title = False
            self._add_text(outline.skip_blanks(data, at + 1), end, TITLE)
        elif key in (b"tags", b"keywords", b"filetags"):
            self.in_tags = True
            self._add_text(outline.skip_blanks(data, at + 1), end, TAG)

    def _is_fenced(self, first: int, end: int, run: int) -> bool:
        """Whether the line opens, closes or is inside a block of code."""
        byte = self.data[first]
        if self.marker == ord("*"):
            if outline.starts_with(self.data, first, b"#+end_" if self.fence else b"#+begin_"):
                self.fence = 0 if self.fence else byte
        elif self.fence:
            if byte == self.fence and run >= self.fence_length and first + run == end:
                self.fence = 0
                return True
        elif self.marker == ord("#"):
            if byte in b"`~" and run >= 3 and self.text.find(b"`", first + run, end) < 0:
                self.fence = byte
                self.fence_length = run
        elif byte in b"-./+" and run >= 4 and first + run == end:
            self.fence = byte
            self.fence_length = run
        return self.fence != 0

    def _read_rule(self, byte: int, run: int) -> None:
        underlines = self.held_line == self.line - 1 and (run >= 3 or run >= self.held_end - self.held_first)
        if underlines and (self.marker == 0 or (self.marker == ord("#") and byte in b"=-")):
            level = 1 if self.marker == 0 or byte == ord("=") else 2
            self._add_heading(self.held_first, self.held_end, self.held_top, level)
        elif self.marker == 0:
            self.rule_line = self.line

    def _add_heading(self, first: int, end: int, top: int, level: int) -> None:
        is_title = self.wants_title and level == 1 and self.marker != ord("*") and (top < 3 or not self.is_plain)
        self.wants_title = False
        if end - first <= MAX_HEADING_BYTES:
            self._add_text(first, end, TITLE if is_title else HEADING)
            self.favour(top, outline.SECTION if level <= 2 else outline.SUBSECTION)

    def _add_text(self, first: int, end: int, field: int) -> None:
        if first < end:
            self.cuts.add_span(first, end, field)


class Html(Outline):
    """The text of <title> and <h1> to <h6> without the tags inside, and the keywords of <meta>."""

    def __init__(self, text: bytes, cuts: Cuts, whole: bool, markup: str) -> None:
        Outline.__init__(self, text, cuts)
        self.wants_title = whole
        self.field = NO_FIELD
        self.field_line = 0
        self.awaited = b""  # what ends the tag, comment or script that is being skipped

    def read_line(self, first: int, end: int, indent: int) -> None:
        data = self.data
        if self.line > self.field_line + 8:  # a heading that was never closed
            self.field = NO_FIELD
        at = first
        while at < end:
            if len(self.awaited):
                while at < end and not outline.starts_with(data, at, self.awaited):
                    at += 1
                if at < end:
                    at += len(self.awaited)
                    self.awaited = b""
                continue
            start = outline.skip_blanks(data, at)
            while at < end and data[at] != ord("<"):
                at += 1
            if self.field != NO_FIELD and start < at:
                self.cuts.add_span(start, outline.trim(data, start, at), self.field)
            if at < end:
                at = self._read_tag(at + 1, end)

    def _read_tag(self, at: int, end: int) -> int:
        data = self.data
        closes = data[at] == ord("/")
        at += closes
        self.awaited = b">"
        if data[at] in b"hH" and data[at + 1] in b"123456":
            self.field = NO_FIELD if closes else HEADING
            self.field_line = self.line
            if not closes:
                self.favour(self.line, outline.SECTION if data[at + 1] in b"12" else outline.SUBSECTION)
        elif outline.starts_with(data, at, b"title"):
            self.field = TITLE if self.wants_title and not closes else NO_FIELD
            self.field_line = self.line
            self.wants_title = False
        elif outline.starts_with(data, at, b"!--"):
            self.awaited = b"-->"
        elif outline.starts_with(data, at, b"script") and not closes:
            self.awaited = b"</script"
        elif outline.starts_with(data, at, b"style") and not closes:
            self.awaited = b"</style"
        elif outline.starts_with(data, at, b"meta"):
            return self._read_meta(at, end)
        return at

    def _read_meta(self, at: int, end: int) -> int:
        data = self.data
        has_keywords = False
        start = stop = 0
        while at < end and data[at] != ord(">"):
            if outline.starts_with(data, at, b"name=") and data[at + 5] in b"\"'":
                has_keywords = outline.starts_with(data, at + 6, b"keywords")
            elif outline.starts_with(data, at, b"content=") and data[at + 8] in b"\"'":
                start = stop = at + 9
                while stop < end and data[stop] != data[start - 1]:
                    stop += 1
                at = stop
            at += 1
        if has_keywords and start < stop:
            self.cuts.add_span(start, stop, TAG)
        return at
