"""Ranked, explained search of code, text and logs. docs/python.md is the guide."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.api import Index, all_indexes, analyze, forget_missing, kernels_compiled
    from bm25cli.errors import Bm25Error
    from bm25cli.hits import Adjustment, FieldCount, Group, Hit, Line, Results, Stage, TermScore
    from bm25cli.options import IndexOptions, SearchOptions
else:

    def __getattr__(name):
        # Loaded on first use, so that each command imports only what it needs.
        if name not in __all__:
            raise AttributeError(f"module 'bm25cli' has no attribute {name!r}")
        from bm25cli import api, errors, hits, options

        return next(getattr(module, name) for module in (errors, hits, options, api) if hasattr(module, name))


__version__ = "0.1.0"
__all__ = [
    "Adjustment",
    "Bm25Error",
    "FieldCount",
    "Group",
    "Hit",
    "Index",
    "IndexOptions",
    "Line",
    "Results",
    "SearchOptions",
    "Stage",
    "TermScore",
    "all_indexes",
    "analyze",
    "forget_missing",
    "kernels_compiled",
]
