"""What a server allows a request."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

MOST_REPLY_BYTES = 50_000_000


@dataclass(frozen=True)
class Limits:
    root: Path
    seconds: float = 300
    workers: int = 2
