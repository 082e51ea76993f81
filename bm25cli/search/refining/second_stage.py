"""The second stage: bonuses for a fixed number of the best passages, whatever the filters and -k are.

docs/ranking.md gives each bonus with its measured worth.
"""

from __future__ import annotations

from itertools import islice

from bm25cli.search.execution import Execution, scoring_roles
from bm25cli.search.refining.evidence import reward_definitions, reward_files
from bm25cli.search.refining.wording import Wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from bm25cli.search.context import Context
    from bm25cli.search.passages import PassageHit

DEPTH = 50
FILES = 10  # the fewest that the pool should cover
CROWD = 4  # passages of one file in the pool
BEST_IN_FILE = 0.5


def refine(context: Context, first_stage: Iterator[PassageHit]) -> list[PassageHit]:
    """Takes the best from the unfiltered first stage, and returns them with their bonuses, in their new order."""
    pool = list(islice(first_stage, DEPTH))
    if not pool:
        return pool
    is_complete = len(pool) < DEPTH
    if not is_complete:
        pool += _from_other_files(context, pool)
    wording = Wording(context, pool, reward_definitions(context, pool))
    wording.reward_nearness()
    lifts = wording.exact_matches(is_complete)
    by_file: dict[int, list[PassageHit]] = {}
    for hit in sorted(pool, key=lambda hit: ([hit not in hits for _, hits in reversed(lifts)], hit.candidate)):
        if not hit.is_record:
            by_file.setdefault(hit.candidate[2], []).append(hit)
    if len(by_file) > 1:
        # Only a file's best passage is given what the file as a whole earns, so the others fall behind.
        leaders = [hits[0] for hits in by_file.values()]
        reward_files(context, leaders)
        for hit in leaders if any(len(hits) >= CROWD for hits in by_file.values()) else ():
            hit.add_bonus("best in its file", BEST_IN_FILE * hit.score)
    for reason, hits in lifts:
        _lift(pool, hits, reason, wording.margin)
    return sorted(pool, key=lambda hit: hit.candidate)


def _from_other_files(context: Context, pool: Sequence[PassageHit]) -> list[PassageHit]:
    """If a few files fill the pool, the best passage of each of the next files."""
    files = {(hit.candidate[5], hit.file) for hit in pool}
    if len(files) >= min(FILES, context.snapshot.totals["files"]) or any(hit.is_record for hit in pool):
        return []
    allowed = [bytearray(view.in_scope) for view in context.snapshot.views]
    for view, file in files:
        allowed[view][file] = 0
    found = []
    for hit in islice(Execution(context, scoring_roles(context), allowed).hits(DEPTH), FILES - len(files)):
        allowed[hit.candidate[5]][hit.file] = 0
        found.append(hit)
    return found


def _lift(pool: Sequence[PassageHit], chosen: set[PassageHit], reason: str, margin: float) -> None:
    """Adds the margin to the chosen hits, and as much more as puts them all above the others."""
    others = [hit.score for hit in pool if hit not in chosen]
    if chosen and others:
        gap = max(max(others) - min(hit.score for hit in chosen), 0.0)
        for hit in chosen:
            hit.add_bonus(reason, gap + margin)
