"""Finding files and reading their text."""
