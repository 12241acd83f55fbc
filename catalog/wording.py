"""Quantities as messages name them. Their `str` is the stricter form that workflows hold."""

from __future__ import annotations

from .quantities import Applied, Arithmetic, Implied, Quantity, Ratio, Scaled, published_rate


def spoken(term: Quantity) -> str:
    """A term for people: a published rate goes by its name."""
    match term:
        case Ratio(Implied(rate, base), per) if base == per:
            return str(rate)
        case Ratio(amount, per):
            return f"{_spoken_operand(amount)} per {_spoken_operand(per)}"
        case Implied(rate, base):
            return f"{rate} × {base}"
        case Applied(_, tuple(), tuple()):
            return term.spelled(spoken)
        case Scaled(factor, inner):
            return f"{factor} × {_spoken_operand(inner)}"
        case Arithmetic(sign, left, right):
            return f"{spoken(left) if sign in '+-' else _spoken_operand(left)} {sign} {_spoken_operand(right)}"
    return str(term)


def _spoken_operand(term: Quantity) -> str:
    return (
        f"({spoken(term)})"
        if isinstance(term, Arithmetic | Ratio | Implied) and not published_rate(term)
        else spoken(term)
    )
