"""Kinds of file that rank lower unless the query asks for them."""

from __future__ import annotations

from bm25cli.analysis.analyzer import term_number
from bm25cli.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.search.context import Context

# The reason that is printed, the factor, the words that tell it in a file's name, and those that do in a folder's.
CLASSES = (
    ("test file", 0.5, b"test spec conftest", b"test spec testdata fixture selftest"),
    ("vendored file", 0.6, b"", b"vendor thirdparty nodemodules"),
    ("generated file", 0.6, b"", b"generated"),
)
_GENERATED = 4


class FileClasses:
    def __init__(self, context: Context) -> None:
        """Each file has a byte, with a bit for each class."""
        snapshot = context.snapshot
        asked = {term.text.encode() for clause in context.clauses for term in clause.terms}
        self.marks = [zeros("B", view.catalog.files) for view in snapshot.views]
        self.factors = [1.0]
        for number, (_, factor, in_name, in_folder) in enumerate(CLASSES):
            bit = 1 << number
            names, folders = ({context.analyzer.stem(word) for word in words.split()} for words in (in_name, in_folder))
            is_asked_for = bool(asked & (names | folders))
            self.factors += [each * factor for each in self.factors]
            for view, marks in zip(snapshot.views, self.marks, strict=True) if not is_asked_for else ():
                for stem in names | folders:
                    view.scope.mark_by_path(
                        snapshot.cursor, term_number(stem), bit * (stem in names), bit * (stem in folders), marks
                    )
                for file in view.catalog.generated() if bit == _GENERATED else ():
                    if 0 <= file < len(marks):
                        marks[file] |= bit

    def factor(self, view: int, file: int) -> float:
        return self.factors[self.marks[view][file]]

    def reasons(self, view: int, file: int) -> list[tuple[str, float]]:
        marks = self.marks[view][file]
        return [(reason, factor) for number, (reason, factor, _, _) in enumerate(CLASSES) if marks >> number & 1]
