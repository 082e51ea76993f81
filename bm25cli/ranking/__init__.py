"""Formulas, feedback and fusion, as pure functions."""
