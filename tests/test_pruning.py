"""The first stage on an index with many blocks and windows: skipping must change no hit."""

import random

import pytest

from bm25cli import Index, SearchOptions, kernels_compiled
from bm25cli.search.dispatch import prepare
from bm25cli.search.execution import FINDS, REQUIRED, Execution

WORDS = [first + second for first in ("ab", "cor", "dul", "fen", "gom") for second in ("ax", "ek", "ip", "oz", "uk")]
MODELS = [{}, {}, {"ranking": "plain"}, {"k1": 0.0}, {"b": 1.0}, {"variant": "bm25+"}, {"variant": "tfidf"}]


def words(rng, count):
    return rng.choices(WORDS, [0.7**rank for rank in range(len(WORDS))], k=count)


def source(rng):
    lines = []
    for _ in range(rng.choice([1, 2, 12])):
        lines += [f"def {'_'.join(words(rng, 2))}():", *("    " + " ".join(words(rng, 2)) for _ in range(30)), ""]
        del lines[len(lines) - rng.randrange(1, 25) : -1]
    return "\n".join(lines)


def best(context, roles, order, wanted):
    leaders = Execution(context, roles, order=order).ranker.collect(wanted, None)
    rows = [leaders.get(rank) for rank in range(leaders.sort())]
    return [(row[4], row[5:]) for row in rows]


@pytest.mark.parametrize("records", [0, 40_000])
def test_skipping_keeps_the_best_of_all_hits(tree, records):
    rng = random.Random(records)
    scale = 1 if kernels_compiled() else 10
    files = {f"{rng.choice(WORDS)}/{rng.choice(WORDS)}_{number}.py": source(rng) for number in range(1500 // scale)}
    lines = [f"2026-03-01 10:00:{at % 60:02} INFO {' '.join(words(rng, 4))}\n" for at in range(records // scale)]
    root = tree({**files, "app.log": "".join(lines)})
    with Index(root) as index:
        index.update()
        for name in rng.sample(sorted(files), 20 * bool(records)):
            (root / name).unlink()
        snapshot = index.with_snapshot(lambda snapshot: snapshot, True, [])
        for _ in range(40 // scale):
            query = rng.choice([" ", " ", "_"]).join(rng.sample(WORDS, rng.randrange(1, 5)))
            context = prepare(snapshot, index.analyzer, SearchOptions(**rng.choice(MODELS)), query)
            roles = [(clause, FINDS | REQUIRED * (rng.random() < 0.1)) for clause in context.clauses]
            every = dict(map(reversed, best(context, roles, "path", 1 << 20)))
            for wanted in (1, 10, 200):
                found = best(context, roles, "score", wanted)
                assert [score for score, _ in found] == sorted(every.values(), reverse=True)[:wanted], query
                assert all(every[place] == score for score, place in found)
                assert len(set(found)) == len(found)
