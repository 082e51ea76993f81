"""The peers' indexing, as processes: `python -m benchmarks.peers PEER FOLDER OUT`."""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import BM25, fresh_cache, once, report, ripgrep, size_of, with_peak_memory


def warm(folder: Path) -> None:
    """Fills the page cache."""
    once([ripgrep(), "-uu", "-c", "qzxqzx", folder])


def index_with(peer: str, folder: Path) -> tuple[float, int, int]:
    """Seconds, peak memory and size on disk."""
    warm(folder)
    with tempfile.TemporaryDirectory() as out:
        return *with_peak_memory([sys.executable, "-m", "benchmarks.peers", peer, folder, out]), size_of(Path(out))


def compare_indexing(work: str, folder: Path, peer: str, runs: int = 5) -> float:
    """Builds the product's index, which stays, and returns the seconds that it took.

    The two take turns: on a virtual machine, whichever first touches fresh memory can take half as long again.
    """
    turns = []
    for _ in range(runs):
        theirs = index_with(peer, folder)[:2]
        with fresh_cache():
            turns.append((*theirs, *with_peak_memory([BM25, "index", folder])))
    their_seconds, their_peak, seconds, peak = map(statistics.median, zip(*turns, strict=True))
    once([BM25, "index", folder])
    report(work, seconds, their_seconds, peer, "s")
    if peak and their_peak:
        report(f"{work}, peak memory", peak, their_peak, peer, "MB")
    return seconds


def texts(folder: str) -> Iterator[tuple[str, str]]:
    """The files that are not hidden, linked or binary."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "."]
        for path in (os.path.join(parent, name) for name in names if name[0] != "."):
            if not os.path.islink(path):
                with open(path, "rb") as file:
                    data = file.read()
                if b"\0" not in data[:65536]:
                    yield path, data.decode(errors="replace")


def lines(folder: str) -> Iterator[tuple[str, str]]:
    for path in sorted(Path(folder).iterdir()):
        with path.open(errors="replace") as file:
            yield from (("", line) for line in file)


def tantivy_index(documents: Iterator[tuple[str, str]], out: str, positions: bool = False, tokenizer: str = "default"):
    """Two threads. Only a document's name is stored, if it has one."""
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("body", index_option="position" if positions else "freq", tokenizer_name=tokenizer)
    schema.add_text_field("name", stored=True, tokenizer_name="raw", index_option="basic")
    os.makedirs(out, exist_ok=True)
    index = tantivy.Index(schema.build(), path=out)
    writer = index.writer(heap_size=512_000_000, num_threads=2)
    for name, text in documents:
        document = tantivy.Document()
        document.add_text("body", text)
        if name:
            document.add_text("name", name)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index


def bm25s_with_jieba(folder: str, out: str) -> None:
    import logging

    import bm25s
    import jieba

    jieba.setLogLevel(logging.ERROR)
    peer = bm25s.BM25()
    peer.index([jieba.lcut(text) for _, text in texts(folder)], show_progress=False)
    peer.save(out)


PEERS = {
    "tantivy": lambda folder, out: tantivy_index(texts(folder), out),
    "tantivy-positions": lambda folder, out: tantivy_index(texts(folder), out, positions=True),
    "tantivy-lines": lambda folder, out: tantivy_index(lines(folder), out),
    "bm25s-jieba": bm25s_with_jieba,
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](*sys.argv[2:])
