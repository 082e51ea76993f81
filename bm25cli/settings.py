"""Settings, from `BM25_*` variables, then the nearest `.bm25.toml`, then the user's config file.

A check takes a value from TOML, or the text of a variable or a flag, and returns the value to use. It raises
ValueError with what it expected.
"""

from __future__ import annotations

import os
import stat

from bm25cli.errors import Bm25Error
from bm25cli.folders import config_file
from bm25cli.options import CHOICES, FIELDS, LARGEST_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    Check = Callable[[Any], Any]

TREE_FILE = ".bm25.toml"
LARGEST_FILE = 1 << 20
WHEN = ("auto", "always", "never")


def text(value: Any) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError("some text")
    return value


def file_path(value: Any) -> str:
    """In a settings file, a path is relative to that file."""
    return text(value)


def is_model_folder(name: str) -> bool:
    """Told by the spelling alone, so that a folder in a stranger's tree cannot pose as a model of the hub."""
    return name.startswith((".", "~")) or os.path.isabs(name)


def model(value: Any) -> str:
    if text(value).startswith("."):
        raise ValueError("OWNER/NAME on the hub, or a folder's whole path")
    return text(value)


def fraction(value: Any) -> float:
    return number(value, 1)


def yes_or_no(value: Any) -> bool:
    answer = str(value).lower()
    if answer not in ("true", "1", "yes", "false", "0", "no"):
        raise ValueError("true or false")
    return answer in ("true", "1", "yes")


def number(value: Any, most: float = LARGEST_NUMBER) -> float:
    try:
        if not isinstance(value, bool) and 0 <= float(value) <= most:
            return float(value)
    except (ValueError, TypeError, OverflowError):
        pass
    raise ValueError(f"a number from 0 to {most:,}")


def one_of(*choices: str) -> Check:
    def check(value: Any) -> Any:
        if value not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return value

    return check


def patterns(value: Any) -> list[str]:
    """A list of texts. One text alone is not split, since a pattern may hold commas."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) and item for item in items):
        raise ValueError('a list of texts, such as ["a", "b"]')
    return items


def words(value: Any) -> list[str]:
    return patterns([word.strip() for word in value.split(",")] if isinstance(value, str) else value)


def word_groups(value: Any) -> list[list[str]]:
    groups = value.split(";") if isinstance(value, str) else value
    try:
        if isinstance(groups, list) and all(len(words(group)) > 1 for group in groups):
            return [words(group) for group in groups]
    except ValueError:
        pass
    raise ValueError('groups of two or more words, such as [["db", "database"]]')


def field_weights(value: Any) -> dict[str, float]:
    return {field: number(weight) for field, weight in _by_field(value, "FIELD=NUMBER").items()}


def field_b(value: Any) -> dict[str, float]:
    if isinstance(value, int | float) or (isinstance(value, str) and "=" not in value):
        value = {"body": value}
    return {field: fraction(b) for field, b in _by_field(value, "a number or FIELD=NUMBER").items()}


def _by_field(value: Any, form: str) -> dict[str, Any]:
    if isinstance(value, str):
        value = {field.strip(): amount for field, _, amount in (pair.partition("=") for pair in value.split(","))}
    if not isinstance(value, dict) or not all(field in FIELDS for field in value):
        raise ValueError(f"{form}, where FIELD is one of {', '.join(FIELDS)}")
    return value


# Each key is an attribute of IndexOptions or SearchOptions, or the key of a command's option.
TREE_SETTINGS: dict[str, Check] = {
    "k1": number,
    "b": field_b,
    "weights": field_weights,
    "ranking": one_of(*CHOICES["ranking"]),
    "variant": one_of(*CHOICES["variant"]),
    "language": text,
    "stop_words": words,
    "synonyms": word_groups,
    "dictionary": file_path,
    "log_formats": patterns,
    "date_order": one_of(*CHOICES["date_order"]),
    "tz": text,
    "globs": patterns,
    "hidden": yes_or_no,
    "no_ignore": yes_or_no,
    "encoding": text,
}
# A tree may come from a stranger. URLs, models and whatever else reaches outside it belong here.
USER_SETTINGS: dict[str, Check] = {
    "follow": yes_or_no,
    "color": one_of(*WHEN),
    "hyperlinks": one_of(*WHEN),
    "hyperlink_format": text,
    "fusion": one_of(*CHOICES["fusion"]),
    "fusion_weight": fraction,
    "embedding_model": model,
    "splade_model": model,
    "rerank_model": model,
    "colbert_model": model,
    "query_prefix": text,
    "passage_prefix": text,
    "ca_cert": file_path,
}
SETTINGS = TREE_SETTINGS | USER_SETTINGS


def load(path: str = ".", *, files: bool = True) -> dict[str, Any]:
    """The settings that hold for a search of `path`."""
    layers = []
    if files:
        if os.path.exists(user_file := config_file()):
            layers.append(_read(user_file, trusted=True))
        if tree_file := nearest_tree_file(path):
            layers.append(_read(tree_file, trusted=False))
    return merge([*layers, _variables()])


def merge(layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Later layers win. Tables merge by field, and globs pile up, since the last glob that matches decides."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if key in merged and isinstance(value, dict):
                value = merged[key] | value
            elif key in merged and key == "globs":
                value = merged[key] + value
            merged[key] = value
    return merged


def nearest_tree_file(path: str) -> str | None:
    folder, below = os.path.realpath(path), None
    while folder != below:
        candidate = os.path.join(folder, TREE_FILE)
        if os.access(candidate, os.F_OK):
            return candidate
        folder, below = os.path.dirname(folder), folder
    return None


def checked(check: Check, value: Any, name: str) -> Any:
    try:
        return check(value)
    except ValueError as expected:
        raise Bm25Error(f"{name} must be {expected}, not {value!r:.60}") from None


def _variables() -> dict[str, Any]:
    found = {}
    for key, check in SETTINGS.items():
        name = "BM25_" + key.upper()
        value: Any = os.environ.get(name)
        if value:
            if value == "[]" or value.startswith(('["', "['", "[[")):
                value = _parse(f"value = {value}", name)["value"]
            found[key] = checked(check, value, name)
    return found


def _read(file: str, *, trusted: bool) -> dict[str, Any]:
    try:
        status = os.stat(file, follow_symlinks=trusted)
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
            raise Bm25Error(f"{file} must be a plain file of at most 1 MiB, and no link")
        with open(file, "rb") as stream:
            table = _parse(stream.read().decode("utf-8-sig"), file)
        return {key: _entry(key, value, file, trusted) for key, value in table.items()}
    except UnicodeDecodeError:
        fault = f"{file} is not UTF-8"
    except OSError as error:
        fault = f"{file}: {error.strerror}"
    except Bm25Error as error:
        fault = str(error)
    raise Bm25Error(f"{fault}\nCorrect the file, or pass --no-config to read no settings file.")


def _parse(source: str, name: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise Bm25Error(f"{name} is not valid TOML: {error}") from None


def _entry(key: str, value: Any, file: str, trusted: bool) -> Any:
    if key not in SETTINGS:
        from difflib import get_close_matches

        near = get_close_matches(key[:60], SETTINGS, 1)
        raise Bm25Error(f"{file}: unknown setting {key!r:.60}" + (f"; did you mean {near[0]!r}?" if near else ""))
    if not trusted and key not in TREE_SETTINGS:
        raise Bm25Error(f"{file}: a tree may not set {key!r}; it belongs in {config_file()}")
    value = checked(SETTINGS[key], value, f"{file}: {key}")
    if SETTINGS[key] is not file_path:
        return value
    folder = os.path.dirname(file)
    if trusted:
        return os.path.join(folder, os.path.expanduser(value))
    value = os.path.normpath(os.path.join(folder, value))
    if not value.startswith(os.path.join(folder, "")) or os.path.realpath(value) != value or not os.path.isfile(value):
        raise Bm25Error(f"{file}: {key} must name a plain file inside {folder}, through no link")
    return value
