"""The files of an index's vectors. Each stands alone, never changes, and appears by a rename, so none is listed in the
manifest and any may be lost: what it held is then worked out again."""

from __future__ import annotations

import os

from bm25cli.errors import DamagedIndexError
from bm25cli.store.container import Sections, write_sections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from bm25cli.kernels.buffers import Buffer

KEYS = ".keys"  # for one segment, the hash of each passage's text
VECTORS = ".vectors"  # for one model, some hashes and their vectors
DRAFT = ".draft"


def vector_folder(index_folder: str) -> str:
    return os.path.join(index_folder, "vectors")


def vector_files(index_folder: str, endings: str | tuple[str, ...] = (KEYS, VECTORS)) -> list[str]:
    folder = vector_folder(index_folder)
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(endings)]
    except OSError:
        return []


def commit(path: str, sections: Mapping[str, bytes | Buffer]) -> None:
    draft = f"{path}.{os.urandom(4).hex()}{DRAFT}"
    try:
        write_sections(draft, sections, durable=True)
        os.replace(draft, path)
    finally:
        discard(draft)


def discard(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass  # it is gone, or a reader on Windows has it open


def damaged_vectors(index_folder: str) -> dict[str, str]:
    """Reads every byte, and returns the fault of each file that has one."""
    faults = {}
    for path in vector_files(index_folder):
        try:
            Sections(path).verify()
        except FileNotFoundError:
            continue  # it has just been merged into another
        except DamagedIndexError as error:
            faults[path] = str(error)
    return faults


def discard_damaged_vectors(index_folder: str) -> None:
    for path in damaged_vectors(index_folder):
        discard(path)


def vector_bytes(index_folder: str) -> int:
    size = 0
    for path in vector_files(index_folder):
        try:
            size += os.path.getsize(path)
        except FileNotFoundError:
            continue
    return size


def move_vectors(index_folder: str, other_index_folder: str) -> None:
    try:
        os.rename(vector_folder(index_folder), vector_folder(other_index_folder))
    except OSError:
        pass  # there are none, or the other index has its own


def remove_vectors(index_folder: str) -> None:
    for path in vector_files(index_folder, (KEYS, VECTORS, DRAFT, "lock")):
        discard(path)
    try:
        os.rmdir(vector_folder(index_folder))
    except OSError:
        pass  # there are none
