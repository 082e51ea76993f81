"""The short cut: a watcher keeps a warm process, the stand-in, which runs a search in the place of its caller."""
