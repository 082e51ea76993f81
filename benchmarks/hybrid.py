"""The quality and the speed of search with models.

`python -m benchmarks.hybrid JUDGED --work FOLDER` keeps the documents and their vectors in FOLDER, so only the first
run embeds. It prints nDCG@10 of `-l`, with its mean over the sets, and then the time of one search.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.code_corpora import PUBLISHED, code_collections
from benchmarks.judgments import ENGLISH, Collection, judged_collections, ndcg
from benchmarks.measure import medians, report
from bm25cli.cli.models import prepare_libraries
from bm25cli.neural import HybridIndex

MODES: dict[str, dict[str, Any]] = {
    "bm25": {},
    "embedding": {"hybrid": True, "fusion": "rrf", "fusion_weight": 1.0},
    "rrf": {"hybrid": True, "fusion": "rrf"},
    "minmax": {"hybrid": True, "fusion": "minmax"},
    "zscore": {"hybrid": True, "fusion": "zscore"},
    "rerank": {"rerank": True},
    "colbert": {"colbert": True},
    "hybrid+rerank": {"hybrid": True, "rerank": True},
    "hybrid+colbert": {"hybrid": True, "colbert": True},
    "splade": {"splade": True},
}
PEER = """
import sys, numpy
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", local_files_only=True)
print(numpy.argsort(-(numpy.load(sys.argv[1]) @ model.encode(sys.argv[2])))[:10])
"""


def quality(collections: list[Collection], modes: list[str], sample: int | None, options: dict[str, Any]) -> None:
    print(f"{'':<16}{'queries':>8}" + "".join(f"{mode:>16}" for mode in modes), flush=True)
    table = []
    for collection in collections:
        queries = collection.queries
        if sample and sample < len(queries):
            queries = random.Random(0).sample(queries, sample)
        with HybridIndex(collection.folder) as index:
            index.update()
            row = [
                statistics.mean(
                    ndcg(collection.ranking(index, query, **options | MODES[mode]), gains) for query, gains in queries
                )
                for mode in modes
            ]
        table.append(row)
        print(f"{collection.name:<16}{len(queries):>8}" + "".join(f"{value:16.3f}" for value in row), flush=True)
    print(f"{'mean':<24}" + "".join(f"{statistics.mean(column):16.3f}" for column in zip(*table, strict=True)))


def speed(collections: list[Collection], work: Path, runs: int) -> None:
    """The peer's vectors are random, which costs it the same; and it neither checks nor reads any file."""
    import numpy
    from huggingface_hub import snapshot_download

    folders = [collection.folder for collection in collections]
    with HybridIndex(*folders) as index:
        index.embed()
        passages = sum(status.passages for status in index.status())
    snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=["*.json", "*.txt", "*.safetensors"])
    numpy.save(work / "peer.npy", numpy.random.default_rng(0).random((passages, 384), numpy.float32))
    query = "how does the boundary layer affect heat transfer"
    ours = [sys.executable, "-m", "bm25cli", "search", "--hybrid", query, *folders]
    peer = [sys.executable, "-c", PEER, work / "peer.npy", query]
    subprocess.run(peer, check=True, capture_output=True)
    report(f"One --hybrid search of {passages:,} passages", *medians([ours, peer], runs=runs), "sentence-transformers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judged", type=Path, help="a folder of collections in BEIR's layout")
    parser.add_argument("--work", type=Path, help="where documents and vectors are kept between runs")
    parser.add_argument("--code", type=Path, nargs=2, metavar=("LABELS", "CODE"), help="measure the code queries")
    parser.add_argument("--sets", nargs="+", help="by default, the English ones, or with --code those of PyPI and npm")
    parser.add_argument("--modes", nargs="*", choices=MODES, default=["bm25", "embedding", "rrf", "minmax", "zscore"])
    parser.add_argument("--sample", type=int, help="this many queries of each set, chosen with a fixed seed")
    parser.add_argument("--options", type=json.loads, default={}, help="more SearchOptions, as JSON")
    parser.add_argument("--runs", type=int, default=3, help="of the timed search; 0 leaves it out")
    given = parser.parse_args()
    prepare_libraries()
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.work or Path(scratch)).resolve()
        os.environ["BM25_CACHE_DIR"] = str(work / "indexes")
        found = code_collections(*given.code) if given.code else judged_collections(given.judged, work / "judged")
        by_name = {collection.name: collection for collection in found}
        collections = [by_name[name] for name in given.sets or (PUBLISHED if given.code else ENGLISH)]
        if given.modes:
            quality(collections, given.modes, given.sample, given.options)
        if given.runs and not (given.code or given.sets):
            speed(collections, work, given.runs)


if __name__ == "__main__":
    main()
