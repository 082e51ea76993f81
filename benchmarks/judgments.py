"""Judged queries over folders of files, and the measures that the quality benchmarks print."""

import gzip
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bm25cli.api import Index

Gains = Mapping[str, int]  # by path below the folder
ENGLISH = ["cacm", "cisi", "cranfield", "scifact"]


@dataclass
class Collection:
    name: str
    folder: Path
    queries: list[tuple[str, Gains]]

    def ranking(self, index: Index, query: str, top: int = 10, **options: Any) -> list[str]:
        """What `bm25 search -l` prints."""
        hits = index.search(query, by_file=True, top=top, refresh=False, **options)
        return [Path(hit.path).relative_to(self.folder).as_posix() for hit in hits]


def judged_collections(data: Path, work: Path) -> Iterator[Collection]:
    """Each folder of `data` is in BEIR's layout. Its documents are written below `work`, once, a file each."""
    for source in sorted(path for path in data.iterdir() if path.is_dir()):
        folder = work / source.name
        if not folder.exists():
            folder.mkdir(parents=True)
            with gzip.open(source / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
                for document in map(json.loads, lines):
                    text = f"{document['title']}\n\n{document['text']}\n"
                    (folder / f"{document['_id']}.txt").write_text(text, encoding="utf-8")
        gains: dict[str, dict[str, int]] = {}
        for row in (source / "qrels" / "test.tsv").read_text(encoding="utf-8").splitlines()[1:]:
            query, name, gain = row.split("\t")
            if int(gain) > 0:
                gains.setdefault(query, {})[f"{name}.txt"] = int(gain)
        queries = map(json.loads, (source / "queries.jsonl").read_text(encoding="utf-8").splitlines())
        yield Collection(source.name, folder, [(each["text"], gains[each["_id"]]) for each in queries])


def ndcg(ranking: Sequence[str], gains: Gains) -> float:
    """At 10, with linear gain."""

    def discounted(values: Sequence[int]) -> float:
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(values[:10]))

    return discounted([gains.get(path, 0) for path in ranking]) / discounted(sorted(gains.values(), reverse=True))


def recall(ranking: Sequence[str], gains: Gains) -> float:
    return sum(path in gains for path in ranking) / len(gains)
