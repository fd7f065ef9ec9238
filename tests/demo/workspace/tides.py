"""When the next high tide is."""

from datetime import datetime


def next_high(tides: list[datetime], now: datetime) -> datetime | None:
    later = [tide for tide in tides if tide.time() > now.time()]
    return min(later, default=None)
