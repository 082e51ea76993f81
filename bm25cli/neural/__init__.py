"""Hybrid search and reranking, which need the extras `hybrid` or `neural`. docs/hybrid.md is the guide."""

from bm25cli.neural.index import HybridIndex

__all__ = ["HybridIndex"]
