"""Keeps an index current as files change, and proves to searches that they need not scan."""
