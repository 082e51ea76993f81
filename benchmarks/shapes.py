"""Inputs of other shapes than a large C tree: python -m benchmarks.shapes [--chinese FOLDER] [FOLDER...]

benchmarks/inputs.py writes some. Each FOLDER is indexed beside tantivy and searched beside ripgrep.
"""

import argparse
import re
import shutil
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks import peers
from benchmarks.measure import BARE_PYTHON, BM25, fresh_cache, medians, report, ripgrep, with_peak_memory


def middling_words(folder: Path) -> list[str]:
    """Three words that are neither rare nor the commonest."""
    sample = " ".join(text[:100_000] for _, text in islice(peers.texts(str(folder)), 300))
    return [word for word, _ in Counter(re.findall("[a-z]{4,}|[一-鿿]{2}", sample)).most_common(300)[-3:]]


def shape(folder: Path, peer: str) -> None:
    is_chinese = peer == "bm25s-jieba"
    words = middling_words(folder)
    search = [BM25, " ".join(words)]
    with fresh_cache() as cache:
        seconds = peers.compare_indexing(f"{folder.name}: first index", folder, peer, 1 if is_chinese else 5)
        ours, grep, bare = medians([search, [ripgrep(), "-uu", words[0]], BARE_PYTHON], folder)
        report(f"{folder.name}: top 10, no watcher", ours, grep, "ripgrep")
        report(f"{folder.name}: top 10, no watcher", ours, bare, "python -c pass")
        phrase = ("" if is_chinese else " ").join(words[:2])
        ours, grep = medians([[BM25, f'"{phrase}"'], [ripgrep(), "-uu", phrase]], folder)
        report(f"{folder.name}: a phrase", ours, grep, "ripgrep")
        if seconds < 1:
            ours, bare = medians([search, BARE_PYTHON], folder, before=lambda: shutil.rmtree(cache))
            report(f"{folder.name}: first search, index included", ours, bare, "python -c pass")


def scaling(small: Path, large: Path) -> None:
    figures = []
    for folder in (small, large):
        peers.warm(folder)
        with fresh_cache():
            figures.append(with_peak_memory([BM25, "index", folder]))
    report(f"{large.name}: first index", figures[1][0], figures[0][0], small.name, "s")
    report(f"{large.name}: peak memory", figures[1][1], figures[0][1], small.name, "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--chinese", type=Path, help="a folder to index beside bm25s with jieba")
    parser.add_argument("--scaling", type=Path, nargs=2, metavar=("SMALL", "LARGE"), help="two sizes of one input")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        shape(folder.resolve(), "tantivy")
    if arguments.chinese:
        shape(arguments.chinese.resolve(), "bm25s-jieba")
    if arguments.scaling:
        scaling(*arguments.scaling)


if __name__ == "__main__":
    main()
