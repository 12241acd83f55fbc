"""Normal forms: what a plan computes, as algebra in which equivalent chains come out the same.

A form is a sum of products of atoms. An atom is a value that is constant over each region of its support, so copying
a value down changes nothing, and summing parts is the integral of their density. The laws of the diagram all follow
from cancelling factors and from two rules: an integral of integrals is one integral, and what is constant over a
region comes out of the integral over it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from ...catalog.quantities import AREA, Constant, Quantity, Weights
from ...catalog.types import Support
from .declaration import Operation
from .patterns import COARSE, FINE, Bindings, Var
from .scope import Scope
from .symbolic import Sign, Symbolic


class Atom(NamedTuple):
    what: Hashable
    support: Support | None
    is_integral: bool = False


Product = frozenset[tuple[Atom, int]]


def _product(*factors: Iterable[tuple[Atom, int]]) -> Product:
    powers: dict[Atom, int] = {}
    for factor in factors:
        for atom, power in factor:
            powers[atom] = powers.get(atom, 0) + power
    return frozenset(item for item in powers.items() if item[1])


class Form(Symbolic):
    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[tuple[Product, float]]) -> None:
        summed: dict[Product, float] = {}
        for product, factor in terms:
            summed[product] = summed.get(product, 0) + factor
        rounded = (term if term[1] == 1 else (term[0], float(f"{term[1]:.12g}")) for term in summed.items() if term[1])
        self.terms = frozenset(rounded)

    @classmethod
    def of(cls, what: Hashable, support: Support | None, power: int = 1) -> Form:
        return cls([(frozenset({(Atom(what, support), power)}), 1)])

    def __hash__(self) -> int:
        return hash(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def constant(self, number: float) -> Form:
        return Form([(frozenset(), number)])

    def apply(self, sign: Sign, other: Form) -> Form:
        if sign in "+-":
            return Form([*self.terms, *(other if sign == "+" else -other).terms])
        return self._times(other) if sign == "*" else self._over(other)

    def _times(self, other: Form) -> Form:
        if len(self.terms) > 1 and len(other.terms) > 1:  # Multiplying sums out would take exponential time.
            return Form.of(frozenset(Counter([self, other]).items()), None)
        return Form((_product(a, b), k * m) for a, k in self.terms for b, m in other.terms)

    def _over(self, other: Form) -> Form:
        if len(other.terms) != 1:
            return self * Form.of(other, None, -1)
        [(product, factor)] = other.terms
        return self * Form([(frozenset((atom, -power) for atom, power in product), 1 / factor)])


class _FormalSite:
    def __init__(self, bound: Bindings, here: Support, scope: Scope) -> None:
        self._bound, self._here, self._scope = bound, here, scope

    def __getitem__(self, variable: Var) -> Any:
        return self._bound[variable]

    def sum(self, fine: Form) -> Form:
        return self._integral(fine, self[FINE], self[COARSE])

    total = sum

    def copy(self, coarse: Form) -> Form:
        return coarse

    def per(self, amount: Form, size: Form) -> Form:
        return amount / size

    def times(self, rate: Form, size: Form) -> Form:
        return rate * size

    def given(self, quantity: Quantity) -> Form:
        if isinstance(quantity, Weights):  # They vary within any region, and add up from its pieces.
            return Form([(frozenset({(Atom(frozenset({(Atom(quantity, None), 1)}), self._here, True), 1)}), 1)])
        return (
            Form([(frozenset(), quantity.value)]) if isinstance(quantity, Constant) else Form.of(quantity, self._here)
        )

    def apportioned(self, amount: Quantity) -> Form:
        home = self._scope.home(amount)
        return self._integral(Form.of(amount, home), home, self._here) if home else self.given(amount)

    def _integral(self, amounts: Form, parts: Support, whole: Support) -> Form:
        constant = {whole, *(start for start, end in self._scope.splits if end == whole)}
        terms = []
        for product, factor in amounts.terms:
            inner = [atom for atom, power in product if atom.is_integral and power == 1 and atom.support == parts]
            if len(inner) == 1 and isinstance(inner[0].what, frozenset):
                density = _product(product, [(inner[0], -1)], inner[0].what)
            else:
                density = _product(product, [(Atom(AREA, parts), -1)])
            varying = frozenset(item for item in density if item[0].support not in constant)
            integral = Atom(varying, whole, is_integral=True) if varying else Atom(AREA, whole)
            terms.append((_product(density - varying, [(integral, 1)]), factor))
        return Form(terms)


def normal_form(operation: Operation, bound: Bindings, inputs: tuple[Form, ...], scope: Scope) -> Form:
    """The form of a step's result, from those of its inputs."""
    here = operation.support_of(bound)
    if operation.algebraic:
        return operation.run(_FormalSite(bound, here, scope), *inputs)
    return Form.of((operation, *operation.gives.fill(bound), inputs), here)
