"""Typed memory for the kernels, as memoryviews so that interpreted runs check every index and value."""

from __future__ import annotations

import mmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, Protocol, TypeAlias

    Buffer: TypeAlias = memoryview[int]

    class Reals(Protocol):
        """A memoryview of floats, which the standard library's stubs do not let one assign to."""

        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[float]: ...
        def __getitem__(self, index: int) -> float: ...
        def __setitem__(self, index: int, value: float) -> None: ...


_ITEM_BYTES = {"B": 1, "i": 4, "I": 4, "q": 8, "Q": 8, "d": 8}
_MAPPED_FROM = 1 << 16
_HUGE_FROM = 4 << 20


def zeros(kind: Any, count: int, is_dense: bool = False) -> Buffer:
    """`count` zeros of the struct format `kind`. A large buffer takes memory only where it is written.

    One that `is_dense` asks for huge pages, which fault and miss far less often.
    """
    size = (count or 1) * _ITEM_BYTES[kind]
    if size < _MAPPED_FROM or not hasattr(mmap, "MAP_PRIVATE"):
        small: Buffer = memoryview(bytearray(size)).cast(kind)
        return small
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    if size >= _HUGE_FROM and hasattr(mmap, "MADV_HUGEPAGE") and is_dense:
        try:
            pages.madvise(mmap.MADV_HUGEPAGE)
        except OSError:
            pass  # this kernel has none
    return cast(pages, kind)


def reals(count: int) -> Reals:
    return zeros("d", count)  # type: ignore[return-value]


def cast(data: Any, kind: Any) -> Buffer:
    view: Buffer = memoryview(data).cast(kind)
    return view


def grown(old: Any, kind: str, count: int) -> Buffer:
    """A copy of `old` with room for `count` items."""
    new = zeros(kind, count)
    new[: len(old)] = memoryview(old)
    return new


def nul_ended(strings: Iterable[bytes]) -> bytes:
    return b"\0".join([*strings, b""])
