"""Puts tuned values into a `.bm25.toml`, and leaves the rest of it as it is."""

import os
import shutil
from collections.abc import Mapping, MutableMapping
from pathlib import Path

import tomlkit

from bm25cli import settings
from bm25cli.errors import Bm25Error


def settings_file(folder: str) -> str:
    """The file that a search of `folder` reads. Only the nearest counts, so a new one would hide one further up."""
    path = settings.nearest_tree_file(folder) or os.path.join(os.path.realpath(folder), settings.TREE_FILE)
    if os.path.islink(path):
        raise Bm25Error(f"{path} is a link, which a search does not read; make it a plain file")
    if not os.access(os.path.dirname(path), os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise Bm25Error(f"{path} cannot be written; leave out --write, and use the flags that are printed")
    return path


def save(path: str, k1: float, b: Mapping[str, float], weights: Mapping[str, float], others: Mapping[str, str]) -> None:
    file = Path(path)
    old = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
    document = tomlkit.parse(old.replace("\r\n", "\n"))
    document.update({"k1": k1, **others})
    for key, values, check in (("b", b, settings.field_b), ("weights", weights, settings.field_weights)):
        present = document.get(key)
        if isinstance(present, MutableMapping):
            present.update(values)
        elif values:
            merged = {**(check(present.unwrap()) if present is not None else {}), **values}
            table = tomlkit.inline_table()
            table.update(merged)
            document[key] = merged["body"] if key == "b" and len(merged) == 1 else table
    draft = file.with_name(f"{file.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "x", encoding="utf-8", newline="\r\n" if "\r\n" in old else "\n") as stream:
            stream.write(tomlkit.dumps(document))
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
