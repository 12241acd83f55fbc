"""The one error users see: why there is no meaningful answer, and what to type next."""

from __future__ import annotations

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import Any


class Refusal(Exception):
    """A question that cannot be answered rightly as it stands.

    `code` is a stable slug for programs, `cause` a sentence for people, and `fixes` what would open a path.
    """

    def __init__(self, code: str, cause: str, fixes: Iterable[str] = ()) -> None:
        self.code, self.cause, self.fixes = code, cause, tuple(fixes)
        super().__init__(code, cause, self.fixes)

    def __str__(self) -> str:
        return "\n".join([self.cause, *(f"  - {fix}" for fix in self.fixes)])

    def as_dict(self) -> dict[str, Any]:
        return {"code": self.code, "cause": self.cause, "fixes": list(self.fixes)}


def listed(names: Iterable[object], most: int = 6) -> str:
    """`a, b, c and 4 more`."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def joined(names: Iterable[str]) -> str:
    """`a, b and c`, each once."""
    *others, last = list(dict.fromkeys(names)) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The known names nearest to a mistyped one or, where none is near, what there is to choose from."""
    by_lower = {name.lower(): name for name in known}
    near = [by_lower[name] for name in difflib.get_close_matches(typed.lower(), by_lower, n=3)]
    return f"Did you mean {' or '.join(near)}?" if near else f"Choose from: {listed(by_lower.values(), 12)}."


def optional(module: str, extra: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        fix = f'In the Tensity folder, run: pip install ".[{extra}]"'
        raise Refusal(
            "extra-absent", f"This needs {module.partition('.')[0]}, from the extra `{extra}`.", [fix]
        ) from error
