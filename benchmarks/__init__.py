"""Measurements of the product beside its peers. Run them from the project's root: `python -m benchmarks.NAME`."""
