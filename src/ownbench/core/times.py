"""Times in words."""

from datetime import UTC, datetime

from ownbench.core.text import count


def iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return count(int(seconds // size), unit)
    return count(max(int(seconds), 0), "second")


def age_range(oldest: float, newest: float, now: float) -> str:
    least, most = duration(now - newest), duration(now - oldest)
    return f"{most} old" if least == most else f"{least} to {most} old"
