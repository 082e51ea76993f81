"""Ranked, explained search of code, text and logs. docs/python.md is the guide."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bm25cli.api import Index, analyze, kernels_compiled
    from bm25cli.errors import Bm25Error
    from bm25cli.hits import Adjustment, FieldCount, Group, Hit, Line, Results, Stage, TermScore
    from bm25cli.inventory import all_indexes, forget_missing
    from bm25cli.options import IndexOptions, SearchOptions
else:

    def __getattr__(name):
        # Loaded on first use, so that each command imports only what it needs.
        if name not in __all__:
            raise AttributeError(f"module 'bm25cli' has no attribute {name!r}")
        homes = ("errors", "options", "hits", "api", "inventory")
        modules = (__import__(f"bm25cli.{home}", fromlist=[name]) for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__():
        return [*__all__, "__version__"]


__version__ = "0.2.0"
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
