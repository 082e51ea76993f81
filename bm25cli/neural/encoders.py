"""Retrievers that turn each text into a row of bytes of one width, and score rows against a query.

Texts are encoded one at a time, since padding and 8-bit scaling would make a vector depend on its batch. Numbers are
kept as 16-bit floats and multiplied as 64-bit ones: such sums are exact, and so do not depend on the order of the rows.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from bm25cli.hits import Adjustment
from bm25cli.neural.models import Model, blamed_on, find_model, load_with_library, require_kind

Rows = NDArray[np.uint8]
Floats = NDArray[np.float64]

_RECIPE = 1  # raise this when the same model and text would give other bytes
_USUAL_TOKENS = 256  # for a model that does not say what it was trained on
SPARSE_TERMS = 256


class Encoder(Protocol):
    name: str
    fingerprint: str
    is_sparse: bool  # a passage that has nothing in common with the query scores 0, and is no hit

    def encode(self, texts: Sequence[str]) -> Rows: ...

    def encode_query(self, query: str, notes: list[str]) -> Floats: ...

    def scores(self, query: Floats, rows: Rows) -> Floats: ...

    def explain(self, query: str, vector: Floats, text: str, row: Rows) -> list[Adjustment]:
        """Parts that sum to the row's score, or none."""


class DenseEncoder:
    """The cosine between embeddings."""

    name = "embedding"
    is_sparse = False

    def __init__(self, name: str, query_prefix: str | None = None, passage_prefix: str | None = None) -> None:
        self._model = model = find_model(name, light=True)
        with blamed_on(model.name):
            prompts = model.config("config_sentence_transformers.json").get("prompts") or {}
            self._query_prefix = query_prefix or prompts.get("query") or ""
            self._passage_prefix = passage_prefix or prompts.get("document") or prompts.get("passage") or ""
        self.fingerprint = model.fingerprint(self.name, _RECIPE, self._passage_prefix)

    @cached_property
    def _network(self) -> _OnnxNetwork | _TorchNetwork:
        return _OnnxNetwork(self._model) if self._model.graph else _TorchNetwork(self._model)

    def _vectors(self, texts: Sequence[str]) -> NDArray[np.float16]:
        with blamed_on(self._model.name):
            vectors = np.array(self._network.embed(texts), np.float64)
            if vectors.ndim != 2 or not np.isfinite(vectors).all():
                raise ValueError("it gives no finite vector for a text")
        lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        return np.array(vectors / lengths, np.float16)

    def encode(self, texts: Sequence[str]) -> Rows:
        return self._vectors([self._passage_prefix + text for text in texts]).view(np.uint8)

    def encode_query(self, query: str, notes: list[str]) -> Floats:
        vector = self._vectors([self._query_prefix + query])[0]
        if self._network.unknown_share(query) >= 0.3:
            notes.append(f"{self._model.name} cannot read much of this query; try --embedding-model multilingual")
        return np.array(vector, np.float64)

    def scores(self, query: Floats, rows: Rows) -> Floats:
        return rows.view(np.float16).astype(np.float64) @ query

    def explain(self, query: str, vector: Floats, text: str, row: Rows) -> list[Adjustment]:
        return []


class _OnnxNetwork:
    def __init__(self, model: Model) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._pooling = model.pooling()
        self._tokenizer = Tokenizer.from_file(str(model.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(
            model.config("sentence_bert_config.json").get("max_seq_length")
            or min(model.config("tokenizer_config.json").get("model_max_length", _USUAL_TOKENS), _USUAL_TOKENS)
        )
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text for each core is faster than each text on all
        options.log_severity_level = 4
        graph = str(model.folder / str(model.graph))
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> list[Any]:
        if len(texts) == 1:
            return [self._embed(texts[0])]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self._embed, texts))

    def _embed(self, text: str) -> Any:
        tokens = self._tokenizer.encode(text)
        known = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        vectors = self._session.run(None, {name: np.array([known[name]], np.int64) for name in self._inputs})[0][0]
        if vectors.ndim != 2:
            raise ValueError("it gives no vector for each token, so it is no embedding model")
        return vectors[0] if self._pooling == "cls" else vectors.mean(axis=0)

    def unknown_share(self, text: str) -> float:
        return _unknown_share(self._tokenizer.encode(text, add_special_tokens=False).tokens)


class _TorchNetwork:
    def __init__(self, model: Model) -> None:
        self._network = load_with_library("SentenceTransformer", model)

    def embed(self, texts: Sequence[str]) -> list[Any]:
        return list(self._network.encode(list(texts), prompt="", batch_size=1, show_progress_bar=False))

    def unknown_share(self, text: str) -> float:
        tokenize = getattr(self._network.tokenizer, "tokenize", None)
        return _unknown_share(tokenize(text)) if tokenize else 0.0


def _unknown_share(tokens: Sequence[str]) -> float:
    return sum(token in ("[UNK]", "<unk>") for token in tokens) / (len(tokens) or 1)


class SparseEncoder:
    """SPLADE: the dot product of weights over the model's vocabulary. A row is term numbers, then their weights."""

    name = "splade"
    is_sparse = True

    def __init__(self, name: str) -> None:
        self._model = model = find_model(name)
        require_kind(model, "a SPLADE model", ("SparseEncoder",), ("ForMaskedLM",))
        self._network = load_with_library("SparseEncoder", model)
        self.fingerprint = model.fingerprint(self.name, _RECIPE, SPARSE_TERMS)

    def _weights(self, encode: Any, texts: Sequence[str]) -> NDArray[np.float16]:
        with blamed_on(self._model.name):
            weights = encode(list(texts), batch_size=1, max_active_dims=SPARSE_TERMS, show_progress_bar=False)
            return np.array(weights.to_dense().float().cpu().numpy(), np.float16)

    def encode(self, texts: Sequence[str]) -> Rows:
        weights = self._weights(self._network.encode_document, texts)
        terms = np.argsort(-weights, axis=1, kind="stable")[:, :SPARSE_TERMS]
        return np.hstack([terms.astype(np.uint32).view(np.uint8), np.take_along_axis(weights, terms, 1).view(np.uint8)])

    def encode_query(self, query: str, notes: list[str]) -> Floats:
        return np.array(self._weights(self._network.encode_query, [query])[0], np.float64)

    @staticmethod
    def _split(rows: Rows) -> tuple[NDArray[np.uint32], NDArray[np.float16]]:
        middle = rows.shape[-1] // 6 * 4
        return rows[..., :middle].view(np.uint32), rows[..., middle:].view(np.float16)

    def scores(self, query: Floats, rows: Rows) -> Floats:
        terms, weights = self._split(rows)
        return np.array((query[terms] * weights).sum(axis=1))

    def explain(self, query: str, vector: Floats, text: str, row: Rows) -> list[Adjustment]:
        tokenizer = self._network.tokenizer
        said = {"query": query, "passage": text}
        written = {side: set(tokenizer(words, verbose=False)["input_ids"]) for side, words in said.items()}
        terms, weights = self._split(row)
        parts = []
        for term, weight in zip(terms.tolist(), weights.tolist(), strict=True):
            if score := float(vector[term]) * weight:
                lacking = [side for side in written if term not in written[side]]
                added = "both" if len(lacking) > 1 else "".join(lacking)
                note = f"query {vector[term]:.2f} × passage {weight:.2f}" + (f", added to {added}" if added else "")
                parts.append(Adjustment(tokenizer.convert_ids_to_tokens(term), score, note))
        return sorted(parts, key=lambda part: -part.score)
