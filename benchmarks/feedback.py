"""What `--expand` and `--relevant` gain: `python -m benchmarks.feedback JUDGED WORK`.

JUDGED holds collections in BEIR's layout, and WORK is where their documents are written as files.
"""

import sys
from pathlib import Path
from statistics import mean

from benchmarks.judgments import Collection, judged_collections, ndcg, recall
from bm25cli.api import Index

MOST_QUERIES = 500  # of a collection, evenly spread


def expansion(collection: Collection, index: Index, expand: bool) -> tuple[float, float]:
    """Mean recall@100 and nDCG@10."""
    runs = [(collection.ranking(index, query, 100, expand=expand), gains) for query, gains in collection.queries]
    return mean(recall(*run) for run in runs), mean(ndcg(*run) for run in runs)


def marking(collection: Collection, index: Index) -> list[tuple[float, float]]:
    """nDCG@10 on the other documents, before and after the first relevant one in the top 100 is marked."""
    pairs = []
    for query, gains in collection.queries:
        before = collection.ranking(index, query, 100) if len(gains) > 1 else []
        if marked := next((path for path in before if path in gains), None):
            after = collection.ranking(index, query, 11, relevant=[str(collection.folder / marked)])
            rest = {path: gain for path, gain in gains.items() if path != marked}
            scores = [ndcg([path for path in ranking if path != marked], rest) for ranking in (before, after)]
            pairs.append((scores[0], scores[1]))
    return pairs


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(f"{'':14}{'--expand: recall@100':>22}{'nDCG@10':>17}{'--relevant: nDCG@10':>22}")
    for collection in judged_collections(Path(sys.argv[1]), Path(sys.argv[2])):
        collection.queries = collection.queries[:: -(-len(collection.queries) // MOST_QUERIES)]
        with Index(collection.folder) as index:
            plain, expanded = expansion(collection, index, False), expansion(collection, index, True)
            row = f"{collection.name:21}{plain[0]:7.3f} → {expanded[0]:.3f}{plain[1]:9.3f} → {expanded[1]:.3f}"
            if pairs := marking(collection, index):
                before, after = map(mean, zip(*pairs, strict=True))
                row += f"{before:14.3f} → {after:.3f} ({len(pairs)} queries)"
        print(row, flush=True)


if __name__ == "__main__":
    main()
