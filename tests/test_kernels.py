"""The kernels by themselves: the documented bytes, round trips, and the same output compiled and interpreted."""

import os
import random
import re
from pathlib import Path

import msgpack
import pytest

from bm25cli import Index, IndexOptions, kernels_compiled
from bm25cli.analysis.analyzer import Analyzer
from bm25cli.kernels.buffers import zeros
from bm25cli.kernels.packing import Column, Pages
from bm25cli.kernels.postings import SKIP_BYTES, Cursor
from bm25cli.kernels.postings_writer import list_of
from bm25cli.store.merge_policy import segments_to_merge
from bm25cli.store.segment_writer import packed

DOCS = Path(__file__).parent.parent / "docs"


def encoded(postings, passages):
    values = zeros("I", passages)
    for passage, value in postings.items():
        values[passage] = value
    return list_of(values)


def test_the_documented_block_has_the_documented_bits():
    bits = "".join(re.findall(r"^([01 ]+?)   ", (DOCS / "format.md").read_text(), re.M)).replace(" ", "")
    pages = encoded({0: 1, 5: 2, 6: 3}, 7)
    assert bytes(pages.view[4 + SKIP_BYTES : pages.size]) == int(bits[::-1], 2).to_bytes(3, "little")


@pytest.mark.parametrize("count", [0, 1, 2, 31, 32, 127, 128, 129, 1500])
@pytest.mark.parametrize("plain", [0, 3, 100, 5000], ids="{} plain values to the others".format)
@pytest.mark.parametrize("room", [0, 20, 50_000])
def test_a_list_reads_back_in_any_order(count, plain, room):
    rng = random.Random(count + plain)
    limit = count + room + 1
    values = [*[1] * plain, 2, 1 | 1 << 20, 9, 0xFFFFF, 0xFFFFFFFF]
    postings = {passage: rng.choice(values) for passage in rng.sample(range(limit), count)}
    cursor = Cursor()
    assert cursor.open(encoded(postings, limit), 4, count, limit) == count
    for passage in rng.sample([*postings, *rng.choices(range(limit), k=100)], 100):
        assert cursor.find(passage) == postings.get(passage, 0)
        assert cursor.rank(passage) == sum(other < passage for other in postings)


@pytest.mark.parametrize("bits", [0, 1, 7, 22, 33, 55])
@pytest.mark.parametrize("arrange", [list, sorted])
def test_a_column_reads_back(bits, arrange):
    rng = random.Random(bits)
    values = arrange(rng.getrandbits(bits) for _ in range(257 + bits))
    data = bytes(packed(values))
    column = Column(Pages(memoryview(data + bytes(16)), len(data), None, "column"), 0, len(data), len(values))
    assert [column.get(row) for row in range(len(values))] == values


PART = re.compile(r"(?<![A-Za-z0-9])0[xX][0-9a-fA-F]+|[0-9]+|[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]+[a-z]*|[a-z]+")


def plain_parts(text):
    for run in re.findall("[A-Za-z0-9]+", text):
        parts = PART.findall(run)
        is_id = re.fullmatch("(?=.*[0-9])[0-9a-fA-F]+", run) and (len(parts) > 2 or len(run) >= 8)
        yield from [run] if is_id else parts


def test_the_scanner_splits_as_a_regular_expression_does():
    rng = random.Random(1)
    analyzer = Analyzer(IndexOptions(language="none"))
    for _ in range(400):
        text = "".join(
            rng.choices(["a", "f", "z", "A", "Z", "0", "7", "0x", "_", " ", "\n", "long" * 9], k=rng.randrange(90))
        )
        parts = [token for token in analyzer.tokens(text.encode()) if token.kind != "whole"]
        assert [(token.text, token.term) for token in parts] == [(part, part.lower()) for part in plain_parts(text)]


def test_the_scanner_takes_any_bytes():
    rng = random.Random(2)
    analyzer = Analyzer(IndexOptions())
    pieces = [bytes([byte]) for byte in range(256)] + [each.encode() for each in "中한ᄀ ᅡᆨﷺ㍿ǄＡ́ﬃ"] * 20
    for _ in range(300):
        data = b"".join(rng.choices(pieces, k=rng.randrange(200)))
        assert all(0 <= token.start < token.end <= len(data) for token in analyzer.tokens(data))


def test_merging_keeps_segments_few_and_rewrites_little():
    sizes, rewritten = [], 0
    for _ in range(5000):
        chosen = segments_to_merge([(size, size) for size in sizes], 100_000)
        rewritten += sum(sizes[number] for number in chosen)
        merged = 100_000 + sum(sizes[number] for number in chosen)
        sizes = [*(size for number, size in enumerate(sizes) if number not in chosen), merged]
        assert len([size for size in sizes if size < 32 << 20]) <= 10
    assert rewritten < 10 * sum(sizes)
    assert segments_to_merge([(70 << 20, 100 << 20), (99 << 20, 100 << 20)], 0) == [0]


SAMPLE = {
    "src/retry.py": "".join(
        f"def backoff_{number}(attempt):\n    return 0x{number:x} * attempt\n\n" for number in range(300)
    ),
    "notes.md": "# Café 内存管理\n\n" + "Straße getUserName 请填写身份证号码\n\n" * 60,
    "app.log": "".join(f"2026-03-01 10:00:{number % 60:02} WARN job {number} failed\n" for number in range(400)),
}


def index_files(root):
    folder = Path(Index(root).status()[0].location)
    return {path.suffix: path.read_bytes() for path in folder.iterdir() if path.name != "lock"}


def test_every_file_of_an_index_is_msgpack(tree):
    root = tree(SAMPLE)
    Index(root).update()
    unpacked = {suffix: msgpack.unpackb(data) for suffix, data in index_files(root).items()}
    assert set(unpacked) == {"", ".names", ".segment"}
    assert b"getusername" in unpacked[".segment"]["vocabulary"][1].split()


def test_compiled_and_interpreted_kernels_write_the_same_bytes_and_give_the_same_scores(bm25, tree):
    if not kernels_compiled():
        pytest.skip("the kernels are not compiled")
    root = tree(SAMPLE)
    outcomes = []
    for interpreted in ("", "1"):
        environment = {"BM25_INTERPRETED": interpreted}
        assert ("interpreted" in bm25("--version", env=environment).stdout) == bool(interpreted)
        assert bm25("index", "--rebuild", env=environment).status == 0
        hits = bm25("backoff_7 attempt job 内存 user*", "--json", "-k", "500", env=environment).stdout
        files = index_files(root)
        outcomes.append((hits, files[".segment"], files[".names"]))
    assert outcomes[0] == outcomes[1]


def test_the_documented_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(DOCS.parent)
    exec(re.search(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.S)[1], {})
    assert os.path.join("docs", "files.md:") in capsys.readouterr().out


def test_skipping_the_stemmer_changes_no_english_stem():
    import itertools
    import string

    import Stemmer

    endings = ["".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=2)]
    stems = "banan relation generaliz sensibil hopeful biolog dependen hop".split()
    words = {(stem + middle + ending).encode() for stem in stems for middle in ("", "a", "i") for ending in endings}
    words |= set(re.findall(b"[a-z]{3,20}", (DOCS / "guide.md").read_bytes()))
    analyzer, stemmer = Analyzer(IndexOptions()), Stemmer.Stemmer("english")
    assert [word for word in words if analyzer.stem(word) != stemmer.stemWord(word)] == []
