"""Hits, order and scores against the plain BM25F of reference.py, on random trees and random histories."""

import random
import shutil

import pytest
from reference import Reference, stem

from bm25cli import Index, SearchOptions, kernels_compiled
from bm25cli.options import FIELDS
from bm25cli.search.context import Context
from bm25cli.search.execution import FINDS, Execution

COMMON = "queue queues lock locked timer packet retry window buffer socket cache route frame token merge".split()
RARE = [first + second for first in ("zor", "quab", "flim", "vex", "drup") for second in ("ak", "on", "ult", "imp")]
VOCABULARY = COMMON + RARE
SKEW = [1 / (rank + 1) ** 1.3 for rank in range(len(VOCABULARY))]


def word(rng):
    return "_".join(rng.choices(VOCABULARY, SKEW, k=2 if rng.random() < 0.1 else 1))


def sentence(rng):
    return " ".join(word(rng) for _ in range(rng.randint(1, 9)))


def content(rng, suffix, size):
    if suffix == "log":
        clock = sorted(rng.randrange(3600) for _ in range(8 * size))
        return "".join(f"2026-03-01 10:{at // 60:02}:{at % 60:02} {sentence(rng)}\n" for at in clock)
    blocks = []
    for _ in range(size):
        lines = [sentence(rng) for _ in range(rng.randint(1, 14))]
        if suffix == "py":
            blocks.append(f"def {word(rng)}():\n" + "".join(f"    # {line}\n" for line in lines))
        else:
            blocks.append(("## " if suffix == "md" else "") + "".join(f"{line}\n" for line in lines))
    return "\n".join(blocks)


def seeds(count):
    """Interpreted kernels are a hundred times slower."""
    return range(count if kernels_compiled() else 1)


def add_file(rng, root, largest=12):
    suffix = rng.choice(["py", "md", "txt", "log"])
    path = root.joinpath(*rng.choices(COMMON[:5], k=rng.randint(0, 2)), f"{word(rng)}.{suffix}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content(rng, suffix, rng.randint(0, largest)))


def change(rng, root):
    files = sorted(path for path in root.rglob("*") if path.is_file())
    action = rng.choice(["add", "add", "edit", "delete", "rename", "remove folder"]) if files else "add"
    path = rng.choice(files) if files else root
    if action == "add":
        add_file(rng, root)
    elif action == "edit":
        path.write_text(content(rng, path.suffix[1:], rng.randint(0, 12)))
    elif action == "rename":
        path.rename(root / f"{word(rng)}{path.suffix}")
    elif action == "delete" or len(path.relative_to(root).parts) < 3:
        path.unlink()
    else:
        shutil.rmtree(path.parent)


def random_query(rng):
    chosen = {word(rng) if rng.random() < 0.7 else rng.choice(RARE) for _ in range(rng.randint(1, 4))}
    return " ".join(sorted(each for each in chosen if len({stem(part) for part in each.split("_")}) > each.count("_")))


def random_model(rng):
    weights = {name: rng.choice([0.5, 1.0, 3.0]) for name in FIELDS}
    return {"k1": rng.choice([0.0, 0.9, 2.0]), "weights": weights, "b": {name: rng.random() for name in FIELDS}}


def first_stage(index, query, model, top):
    """The default ranking before its bonuses."""

    def run(snapshot):
        context = Context(snapshot, index.analyzer, SearchOptions(**model), query)
        hits = Execution(context, [(clause, FINDS) for clause in context.clauses]).hits(top)
        return [hit for hit, _ in zip(hits, range(top), strict=False)]

    return index.with_snapshot(run, True, [])


def assert_same(hits, expected, root):
    found = [(hit.path.removeprefix(f"{root}/"), hit.start_line) for hit in hits]
    assert found == [(path, line) for path, line, _ in expected]
    assert [hit.score for hit in hits] == pytest.approx([score for _, _, score in expected], abs=1e-9)


def check(rng, root, queries, tops=(3, 10**6)):
    reference = Reference(root)
    with Index(root) as index:
        for _ in range(queries):
            query, model = random_query(rng), random_model(rng)
            if not query:
                continue
            plain = reference.search(query, model["k1"], {"body": 1.0}, model["b"], plain=True)
            fielded = reference.search(query, **model)
            for top in tops:
                assert_same(list(index.search(query, ranking="plain", top=top, **model)), plain[:top], root)
                assert_same(first_stage(index, query, model, top), fielded[:top], root)


@pytest.mark.parametrize("seed", seeds(8))
def test_random_histories_score_as_the_reference_does(seed, tmp_path):
    rng = random.Random(seed)
    for _ in range(12):
        add_file(rng, tmp_path)
    for _ in range(8):
        check(rng, tmp_path, queries=3)
        for _ in range(rng.randint(1, 4)):
            change(rng, tmp_path)


@pytest.mark.parametrize("seed", seeds(3))
def test_skipping_returns_what_scoring_everything_does(seed, tmp_path):
    rng = random.Random(100 + seed)
    for _ in range(60 if kernels_compiled() else 25):
        add_file(rng, tmp_path, largest=120)
    check(rng, tmp_path, queries=4, tops=(1, 10, 60))
    for _ in range(6):
        change(rng, tmp_path)
    check(rng, tmp_path, queries=4, tops=(1, 10, 60))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_subfolder_scores_the_same_from_its_parents_index(seed, tmp_path):
    rng = random.Random(200 + seed)
    for _ in range(40):
        add_file(rng, tmp_path)
    Index(tmp_path).update()
    folder = rng.choice(sorted(path for path in tmp_path.iterdir() if path.is_dir()))
    for _ in range(3):
        check(rng, folder, queries=4)
        change(rng, folder)
    assert Index(folder).status()[0].root == str(tmp_path)


@pytest.mark.parametrize("seed", seeds(4))
def test_whole_files_score_as_the_reference_does(seed, tmp_path):
    rng = random.Random(300 + seed)
    for _ in range(25):
        add_file(rng, tmp_path)
    reference = Reference(tmp_path, unit="file")
    for query in filter(None, (random_query(rng) for _ in range(8))):
        model = random_model(rng)
        hits = list(Index(tmp_path).search(query, unit="file", top=None, **model))
        expected = {f"{tmp_path}/{path}": score for path, _, score in reference.search(query, **model)}
        assert {hit.path: sum(term.score for term in hit.terms) for hit in hits} == pytest.approx(expected)


@pytest.mark.parametrize("seed", seeds(3))
def test_the_default_ranking_adds_up_and_neither_top_nor_filters_change_it(seed, tmp_path):
    rng = random.Random(400 + seed)
    for _ in range(40):
        add_file(rng, tmp_path, largest=25)
    index = Index(tmp_path)

    def rows(query, **options):
        return [(hit.path, hit.start_line, hit.score) for hit in index.search(query, **options)]

    for query in filter(None, (random_query(rng) for _ in range(5))):
        for hit in index.search(query, top=80):
            assert sum(part.score for part in (*hit.terms, *hit.adjustments)) == pytest.approx(hit.score, abs=1e-9)
        everything = rows(query, top=None)
        assert [row[2] for row in everything] == sorted((row[2] for row in everything), reverse=True)
        assert rows(query, top=7) == everything[:7]
        assert rows(query, top=None, globs=["*.md"]) == [row for row in everything if row[0].endswith(".md")]
        assert rows(query, top=None, sort="path") == sorted(everything, key=lambda row: (row[0].split("/"), row[1]))
        best = {path: (path, line, score) for path, line, score in reversed(everything)}
        assert rows(query, top=None, by_file=True) == [row for row in everything if best[row[0]] == row]
        with_timer = {row[:2] for row in rows("timer", top=None, require_all=True)}
        assert rows(query, top=None, must=["timer"]) == [row for row in everything if row[:2] in with_timer]
        assert rows(query, top=None, must_not=["timer"]) == [row for row in everything if row[:2] not in with_timer]


def test_plain_ranking_agrees_with_bm25s(tree):
    bm25s = pytest.importorskip("bm25s")
    rng = random.Random(7)
    documents = [rng.choices(VOCABULARY, SKEW, k=rng.randint(3, 60)) for _ in range(200)]
    root = tree({f"{number:03}": " ".join(document) for number, document in enumerate(documents)})
    peer = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    peer.index([[stem(each) for each in document] for document in documents], show_progress=False)
    for _ in range(10):
        query = rng.choices(VOCABULARY[:20], k=3)
        scores = enumerate(peer.get_scores([stem(each) for each in query]))
        hits = Index(root).search(" ".join(query), ranking="plain", top=None)
        assert {int(hit.path[-3:]): hit.score for hit in hits} == pytest.approx(
            {number: 2.2 * float(score) for number, score in scores if score}, rel=1e-5
        )


@pytest.mark.parametrize("seed", seeds(3))
def test_phrases_are_found_wherever_their_words_stand_together(seed, tmp_path):
    """Enough passages fail for the ranker to start sifting, and the words inflect in awkward ways."""
    rng = random.Random(500 + seed)
    forms = "die dying dies sky skies hope hoping use using a of possible possibility 7 70 relate relational".split()
    joints = [" ", " ", " ", ", ", "\n", "_", " * ", "-"]
    texts = {}
    for number in range(400):
        chosen = [rng.choice(forms) for _ in range(20)]
        texts[f"{tmp_path}/f{number:03}x"] = [stem(each) for each in chosen]
        text = "".join((each.upper() if rng.random() < 0.2 else each) + rng.choice(joints) for each in chosen)
        (tmp_path / f"f{number:03}x").write_text(text)
    index = Index(tmp_path)
    for _ in range(12):
        phrase = rng.choices(forms, k=3)
        wanted = [stem(each) for each in phrase]
        holders = {path for path, stems in texts.items() if any(stems[at : at + 3] == wanted for at in range(20))}
        query = '"' + " ".join(phrase) + '"'
        everything = [(hit.path, hit.score) for hit in index.search(f"{query} sky", top=None, ranking="plain")]
        assert [(hit.path, hit.score) for hit in index.search(f"{query} sky", ranking="plain")] == everything[:10]
        assert len(everything) == len(dict(everything))
        assert holders <= {hit.path for hit in index.search(query, top=None)} <= holders | joined(texts, wanted)


def joined(texts, wanted):
    """Files where a whole, such as that of hope_a, might stand for one of the words."""
    return {path for path, stems in texts.items() if "".join(wanted) in "".join(stems)}
