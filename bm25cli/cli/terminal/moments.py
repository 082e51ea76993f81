"""Times as a person reads them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime


def zone_of(moment: datetime) -> str:
    return f"{moment:%z}".replace("+0000", "UTC")


def full(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} {zone_of(moment)}"


def span(first: datetime, last: datetime, start: str = "first", end: str = ", last") -> str:
    """The zone is named once, unless the clocks changed in between."""
    if full(first) == full(last):
        return f"at {full(last)}"
    opening = f"{first:%Y-%m-%d %H:%M:%S}" if zone_of(first) == zone_of(last) else full(first)
    return f"{start} {opening}{end} {full(last)}"
