"""Measuring and tuning the ranking on judged queries. Only `measures` and `tuning` need the `eval` extra."""
