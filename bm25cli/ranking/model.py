"""The numbers that a search ranks with: the defaults, changed by the user's options."""

from __future__ import annotations

from bm25cli.errors import Bm25Error
from bm25cli.options import FIELDS, LARGEST_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from bm25cli.options import SearchOptions

# docs/ranking.md has the reason for each.
K1 = 1.5
WEIGHTS = {"body": 1.0, "definition": 3.0, "heading": 1.5, "title": 1.5, "tag": 2.0, "name": 2.0, "folder": 2.0}
B = {"body": 0.6, "definition": 0.5, "heading": 0.5, "title": 0.5, "tag": 0.5, "name": 0.5, "folder": 0.5}

PLAIN_K1 = 1.2
PLAIN_B = 0.75


class Model:
    def __init__(self, options: SearchOptions) -> None:
        self.variant = options.variant
        self.is_plain = options.ranking == "plain"
        self.k1 = (PLAIN_K1 if self.is_plain else K1) if options.k1 is None else options.k1
        if not 0 <= self.k1 <= LARGEST_NUMBER:
            raise Bm25Error(f"k1 must be from 0 to {LARGEST_NUMBER}, not {self.k1}")
        self.weights = _by_field("weight", WEIGHTS, options.weights, LARGEST_NUMBER)
        self.b = _by_field("b", B, options.b, 1.0)
        if self.is_plain:
            self.weights = [1.0] + [0.0] * (len(FIELDS) - 1)
            self.b[0] = options.b.get("body", PLAIN_B)
        if self.variant == "tfidf":
            self.b = [0.0] * len(FIELDS)


def _by_field(name: str, defaults: Mapping[str, float], chosen: Mapping[str, float], highest: float) -> list[float]:
    for field, value in chosen.items():
        if field not in defaults:
            raise Bm25Error(f"there is no field {field!r}: use one of {', '.join(FIELDS)}")
        if not 0 <= value <= highest:
            raise Bm25Error(f"the {name} of {field} must be from 0 to {highest:g}, not {value}")
    return list({**defaults, **chosen}.values())
