"""Where indexes and the user's settings live."""

import os
import sys

APP = "bm25cli"


def cache_folder() -> str:
    """The folder that holds every index. It may not exist yet."""
    if chosen := os.environ.get("BM25_CACHE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "linux":
        return _xdg_folder("XDG_CACHE_HOME", "~/.cache")
    else:
        import platformdirs

        return platformdirs.user_cache_dir(APP, appauthor=False)


def config_file() -> str:
    """The user's settings file. It may not exist."""
    if sys.platform == "linux":
        folder = _xdg_folder("XDG_CONFIG_HOME", "~/.config")
    else:
        import platformdirs

        folder = platformdirs.user_config_dir(APP, appauthor=False)
    return os.path.join(folder, "config.toml")


def address_in(folder: int, socket: str) -> str:
    """An address holds 107 bytes, and the path of a cache may be longer; hence the way through an open folder."""
    return f"/proc/self/fd/{folder}/{socket}"


def _xdg_folder(variable: str, default: str) -> str:
    # Importing platformdirs takes longer than a whole search.
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), APP)
