"""Measurements of the product beside its peers. Run them from the project's root: `python -m benchmarks.NAME`."""

import sys

# `python -m` puts the checkout first. What is measured is the installed, compiled package.
sys.path.append(sys.path.pop(0))
