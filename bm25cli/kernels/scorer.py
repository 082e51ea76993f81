"""BM25F for one passage. Ranking and explanation both call this, so they cannot disagree.

A query is a list of *clauses*, one for each word. A clause is a list of *groups* that must all be present, and a
group is present if its whole is, or all of its parts are. Whether they stand together is for the caller to check.
"""

from __future__ import annotations

from bm25cli.kernels.buffers import reals, zeros
from bm25cli.kernels.clock import RECORD_MARK
from bm25cli.kernels.golomb import RunReader
from bm25cli.kernels.postings import COUNT_MASK, FIELD_SHIFT, Cursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.kernels.buffers import Buffer, Reals
    from bm25cli.kernels.shards import Scope, Segment, TermKey

# A clause's role, as bits. A hit needs one clause that FINDS, if the query has any.
FINDS = 1
REQUIRED = 2
EXCLUDED = 4

# Where a clause is in a passage, as bits.
IN_TEXT = 1
IN_PATH = 2
UNSURE = 4

# How tf′ becomes a term's tf part.
SATURATING = 0
BM25L = 1
BM25_PLUS = 2
LINEAR = 3

NAME = 5
FOLDER = 6


class Formula:
    def __init__(
        self,
        curve: int,
        k1: float,
        weights: Sequence[float],
        b: Sequence[float],
        averages: Sequence[float],
        flat_records: bool,
    ) -> None:
        """The sequences have an item for each field. With `flat_records` a log record's length does not count."""
        self.curve = curve
        self.k1 = k1
        self.flat_records = flat_records
        self.weights = reals(7)
        self.bases = reals(7)
        self.slopes = reals(7)
        for field in range(7):
            self.weights[field] = weights[field]
            self.bases[field] = 1 - b[field]
            self.slopes[field] = b[field] / (averages[field] or 1)
        self.uses_fields = any(weights[1:NAME])
        self.uses_paths = any(weights[NAME:])

    def scaled(self, field: int, count: float, length: float) -> float:
        """A field's share of tf′."""
        return self.weights[field] * count / (self.bases[field] + self.slopes[field] * max(length, 1.0))

    def tf_part(self, tf: float) -> float:
        """Every curve is concave and starts at 0, so the parts of tf′ may be bounded one at a time."""
        if tf <= 0:
            return 0.0
        if self.curve == LINEAR:
            return tf
        if self.curve == BM25L:
            tf += 0.5
        return tf * (self.k1 + 1) / (tf + self.k1) + (1.0 if self.curve == BM25_PLUS else 0.0)


class Scorer:
    def __init__(self, formula: Formula, keys: list[TermKey], worths: list[float], program: list[int]) -> None:
        """`worths` has each term's weight × idf. `program` has, for each clause: its role, its first and end term,
        and its number of groups; then for each group its whole or -1, its number of parts, and the parts."""
        self.formula = formula
        self.keys = keys
        self.terms = len(keys)
        runs = RunReader()
        self.cursors = [Cursor(runs) for _ in range(self.terms * (2 if formula.uses_paths else 1))]
        self.worths = reals(self.terms)
        self.tf_parts = reals(self.terms)
        self.counts = zeros("q", 4 * self.terms)  # value, count in the name, in folders, in PATH itself
        self.program = zeros("q", len(program))
        self.clause_starts = zeros("q", len(program))
        self._load(worths, program)
        self.places = zeros("q", self.clauses)
        self.refuted = zeros("q", self.clauses)
        self.scope: Scope | None = None
        self.segment: Segment | None = None
        self.file = -1

    def _load(self, worths: list[float], program: list[int]) -> None:
        for term in range(self.terms):
            self.worths[term] = worths[term]
        for at in range(len(program)):
            self.program[at] = program[at]
        self.clauses = 0
        self.roles = 0
        at = 0
        while at < len(program):
            self.clause_starts[self.clauses] = at
            self.clauses += 1
            self.roles |= self.program[at]
            groups = self.program[at + 3]
            at += 4
            for _ in range(groups):
                at += 2 + self.program[at + 1]

    def cursor(self, term: int) -> Cursor:
        return self.cursors[term]

    def role_of(self, clause: int) -> int:
        return self.program[self.clause_starts[clause]]

    def enter(self, scope: Scope, segment: Segment | None) -> int:
        if scope is not self.scope:
            self.scope = scope
            self.file = -1
            if self.formula.uses_paths:
                self.names = scope.names
                self.names.load()
                self.path_above = self.names.lengths.get(scope.folder_row)
                for term in range(self.terms):
                    cursor = self.cursor(self.terms + term)
                    self.names.open(cursor, self.keys[term])
                    self.counts[4 * term + 3] = cursor.find(scope.folder_row)
        if segment is not None and segment is not self.segment:
            self.segment = segment
            self.current = segment
            segment.load()
            for term in range(self.terms):
                segment.open(self.cursor(term), self.keys[term])
        return 0

    def is_flat(self, passage: int) -> bool:
        segment = self.current
        if not (self.formula.flat_records and segment.records):
            return False
        return segment.records == segment.passages or segment.marks.get(passage) >= RECORD_MARK

    def text_tf(self, value: int, passage: int) -> float:
        formula = self.formula
        if self.is_flat(passage):
            tf = formula.weights[0] * (value & COUNT_MASK)
        else:
            tf = formula.scaled(0, value & COUNT_MASK, self.current.lengths.get(passage))
        if value >> 20 and formula.uses_fields:
            for field in range(1, 5):
                if value >> (17 + 3 * field) & 7:
                    column = self.current.field_lengths[field - 1]
                    tf += formula.scaled(field, value >> (17 + 3 * field) & 7, column.get(passage))
        return tf

    def weigh(self, term: int, passages: Buffer, values: Buffer, count: int, lengths: Buffer, gains: Reals) -> int:
        """No less than a term's text adds to each of some rising passages, but for rounding. A definition is taken
        to have no other words. `lengths` is scratch space."""
        formula = self.formula
        segment = self.current
        is_flat = formula.flat_records and segment.records > 0
        is_usual = formula.curve == SATURATING and (not is_flat or segment.records == segment.passages)
        fields = 0
        if is_usual and count:
            if not is_flat:
                segment.lengths.gather(passages, count, lengths)
            most = self.worths[term] * (formula.k1 + 1)
            weight = formula.weights[0]
            base = 1.0 if is_flat else formula.bases[0]
            slope = 0.0 if is_flat else formula.slopes[0]
            defined = formula.scaled(1, 1.0, 1.0)
            k1 = formula.k1
            for index in range(count):
                occurrences = values[index] & COUNT_MASK
                definitions = values[index] >> FIELD_SHIFT & 7
                norm = base + slope * lengths[index]
                tf = weight * occurrences + defined * definitions * norm
                gains[index] = most * tf / (tf + k1 * norm + 1e-300)
                fields |= values[index]
        for index in range(count if not is_usual or (fields >> FIELD_SHIFT + 3 and formula.uses_fields) else 0):
            if values[index] >> FIELD_SHIFT + 3 or not is_usual:
                gains[index] = self.worths[term] * formula.tf_part(self.text_tf(values[index], passages[index]))
        return 0

    def _read_path_lengths(self, file: int) -> int:
        column = self.names.field_lengths[0]
        self.name_length = column.get(file)
        self.folder_length = self.names.lengths.get(file) - self.name_length - self.path_above
        return 0

    def _read_path_counts(self, term: int, value: int) -> None:
        self.counts[4 * term + 1] = value >> 20 & 7
        self.counts[4 * term + 2] = max((value & COUNT_MASK) - (value >> 20 & 7) - self.counts[4 * term + 3], 0)
        if self.formula.weights[NAME] == 0:
            self.counts[4 * term + 1] = 0
        if self.formula.weights[FOLDER] == 0:
            self.counts[4 * term + 2] = 0

    def _path_tf(self, term: int) -> float:
        tf = 0.0
        if self.counts[4 * term + 1]:
            tf += self.formula.scaled(NAME, self.counts[4 * term + 1], self.name_length)
        if self.counts[4 * term + 2]:
            tf += self.formula.scaled(FOLDER, self.counts[4 * term + 2], self.folder_length)
        return tf

    def bound_paths(self, bounds: Reals, named: list[int]) -> float:
        """Fills in the most that each file's path can add, lists the files with a term in their name, and returns the
        highest bound."""
        highest = 0.0
        self.file = -1
        for term in range(self.terms):
            cursor = self.cursor(self.terms + term)
            for block in range(cursor.blocks if self.worths[term] > 0 else 0):
                size = cursor.enter(block)
                cursor.read_values()
                for index in range(size):
                    file = cursor.passages[index]
                    if file < len(bounds):
                        self._read_path_lengths(file)
                        self._read_path_counts(term, cursor.values[index])
                        bounds[file] += self.worths[term] * self.formula.tf_part(self._path_tf(term))
                        highest = max(highest, bounds[file])
                        if self.counts[4 * term + 1]:
                            named.append(file)
        return highest

    def _has(self, term: int, place: int) -> bool:
        if place == IN_TEXT:
            return self.counts[4 * term] != 0
        return self.counts[4 * term + 1] + self.counts[4 * term + 2] != 0

    def _find(self, at: int, place: int) -> int:
        """`place` if the clause at `at` may be there, with UNSURE if that depends on the order of words; else 0."""
        groups = self.program[at + 3]
        found = place | (UNSURE if groups > 1 else 0)
        at += 4
        for _ in range(groups):
            parts = self.program[at + 1]
            if self.program[at] < 0 or not self._has(self.program[at], place):
                for part in range(at + 2, at + 2 + parts):
                    if not self._has(self.program[part], place):
                        return 0
                if parts > 1:
                    found |= UNSURE
            at += 2 + parts
        return found

    def score(self, passage: int, file: int) -> float:
        """The passage's score, or -1 if a required or excluded clause rules it out. Places named in `refuted` are
        taken not to hold their clause. Sets `places`, `counts`, `tf_parts`, `is_found` and `is_named`."""
        if file != self.file and self.formula.uses_paths:
            self.file = file
            self._read_path_lengths(file)
            for term in range(self.terms):
                self._read_path_counts(term, self.cursor(self.terms + term).find(file))
        for term in range(self.terms):
            self.counts[4 * term] = self.cursor(term).find(passage)
        self.is_found = self.roles & FINDS == 0
        self.is_named = False
        total = 0.0
        for clause in range(self.clauses):
            at = self.clause_starts[clause]
            role = self.program[at]
            place = 0 if self.refuted[clause] & IN_TEXT else self._find(at, IN_TEXT)
            if (role & REQUIRED and place == 0) or (role & EXCLUDED and place == IN_TEXT):
                return -1.0
            if place == 0 and role & FINDS and self.formula.uses_paths and not self.refuted[clause] & IN_PATH:
                place = self._find(at, IN_PATH)
            self.places[clause] = place
            self.is_found |= role & FINDS != 0 and place & IN_TEXT != 0
            for term in range(self.program[at + 1], self.program[at + 2]):
                tf = 0.0
                if place & IN_TEXT and self.counts[4 * term]:
                    tf = self.text_tf(self.counts[4 * term], passage)
                if place:
                    tf += self._path_tf(term)
                    self.is_named |= role & FINDS != 0 and self.counts[4 * term + 1] != 0
                self.tf_parts[term] = self.formula.tf_part(tf)
                total += self.worths[term] * self.tf_parts[term]
        return total

    def has_a_whole(self, clause: int) -> bool:
        """After `score`: whether the whole of any of the clause's groups is in the text."""
        at = self.clause_starts[clause] + 4
        for _ in range(self.program[at - 1]):
            if self.program[at] >= 0 and self._has(self.program[at], IN_TEXT):
                return True
            at += 2 + self.program[at + 1]
        return False

    def unsure(self) -> list[tuple[int, int]]:
        """After `score`: each clause whose words must be seen to stand together, and its place."""
        found = []
        for clause in range(self.clauses):
            if self.places[clause] & UNSURE:
                found.append((clause, self.places[clause] - UNSURE))
        return found
