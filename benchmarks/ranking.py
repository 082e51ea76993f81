"""nDCG@10 of `bm25 search -l` with the defaults: `python -m benchmarks.ranking DATA WORK [--ablate]`.

DATA holds judged/ (collections in BEIR's layout) and code-queries/ (semble's labels). WORK holds code/, which
benchmarks.code_corpora fills, and gets judged/. `--ablate` also measures the code without each signal in turn.
"""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.code_corpora import HELD_OUT, OTHER_LANGUAGES, PUBLISHED, code_collections
from benchmarks.judgments import ENGLISH, Collection, judged_collections, ndcg
from bm25cli.api import Index

_TUNED_ON = ["aiohttp", "axios", "click", "fastapi", "httpx", "redux", "zod"]
GROUPS = {
    "7 tuned on": _TUNED_ON,
    "6 others": [name for name in PUBLISHED if name not in _TUNED_ON],
    "all 13": list(PUBLISHED),
    "7 in other languages": list(OTHER_LANGUAGES),
    "9 held out": list(HELD_OUT),
    "7 still blind": [name for name in HELD_OUT if name not in ("aeson", "xmonad")],
    "3 in Go": ["chi", "cobra", "gin"],
    "English": ENGLISH,
}

# The module of bm25cli.search, and the values that switch a signal off.
SIGNALS: dict[str, tuple[str, dict[str, object]]] = {
    "file name": ("refining.evidence", {"NAME_WORDS": 0, "NAME_SHARE": 0}),
    "rest of the file": ("refining.evidence", {"REST_OF_FILE": 0}),
    "words in a definition": ("refining.evidence", {"DEFINITION": 0}),
    "defines the name": ("refining.wording", {"_defines": lambda *_: False}),
    "words close together": ("refining.wording", {"NEARNESS": 0}),
    "joined words": ("parser", {"JOINED_WEIGHT": 0}),
    "classes of files": ("file_classes", {"CLASSES": ()}),
}


def measure(collections: Iterable[Collection]) -> dict[str, float]:
    figures = {}
    for each in collections:
        with Index(each.folder) as index:
            index.update()
            figures[each.name] = mean(ndcg(each.ranking(index, query), gains) for query, gains in each.queries)
    return figures


def means(figures: Mapping[str, float]) -> str:
    whole = {group: names for group, names in GROUPS.items() if figures.keys() >= set(names)}
    return ", ".join(f"{group}: {mean(figures[name] for name in names):.3f}" for group, names in whole.items())


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[3:] not in ([], ["--ablate"]):
        sys.exit(__doc__)
    data, work = Path(sys.argv[1]), Path(sys.argv[2])
    code = list(code_collections(data / "code-queries", work / "code"))
    for collections in (code, judged_collections(data / "judged", work / "judged")):
        figures = measure(collections)
        print(*(f"{name:16}{figure:.3f}" for name, figure in figures.items()), means(figures), sep="\n", flush=True)
    for signal, (module, values) in SIGNALS.items() if sys.argv[3:] else ():
        with patch.multiple(f"bm25cli.search.{module}", **values):  # type: ignore[call-overload]
            print(f"without {signal}: {means(measure(code))}", flush=True)


if __name__ == "__main__":
    main()
