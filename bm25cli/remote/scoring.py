"""The scoring part of a query for the cluster, and the way back from the cluster's explanation to our breakdown."""

import re
from collections.abc import Callable, Iterator

from bm25cli.hits import Adjustment, FieldCount, TermScore
from bm25cli.remote.census import holds, token
from bm25cli.remote.cluster import Json
from bm25cli.remote.matching import present
from bm25cli.remote.schema import BODY, PASSAGE, RECORD, TERM_FIELDS, TERMS, Target
from bm25cli.search.context import Context
from bm25cli.search.query import Clause, Term
from bm25cli.search.refining.wording import IN_ORDER

_LONGEST_SAYING = 12  # words
_ROUNDING = 1e-4  # the cluster adds in single precision
_FIELD_NAMES = {stored: field for field, stored in TERM_FIELDS.items()}
# weight(terms:x in 7), weight(Synonym(terms:x terms:y) in 7), ConstantScore(terms:x)^2.5 and ConstantScore(terms:x* …
_IN_ONE_FIELD = re.compile(rf"\b({'|'.join(_FIELD_NAMES)}):([^\s()=]+)")
_IN_FIELDS = re.compile(r"weight\(CombinedFieldQuery\(\([^()]*\)\(([^\s()]+)\)")


class Scoring:
    def __init__(self, context: Context, target: Target) -> None:
        self._context = context
        self._scale = target.k1 + 1  # Lucene leaves this factor out
        self._clauses = [clause for clause in context.clauses if clause.weight]
        weights = dict(zip(TERM_FIELDS.values(), context.model.weights, strict=True))
        # The cluster's BM25F takes no weight below 1, so such a field is scored by itself.
        self._combined = [f"{field}^{weight}" for field, weight in weights.items() if weight >= 1]
        self._apart = {field: weight for field, weight in weights.items() if 0 < weight < 1}
        self._uses_names = weights["name"] > 0
        self.documents = context.documents  # N, which an explanation may correct
        self._by_token: dict[str, list[tuple[Clause, Term]]] = {}
        for clause in self._clauses:
            for term in clause.terms:
                for text in term.text.split("|"):
                    self._by_token.setdefault(token(text), []).append((clause, term))

    def query(self) -> Json:
        """Matches the passages that the query's words find."""
        if not self._clauses:
            return {"bool": {"filter": {"terms": {"kind": [PASSAGE, RECORD]}}}}
        if self._context.model.is_plain:
            return self._sum(self._in_body)
        totals = self._context.snapshot.totals
        kinds: list[Json] = []
        if totals["records"]:
            kinds.append({"bool": {"filter": {"term": {"kind": RECORD}}, "must": self._sum(self._once)}})
        if totals["passages"] > totals["records"] or not kinds:
            kinds.append({"bool": {"filter": self._found_passages(), "must": self._sum(self._in_fields)}})
        return {"bool": {"must": {"bool": {"should": kinds}}, "should": self._saying()}}

    def _sum(self, score: Callable[[Clause, Term], Json]) -> Json:
        words: list[Json] = []
        for clause in self._clauses:
            terms = [(self._once if term.text.endswith("*") else score)(clause, term) for term in clause.terms]
            words += [{"bool": {"filter": present(clause), "should": terms}}] if clause.needs_order else terms
        return {"bool": {"should": words}}

    def _once(self, clause: Clause, term: Term) -> Json:
        """The score of one occurrence where length does not count."""
        return {"constant_score": {"filter": holds(term), "boost": clause.weight * self._context.idf(term)}}

    def _in_body(self, clause: Clause, term: Term) -> Json:
        text = "|".join(map(token, term.text.split("|")))
        return {"match": {TERMS: {"query": text, "boost": clause.weight * self._scale}}}

    def _in_fields(self, clause: Clause, term: Term) -> Json:
        if "|" in term.text:
            return self._in_body(clause, term)
        text, boost = token(term.text), clause.weight * self._scale
        parts: list[Json] = [
            {"term": {field: {"value": text, "boost": boost * weight}}} for field, weight in self._apart.items()
        ]
        if self._combined:
            parts.append({"combined_fields": {"query": text, "fields": self._combined, "boost": boost}})
        return {"bool": {"should": parts}}

    def _found_passages(self) -> list[Json]:
        """A word that is only in the path adds to a passage's score, but finds only a so named file's start."""
        ways = [present(clause) for clause in self._clauses]
        if self._uses_names:
            names = [token(clause.terms[0].text) for clause in self._clauses if not clause.needs_order]
            ways.append({"bool": {"filter": [{"term": {"line": 1}}, {"terms": {"name": names}}]}})
        return [{"term": {"kind": PASSAGE}}, {"bool": {"should": ways}}]

    def _saying(self) -> list[Json]:
        """The bonus for the query's words in their order, stop words included."""
        context = self._context
        own = [clause for clause in context.clauses if clause.origin == "query"]
        if len(own) < 2 or not 1 < len(context.parser.units(context.query.encode(errors="replace"))) <= _LONGEST_SAYING:
            return []
        saying = context.parser.parse_as_one('"' + context.query.replace('"', " ") + '"')
        return [{"constant_score": {"filter": present(saying), "boost": IN_ORDER * sum(map(context.worth, own))}}]

    def breakdown(
        self, explanation: Json, score: float, is_in_text: Callable[[Clause], object]
    ) -> tuple[list[TermScore], list[Adjustment]]:
        """Parts that add up to `score`, whatever the explanation holds."""
        terms: list[TermScore] = []
        adjustments: list[Adjustment] = []
        for leaf in _leaves(explanation):
            if leaf["description"].startswith("ConstantScore(span"):
                adjustments.append(Adjustment("words in order", leaf["value"]))
            elif term := self._term_score(leaf, is_in_text):
                terms.append(term)
        in_terms = sum(term.score for term in terms)
        rest = score - in_terms - sum(each.score for each in adjustments)
        if abs(rest) > _ROUNDING * in_terms:
            adjustments.append(Adjustment("not explained by the cluster", rest))
        else:
            for term in terms:
                term.tf_part *= 1 + rest / in_terms
        order = {clause.word: at for at, clause in enumerate(self._clauses)}
        return sorted(terms, key=lambda term: order[term.word]), adjustments

    def _term_score(self, leaf: Json, is_in_text: Callable[[Clause], object]) -> TermScore | None:
        if found := _IN_FIELDS.match(leaf["description"]):
            field, text = "", found[1]
        elif found := _IN_ONE_FIELD.search(leaf["description"]):
            field, text = _FIELD_NAMES[found[1]], found[2]
        if not found or text not in self._by_token:
            return None
        owners = self._by_token[text]
        clause, term = next((each for each in owners if is_in_text(each[0])), owners[0]) if owners[1:] else owners[0]
        inputs = dict(_inputs(leaf))
        if "idf" not in inputs:
            idf, df = self._context.idf(term), self._context.frequency(term)
            weight = round(leaf["value"] / idf, 5)
            return TermScore(term.text, clause.word, 1, df, idf, 1.0, weight, (), clause.origin)
        if field in ("", BODY):
            self.documents = round(inputs["N"])
        count = round(inputs.get("freq", inputs.get("termFreq", 0)))
        weight = round(inputs.get("boost", 1.0) / self._scale, 5)
        fields = [FieldCount(field, count, round(inputs["dl"]), inputs["avgdl"], 1.0, inputs["b"])] if field else []
        idf = inputs["idf"]
        tf, tf_part = count if field in ("", BODY) else 0, leaf["value"] / (weight * idf or 1)
        return TermScore(term.text, clause.word, tf, round(inputs["n"]), idf, tf_part, weight, fields, clause.origin)


def _leaves(node: Json) -> Iterator[Json]:
    if node["description"].startswith("sum of"):
        for detail in node["details"]:
            yield from _leaves(detail)
    elif node["value"]:
        yield node


def _inputs(node: Json) -> Iterator[tuple[str, float]]:
    """Each number below a term's node, under the first word of its description."""
    for detail in node["details"]:
        yield re.split(r"\W", detail["description"], maxsplit=1)[0], detail["value"]
        yield from _inputs(detail)
