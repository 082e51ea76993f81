"""Bonuses that the index alone can tell: from a passage's definitions, the rest of its file, and the file's name."""

from __future__ import annotations

from bm25cli.kernels.postings import COUNT_MASK
from bm25cli.options import FIELDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bm25cli.search.context import Context
    from bm25cli.search.passages import PassageHit
    from bm25cli.search.query import Clause

DEFINITION = 0.7
DEFINITION_K1 = 4.0
DEFINITION_B = 0.9

REST_OF_FILE = 0.3
FILE_K1 = 8.0
FILE_B = 0.2

NAME_WORDS = 0.5
NAME_SHARE = 0.5

_SHORTEST_PREFIX = 3
_DEFINITION_FIELD = FIELDS.index("definition")
_NAME_FIELD = FIELDS.index("name")


def _saturated(tf: float, k1: float) -> float:
    return tf * (k1 + 1) / (tf + k1)


def reward_definitions(context: Context, pool: Sequence[PassageHit]) -> list[PassageHit]:
    """BM25F saturates once, so a word that a passage uses often gains little there from also being defined in it.
    Returns the hits that have a word in a definition."""
    average = context.averages[_DEFINITION_FIELD]
    if not (average and context.model.weights[_DEFINITION_FIELD]):
        return []
    found = []
    for hit in pool:
        shard, passage = hit.place
        length = hit.view.shards[shard].segment.field_lengths[0].get(passage)
        defined = hit.execution.defined(hit) if length else ()
        if defined:
            found.append(hit)
            norm = 1 - DEFINITION_B + DEFINITION_B * length / average
            total = sum([worth * _saturated(count / norm, DEFINITION_K1) for worth, count in defined])
            hit.add_bonus("words in a definition", DEFINITION * total * _factor(context, hit))
    return found


def reward_files(context: Context, leaders: Sequence[PassageHit]) -> None:
    """`leaders` has one hit for each file."""
    _reward_rest_of_file(context, leaders)
    if context.model.weights[_NAME_FIELD]:
        names = _Names(context)
        for hit in leaders:
            worth, share = names.match(hit.view.relative(hit.file))
            if share:
                hit.add_bonus("file name", NAME_WORDS * worth * _factor(context, hit) + NAME_SHARE * share * hit.score)


def _factor(context: Context, hit: PassageHit) -> float:
    return context.classes.factor(hit.candidate[5], hit.file)


def _reward_rest_of_file(context: Context, leaders: Sequence[PassageHit]) -> None:
    """BM25 of a file's other passages as one document; in a big file, of those in the same extent."""
    totals, cursor = context.snapshot.totals, context.snapshot.cursor
    average = (totals["words"] - totals["record words"]) / totals["files"] or 1.0
    by_shard: dict[tuple[int, int], list[tuple[int, range, float, PassageHit]]] = {}
    for hit in leaders:
        shard, passage = hit.place
        extent = hit.view.shards[shard].segment.extents.get(passage)
        passages = hit.view.passages_of(shard, extent)
        if len(passages) > 1:
            norm = 1 - FILE_B + FILE_B * hit.view.catalog.segments[shard].of_extent("words", extent) / average
            by_shard.setdefault(hit.candidate[5:7], []).append((passage, passages, norm, hit))
    clauses = [(clause, context.worth(clause)) for clause in context.clauses if clause.weight]
    for (view, shard), files in by_shard.items():
        segment = context.snapshot.views[view].shards[shard].segment
        files.sort(key=lambda file: file[0])
        sums = [0.0] * len(files)
        for clause, worth in clauses:
            columns = []
            for at in _telling_terms(clause):
                segment.open(cursor, clause.terms[at].key)
                columns.append(
                    [
                        (cursor.total(passages.start, passages.stop) & COUNT_MASK) - (cursor.find(own) & COUNT_MASK)
                        for own, passages, _, _ in files
                    ]
                )
            for at, count in enumerate(columns[0] if len(columns) == 1 else map(min, *columns)):
                if count > 0:
                    sums[at] += worth * _saturated(count / files[at][2], FILE_K1)
        for total, (_, _, _, hit) in zip(sums, files, strict=True):
            hit.add_bonus("rest of the file", REST_OF_FILE * total * _factor(context, hit))


def _telling_terms(clause: Clause) -> list[int]:
    """The lowest count among these stands for that of the word, whose order the index cannot check."""
    return [at for whole, parts in clause.groups for at in (parts if whole < 0 else (whole,))]


class _Names:
    """Compares file names with the query. Names abbreviate (`auth`) and run words together (`urlparser`)."""

    def __init__(self, context: Context) -> None:
        self._parser = context.parser
        worths = {
            term.text.encode(): clause.weight * context.idf(term)
            for clause in context.clauses
            for term in clause.terms
            if clause.weight and clause.origin == "query"
        }
        units = context.parser.units(context.query.encode(errors="replace"))
        spelled = {stem: spelling for unit in units for stem, spelling in zip(unit.parts, unit.spellings, strict=True)}
        # A stem need not start its word (`copy`, `copi`), so the root is what they share.
        self._words = [
            (stem, spelling, stem if spelling.startswith(stem) else stem[:-1], worths[stem])
            for stem, spelling in spelled.items()
            if stem in worths
        ]
        self._beginnings = {root[:_SHORTEST_PREFIX] for _, _, root, _ in self._words}

    def match(self, path: bytes) -> tuple[float, float]:
        """The worth of the query's words in the name, and the share of the name that they make up."""
        name = path.rpartition(b"/")[2].lstrip(b".").partition(b".")[0]
        lowered = name.lower()
        if name.isascii() and not any(beginning in lowered for beginning in self._beginnings):
            return 0.0, 0.0
        parts = [each for unit in self._parser.units(name) for each in zip(unit.parts, unit.spellings, strict=True)]
        found = {}
        share = 0.0
        for name_stem, part in parts:
            letters = 0
            for stem, spelling, root, worth in self._words:
                if stem == name_stem or (part.isalpha() and _abbreviates(part, name_stem, spelling)):
                    letters += len(part)
                elif part.isalpha() and _is_inside(part, root, spelling):
                    letters += len(spelling if spelling in part else root)
                else:
                    continue
                found[stem] = worth
            share += min(letters / len(part), 1.0) / len(parts)
        return sum(found.values()), share


def _abbreviates(part: bytes, stem: bytes, word: bytes) -> bool:
    return (len(part) >= _SHORTEST_PREFIX and word.startswith(part)) or (
        len(stem) > _SHORTEST_PREFIX and word.startswith(stem)
    )


def _is_inside(part: bytes, root: bytes, word: bytes) -> bool:
    """Short words turn up inside others by chance, so they count only at either end."""
    if len(root) > _SHORTEST_PREFIX:
        return root in part
    return len(root) == _SHORTEST_PREFIX and (part.startswith(root) or part.endswith(word))
