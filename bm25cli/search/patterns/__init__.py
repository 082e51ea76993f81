"""Literals and regexes with ripgrep's meaning, on RE2."""
