"""The errors that users are meant to read."""


class Bm25Error(Exception):
    """Something the user can put right. The message gives the cause and what to do, in a line or two."""


class DamagedIndexError(Bm25Error):
    """An index file is missing, cut short, altered or of another format."""
