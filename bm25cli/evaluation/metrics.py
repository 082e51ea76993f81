"""The names of the measures, as users type them and as trec_eval knows them."""

from typing import NamedTuple

# By the typed name: the printed one, and trec_eval's for the whole list and for a cut one.
_KINDS = {
    "ndcg": ("nDCG", "ndcg", "ndcg_cut"),
    "map": ("MAP", "map", "map_cut"),
    "mrr": ("MRR", "recip_rank", ""),
    "recall": ("Recall", "set_recall", "recall"),
    "p": ("P", "", "P"),
    "success": ("Success", "", "success"),
}


class Metric(NamedTuple):
    name: str
    trec_name: str
    cutoff: int  # 0 for the whole list


def metric(typed: str) -> Metric:
    kind, at, digits = typed.lower().partition("@")
    name, whole, cut = _KINDS.get(kind, ("", "", ""))
    if whole and not at:
        return Metric(name, whole, 0)
    if cut and digits.isdecimal() and len(digits) < 7 and (cutoff := int(digits)):
        return Metric(f"{name}@{cutoff}", f"{cut}_{cutoff}", cutoff)
    raise ValueError("one of nDCG[@N], MAP[@N], MRR, Recall[@N], P@N or Success@N")


DEFAULT_METRICS = tuple(map(metric, ("nDCG@10", "MAP", "MRR", "Recall@100")))
