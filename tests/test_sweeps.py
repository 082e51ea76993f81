"""The passes over whole buffers, against the obvious way, and the batches that feed them."""

import random
import re

from bm25cli.api import Index
from bm25cli.kernels.sweeps import count_line_ends, find_bytes, find_run
from bm25cli.search import threads
from bm25cli.search.exact import bulk_search


def test_sweeps_agree_with_the_standard_library():
    rng = random.Random(5)
    members = memoryview(bytes(byte == ord("a") for byte in range(256)))
    for _ in range(400):
        data = bytes(rng.choices(b"ab\n", (rng.choice((1, 6, 200)), 1, 1), k=rng.randint(0, 700)))
        start, end = sorted(rng.choices(range(len(data) + 1), k=2))
        needle = bytes(rng.choices(b"aaab", k=rng.choice((1, 2, 5, 12, 90))))
        assert find_bytes(data, needle, start) == data.find(needle, start)
        assert find_run(data, members, len(needle), start) == data.find(b"a" * len(needle), start)
        assert count_line_ends(data, start, end) == data.count(b"\n", start, end)


def test_batches_in_threads_give_each_line_once_and_in_order(tree, monkeypatch):
    monkeypatch.setattr(bulk_search, "BATCH_BYTES", 900)
    monkeypatch.setattr(bulk_search, "_FEW_LINES", 3)
    monkeypatch.setattr(threads, "WARM_UP", 1)
    rng = random.Random(6)

    def text():
        words = ["ABC", "123", "x", " ", "é", "É", "٣"]
        return "\n".join("".join(rng.choices(words, k=rng.randint(0, 6))) for _ in range(rng.choice((1, 9, 120))))

    texts = {f"{at:02}.txt": "…" + text() + rng.choice(("", "\n")) for at in range(50)}
    codings = {name: rng.choice(("utf-8", "utf-8", "utf-8", "utf-8-sig", "utf-16")) for name in texts}
    monkeypatch.chdir(tree({name: each.encode(codings[name]) for name, each in texts.items()}))
    with Index() as index:
        index.update()
        texts["07.txt"] = "ABCABC123\n" + texts["07.txt"]
        tree({"07.txt": texts["07.txt"]})
        for regex in (r"[A-Z]{6}\d{3}", r"[A-ZÉ]{4}\d\d", r"\b\d{6}\b", r"(?i)[a-cé]{7}", r"\d$", "^$"):
            expected = [
                (name, number, line.encode())
                for name, each in texts.items()
                for number, line in enumerate(each.splitlines(keepends=True), 1)
                if re.search(regex, line.removesuffix("\n"))
            ]
            hits = index.search(regex, syntax="regex", sort="path", top=None, refresh=False)
            assert [(hit.path, hit.line, hit.raw) for hit in hits] == expected, regex
