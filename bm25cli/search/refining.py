"""The second stage: bonuses for a fixed number of the best passages, whatever the filters and -k are."""

from __future__ import annotations

from itertools import islice

from bm25cli.search.execution import FINDS, REQUIRED, Execution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from bm25cli.search.context import Context
    from bm25cli.search.passages import PassageHit

DEPTH = 50
_DEPTH_WITH_STOP_WORDS = 20
_LONGEST_SAYING = 8

PHRASE = 0.2
AS_TYPED = 0.1


def refine(context: Context, first_stage: Iterator[PassageHit]) -> list[PassageHit]:
    """Takes the best from the unfiltered first stage, and returns them with their bonuses, in their new order."""
    pool = list(islice(first_stage, DEPTH))
    if len(pool) == DEPTH:
        known = {hit.candidate[5:] for hit in pool}
        pool += [hit for hit in _with_stop_words(context) if hit.candidate[5:] not in known]
    _reward_wording(context, pool)
    return sorted(pool, key=lambda hit: hit.candidate)


def _with_stop_words(context: Context) -> Iterator[PassageHit]:
    """`file not found` must reach the pool even from behind a thousand `file found`."""
    clauses = context.clauses
    if len(clauses) > _LONGEST_SAYING or not any(clause.is_stop_word and not clause.weight for clause in clauses):
        return iter(())
    roles = [(clause, (FINDS if clause.weight else 0) | (REQUIRED if clause.is_required else 0)) for clause in clauses]
    return islice(Execution(context, roles).hits(_DEPTH_WITH_STOP_WORDS), _DEPTH_WITH_STOP_WORDS)


def _reward_wording(context: Context, pool: list[PassageHit]) -> None:
    own = [clause for clause in context.clauses if clause.origin == "query"]
    words = context.parser.units(context.query.encode(errors="replace"))
    saying = (
        context.parser.parse_as_one(f'"{context.query.replace(chr(34), " ")}"')
        if len(own) > 1 and len(words) > 1
        else None
    )
    typed = [(clause, clause.word.encode()) for clause in own if clause.weight and clause.needs_order]
    if not (saying or typed):
        return
    worth = sum(map(context.worth, own))
    for hit in pool:
        text = hit.read()
        if text is None:
            continue
        if saying and hit.find(saying, 1):
            hit.add_bonus("words in order", PHRASE * worth)
        hit.add_bonus(
            "spelled as typed", AS_TYPED * sum(context.worth(each) for each, word in typed if word in text.data)
        )
