"""`bm25 tune`, and the file that it writes."""

import tomllib

import pytest

pytest.importorskip("pytrec_eval", reason="needs the eval extra")

ON = ("docs", "--queries", "q.tsv", "--qrels", "qrels")
WORDS = [f"zq{letter}x" for letter in "abcdefghij"]


def collection(tree, wants_long):
    """Each word is once in a short file and twice in a long one, so b decides which comes first."""
    files = {"q.tsv": "", "qrels": ""}
    for at, (word, is_long) in enumerate(zip(WORDS, wants_long, strict=False)):
        files[f"docs/{at}.short"] = f"{word}\n"
        files[f"docs/{at}.long"] = f"{word} {word} {'filler ' * 60}\n"
        files["q.tsv"] += f"{at}\t{word}\n"
        files["qrels"] += f"{at} 0 {at}.{'long' if is_long else 'short'} 1\n"
    return tree(files)


def test_a_real_gain_is_found_written_and_used(bm25, tree):
    root = collection(tree, [True] * 10)
    tree({"docs/.bm25.toml": "# ours\nb = 1.0  # length\nlanguage = 'english'\n"})
    [found] = bm25("tune", *ON, "--json", "--write").hits
    assert found["held_out"]["significant"]
    assert found["held_out"]["score"] == 1 > found["held_out"]["baseline"]
    assert set(found["best"]["weights"]) == {"name"}
    text = (root / "docs/.bm25.toml").read_text()
    assert "# ours" in text and "# length" in text and "language = 'english'" in text
    assert tomllib.loads(text)["b"] == found["best"]["b"] < 1
    assert bm25("eval", *ON, "--json").hits[0]["metrics"]["nDCG@10"] == found["fitted"]


def test_no_gain_is_said_plainly_beside_the_heat_map(bm25, tree):
    root = collection(tree, [False] * 10)
    outcome = bm25.terminal("tune", *ON, "--b", "1", env={"NO_COLOR": "1"})
    assert "Tuning gains nothing here" in outcome.screen
    assert "██[1.000]*" in outcome.screen
    assert "48;5" not in outcome.stdout
    assert not (root / "docs/.bm25.toml").exists()


def test_held_out_queries_take_no_part_in_the_choice(bm25, tree):
    root = collection(tree, [True, False])  # what suits either query harms the other
    outcome = bm25("tune", *ON, "--folds", "2", "--metric", "mrr", "--json", "--write")
    [found] = outcome.hits
    assert (found["fitted"], found["held_out"]["score"], found["written"]) == (0.75, 0.5, None)
    assert outcome.status == 1
    assert not (root / "docs/.bm25.toml").exists()


def test_too_few_queries(bm25, tree):
    collection(tree, [True] * 3)
    assert "5 folds need at least 5 judged queries, not 3" in bm25("tune", *ON).stderr


@pytest.mark.parametrize(
    ("before", "b", "weights"),
    [
        ("", 0.3, {"title": 4}),
        ("\ufeff# kept\r\n[weights]\r\nname = 1 # kept\r\n", 0.3, {"name": 1, "title": 4}),
        (
            'b = "title=0.1" # kept\nweights = {title = 1, tag = 2}\n',
            {"title": 0.1, "body": 0.3},
            {"title": 4, "tag": 2},
        ),
        ("weights.tag = 2 # kept\n[b]\ntitle = 0.1\n", {"title": 0.1, "body": 0.3}, {"title": 4, "tag": 2}),
    ],
)
def test_saving_keeps_the_rest_of_the_file(tmp_path, before, b, weights):
    from bm25cli.evaluation.saving import save

    path = tmp_path / ".bm25.toml"
    path.write_bytes(before.encode())
    save(str(path), 2.0, {"body": 0.3}, {"title": 4.0}, {})
    after = path.read_bytes().decode()
    assert tomllib.loads(after) == {"k1": 2.0, "b": b, "weights": weights}
    assert after.count("# kept") == before.count("# kept")
    assert ("\r\n" in after) == ("\r\n" in before)
