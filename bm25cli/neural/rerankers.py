"""Models that read the query together with each of a few passages."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum
from typing import Any, Protocol

from bm25cli.hits import Adjustment
from bm25cli.neural.models import blamed_on, find_model, load_with_library, require_kind

Verdict = tuple[float, list[Adjustment]]  # a score, and parts that sum to it or none


class Reranker(Protocol):
    name: str

    def judge(self, query: str, texts: Sequence[str]) -> list[Verdict]: ...


class CrossEncoder:
    name = "cross-encoder"

    def __init__(self, name: str) -> None:
        self._model = find_model(name)
        require_kind(self._model, "a cross-encoder", ("CrossEncoder",), ("ForSequenceClassification",))
        self._network = load_with_library("CrossEncoder", self._model)

    def judge(self, query: str, texts: Sequence[str]) -> list[Verdict]:
        with blamed_on(self._model.name):
            # On a CPU, padding costs more than batching saves.
            scores = self._network.predict([(query, text) for text in texts], batch_size=1, show_progress_bar=False)
            if scores.ndim != 1:
                raise ValueError("it gives several labels, not one score")
        return [(score, []) for score in scores.tolist()]


class LateInteraction:
    """ColBERT's MaxSim: each token of the query scores its likeness to the nearest token of the passage."""

    name = "colbert"

    def __init__(self, name: str) -> None:
        self._model = find_model(name)
        require_kind(self._model, "a ColBERT model", ("ColBERT", "MultiVectorEncoder"), ("HF_ColBERT",))
        self._network = load_with_library("MultiVectorEncoder", self._model)
        self._tokenizer = self._network.tokenizer
        self._markers = set(self._tokenizer.all_special_tokens) - {self._tokenizer.unk_token}
        self._asked: tuple[str, tuple[list[str], Any]] | None = None

    def _tokens(self, encode: Any, text: str) -> tuple[list[str], Any]:
        """The tokens that count, and their vectors."""
        with blamed_on(self._model.name):
            features = encode(text, output_value=None, show_progress_bar=False)
            counts = features["attention_mask"].bool()
            tokens = self._tokenizer.convert_ids_to_tokens(features["input_ids"][counts].tolist())
            return tokens, features["token_embeddings"][counts].float()

    def judge(self, query: str, texts: Sequence[str]) -> list[Verdict]:
        if self._asked is None or self._asked[0] != query:
            self._asked = query, self._tokens(self._network.encode_query, query)
        asked, asked_vectors = self._asked[1]
        verdicts = []
        for text in texts:
            tokens, vectors = self._tokens(self._network.encode_document, text)
            likenesses, places = (each.tolist() for each in (asked_vectors @ vectors.T).max(dim=1))
            parts, padding = [], []
            for token, likeness, place in zip(asked, likenesses, places, strict=True):
                if token in self._markers:
                    padding.append(likeness)
                else:
                    parts.append(Adjustment(f"{token} → {self._word_at(tokens, place)}", likeness))
            if padding:
                parts.append(Adjustment("padding", fsum(padding), f"{len(padding)} marker and mask tokens"))
            verdicts.append((fsum(likenesses), parts))
        return verdicts

    def _word_at(self, tokens: list[str], place: int) -> str:
        spell = self._tokenizer.convert_tokens_to_string

        def continues(at: int) -> bool:
            pair = tokens[at - 1 : at + 1]
            return 0 < at < len(tokens) and self._markers.isdisjoint(pair) and " " not in spell(pair).strip()

        start, end = place, place + 1
        while continues(start):
            start -= 1
        while continues(end):
            end += 1
        return str(spell(tokens[start:end])).strip()
