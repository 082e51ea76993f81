"""A collection in BEIR's layout. Its documents are searched as files, which are written once, in the cache."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bm25cli.errors import Bm25Error
from bm25cli.evaluation.text import fault, first_text, json_object, numbered_lines
from bm25cli.folders import cache_folder
from bm25cli.inventory import forget_roots
from bm25cli.sources.signature import signature_of
from bm25cli.store.lock import WriterLock

LAYOUT = 1  # raise this when the files that a corpus becomes change
_SUFFIX = ".corpus"
# A file is named by its number, in signs that make no word: an id can neither lead elsewhere nor match a query.
_SIGNS = str.maketrans("0123456789", "(),;=@[]{}")
_PREFERRED_SPLITS = ("test", "dev", "train")


def member(folder: str, name: str) -> str | None:
    paths = (os.path.join(folder, name + ending) for ending in ("", ".gz"))
    return next(filter(os.path.isfile, paths), None)


def split_file(folder: str, split: str | None) -> str:
    files = {path.name.split(".tsv")[0]: str(path) for path in sorted(Path(folder, "qrels").glob("*.tsv*"))}
    if not files:
        raise Bm25Error(f"{folder} has no qrels/*.tsv; name the judgments with --qrels FILE")
    if split is None:
        split = next((name for name in _PREFERRED_SPLITS if name in files), None)
    if split is None and len(files) == 1:
        [split] = files
    if split not in files:
        raise Bm25Error(f"{folder} has no split {split or 'test'!r}; give --split one of: {', '.join(files)}")
    return files[split]


def file_name(number: int) -> str:
    return f"{number // 1000:06}/{number % 1000:03}".translate(_SIGNS) + ".txt"


def unpack(folder: str, corpus: str, progress: Callable[[int], None]) -> tuple[str, dict[str, str]]:
    """The folder of documents, and their ids by path within it. `progress` is told how many have been written."""
    home = _home(folder)
    documents, listing = home / "documents", home / "ids.json"
    version = ascii((LAYOUT, os.path.realpath(corpus), signature_of(os.path.realpath(corpus))))
    os.makedirs(home.parent, 0o700, exist_ok=True)
    home.mkdir(0o700, exist_ok=True)
    with _locked(home):
        ids = _listed(listing, version)
        if ids is None or sum(len(files) for _, _, files in os.walk(documents)) != len(ids):
            listing.unlink(missing_ok=True)
            (home / "source").write_bytes(os.fsencode(os.path.realpath(folder)))
            shutil.rmtree(documents, ignore_errors=True)
            ids = _write_documents(corpus, documents, progress)
            listing.write_text(json.dumps({"version": version, "ids": ids}))  # last, as the mark of a whole copy
    return str(documents), {file_name(number): name for number, name in enumerate(ids)}


def _listed(listing: Path, version: str) -> list[str] | None:
    try:
        saved = json.loads(listing.read_bytes())
        return list(saved["ids"]) if saved["version"] == version else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _write_documents(corpus: str, documents: Path, progress: Callable[[int], None]) -> list[str]:
    ids: dict[str, None] = {}
    for number, line in numbered_lines(corpus):
        record = json_object(corpus, number, line)
        name = first_text(record, ("_id", "id", "doc_id", "docid"))
        title, text = first_text(record, ("title",)), first_text(record, ("text", "contents"))
        if not name or (title is None and text is None):
            raise fault(corpus, number, 'a document needs the members "_id" and "text"', line)
        if name.strip() in ids:
            raise fault(corpus, number, f"an earlier document has the id {name!r:.40} too; give each its own", line)
        path = documents / file_name(len(ids))
        if len(ids) % 1000 == 0:
            path.parent.mkdir(parents=True, exist_ok=True)
            progress(len(ids))
        content = "\n\n".join(filter(None, (" ".join((title or "").split()), text)))
        path.write_bytes(content.replace("\0", " ").encode(errors="replace") + b"\n")
        ids[name.strip()] = None
    if not ids:
        raise Bm25Error(f"{corpus} has no documents; write one JSON object on each line")
    return list(ids)


def forget_documents(path: str | None) -> list[str]:
    """Deletes the documents of the collection at `path`, or with None of those that are gone, and their indexes.

    Returns the collections' folders. `path` may also be the folder of documents, which `bm25 status --all` shows.
    """
    forgotten = []
    for marker in sorted(Path(cache_folder()).glob(f"*{_SUFFIX}/source")):
        source, documents = os.fsdecode(marker.read_bytes()), os.path.realpath(marker.with_name("documents"))
        if not os.path.isdir(source) if path is None else os.path.realpath(path) in (source, documents):
            with _locked(marker.parent):
                forget_roots({os.fsencode(documents)}, {})
                shutil.rmtree(documents, ignore_errors=True)
            shutil.rmtree(marker.parent)
            forgotten.append(source)
    return forgotten


def _home(folder: str) -> Path:
    return Path(cache_folder(), hashlib.sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:16] + _SUFFIX)


@contextmanager
def _locked(home: Path) -> Iterator[None]:
    lock = WriterLock(str(home))
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
