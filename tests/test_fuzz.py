"""Compiled code reads these bytes with no bounds checks. Trials run in a child, so that a crash is a failure.

Altered bytes get new checksums here, so the answers may be wrong; but each search must end, and end without a crash.
With interpreted kernels, any reading out of bounds shows as an IndexError.
"""

import os
import shutil
import signal
import traceback
from contextlib import suppress
from random import Random

import msgpack
import pytest
from changing import EFFORT, QUERY, SEED, WORDS, answer, index_folder, prose, records

from bm25cli import Bm25Error, Index, kernels_compiled
from bm25cli.analysis.analyzer import Analyzer
from bm25cli.options import IndexOptions
from bm25cli.store.container import write_sections

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

SEARCHES = (
    (QUERY, {}),
    ('"alpha delta" hot*', {"require_all": True}),
    ("echo", {"sort": "time", "level": "error"}),
    ("golf", {"by_file": True, "must_not": ["india"]}),
    ("bravo", {"unit": "file"}),
)
PIECES = (
    *(word.encode() for word in WORDS),
    *(b"\0", b"\n", b"\r\n", b" ", b"_", b"A", b"9", b"0x", b"#", b"{", b"}", b"(", b'"', b"/*", b"def ", b"\t", b"="),
    *(b"\xff", b"\xfe", b"\xe4\xb8", b"\xf0\x9f", b"\xf4\x90\x80\x80", b"\xed\xa0\x80", b"\xc0\x80", b"\xcc\x81"),
    *("ﷺ㍿ß각ｱ".encode(), b"2024-03-01T10:00:00.123+01:00", b"Mar  1 10:00:00", b"```", b"x" * 300),
)
HANG_SECONDS = 60


def failure_of(work):
    """What went wrong in a child that did the work, or an empty string."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(HANG_SECONDS)
            work()
        except BaseException:
            os.write(writing, traceback.format_exc(limit=-2).encode()[-2000:])
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as report:
        said = report.read().decode(errors="replace")
    status = os.waitpid(child, 0)[1]
    return signal.strsignal(os.WTERMSIG(status)) if status else said


def garble(random, data):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 3, 20])):
        at = random.randrange(min(len(data), random.choice([24, len(data)])))
        size = min(random.choice([1, 1, 4, 8]), len(data) - at)
        data[at : at + size] = random.choice([random.randbytes(size), b"\xff" * size, bytes(size), b"\x7f" * size])
    return bytes(data[: random.randrange(len(data))] if random.random() < 0.05 else data)


def search_everything(root):
    for query, options in SEARCHES:
        with Index(root) as index, suppress(Bm25Error):
            answer(index, query, top=5, **options)


@pytest.mark.parametrize("kind", ["*.segment", "*.names", "manifest"])
def test_garbled_sections_under_right_checksums(tree, tmp_path, kind):
    random = Random(SEED)
    root = tree({f"{n % 3}/alpha {n}.md": "# delta\n" + prose(random, 90) for n in range(20)})
    tree({"app.log": records(random, 1200 if kernels_compiled() else 300)})
    while Index(root).update().indexed:
        pass
    search_everything(root)
    folder = index_folder()
    shutil.copytree(folder, tmp_path / "sound")
    path = max(folder.glob(kind), key=lambda path: path.stat().st_size)
    content = msgpack.unpackb(path.read_bytes())
    sections = {name: content[name][1] for name in content["names"][1].decode().split("\0")}
    names = [name for name, data in sections.items() if data and name != "trait table"]  # only Python reads that
    failures = {}
    for trial in range(EFFORT * len(names)):
        name = names[trial % len(names)]
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "sound", folder)
        path.unlink()
        write_sections(str(path), {**sections, name: garble(random, sections[name])}, False)
        if failure := failure_of(lambda: search_everything(root)):
            failures[trial, name] = failure
    assert not failures, "\n".join(f"{trial}: {failure}" for trial, failure in failures.items())


def noise(random):
    size = random.choice([1, 2, 5, 40, 600])
    return random.randbytes(size) if random.random() < 0.2 else b"".join(random.choices(PIECES, k=size))


def test_the_scanner_takes_any_bytes():
    def scan():
        random, analyzer = Random(SEED), Analyzer(IndexOptions())
        for _ in range(1500 * EFFORT):
            data = noise(random)
            for token in analyzer.tokens(data):
                assert 0 <= token.start < token.end <= len(data), data

    assert failure_of(scan) == ""


def test_any_bytes_in_any_kind_of_file_are_indexed_and_found(tree):
    random = Random(SEED)
    suffixes = (".c", ".py", ".md", ".rst", ".js", ".go", ".html", ".log", ".txt")
    names = [f"{number}{suffix}" for number in range(15 * EFFORT) for suffix in suffixes]
    root = tree({name: noise(random).replace(b"\0", b"") + b"\n needle \n" + noise(random)[:90] for name in names})

    def search():
        with Index(root, options=IndexOptions(encoding="utf-8")) as index:
            hits = {hit.path for hit in index.search("needle", top=None) if "needle" in hit.passage}
            assert hits == set(index.files()) - {path for path, _ in index.skipped()}
            assert len(hits) > len(names) // 3

    assert failure_of(search) == ""
