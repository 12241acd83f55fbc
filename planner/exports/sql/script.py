"""SQL text: quoting, and a script of named queries in which nothing is computed twice."""

from __future__ import annotations

import hashlib
import re
import textwrap

from ..naming import Names, comment, printable

_LONGEST_NAME = 63
_SYSTEM_COLUMNS = ("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid")
_ESCAPES = {ord("'"): "''", ord("\\"): "\\\\", 0: "\ufffd"}
_ESCAPES |= {code: f"\\u{code:04x}" for code in [*range(1, 32), 0x85, 0x2028, 0x2029]}


def identifier(name: str) -> str:
    """A user's name, quoted. One that PostgreSQL would cut short or keeps for itself gets a new ending."""
    name = printable(name) + "_" * (not name or name in _SYSTEM_COLUMNS)
    if len(encoded := name.encode()) > _LONGEST_NAME:
        name = f"{encoded[: _LONGEST_NAME - 9].decode(errors='ignore')}_{hashlib.sha256(encoded).hexdigest()[:8]}"
    return '"' + name.replace('"', '""') + '"'


def text(value: str) -> str:
    """A string constant on one line, that means the same whatever the server's settings. PostgreSQL has no NUL."""
    escaped = value.translate(_ESCAPES)
    return f"E'{escaped}'" if "\\" in escaped else f"'{escaped}'"


def float8(value: float) -> str:
    return f"'{float(value)!r}'::float8" if value < 0 or not abs(value) < 1e300 else f"{float(value)!r}::float8"


def tidy(query: str) -> str:
    return re.sub(r"\n\s*\n", "\n", textwrap.dedent(query).strip())


class Queries:
    """Named queries in the order of their first use. One that is asked for again keeps its name."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.parts: list[str] = []
        self._known: dict[str, str] = {}

    def add(self, wish: str, note: str, query: str, *, spatial: bool = False) -> str:
        if (query := tidy(query)) not in self._known:
            self._known[query] = name = self.names.new(wish)
            self.parts.append("\n".join(filter(None, [comment("--", note), self._written(name, query, spatial)])))
        return self._known[query]

    def _written(self, name: str, query: str, spatial: bool) -> str:
        return f"{name} AS (\n{textwrap.indent(query, '    ')}\n)"


class Script(Queries):
    """Each query becomes a temporary table."""

    def _written(self, name: str, query: str, spatial: bool) -> str:
        index = f"CREATE INDEX ON {name} USING gist (shape);\n" if spatial else ""
        return f"CREATE TEMP TABLE {name} ON COMMIT DROP AS\n{query};\n{index}ANALYZE {name};"

    def require(self, truth: str, complaint: str) -> None:
        """Stop the script unless a query gives true."""
        if (check := f"CALL pg_temp.require({text(truth)},\n    {text(printable(complaint))});") not in self.parts:
            self.parts.append(check)
