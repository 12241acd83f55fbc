"""The ways to spread an amount inside its source region. Each makes the size by which `mereoDiv` splits.

All keep each source's total and give no negative counts. The numerics are in `spreading/`.
"""

from __future__ import annotations

from collections.abc import Callable

from ..catalog.quantities import Weights
from .framework.declaration import Operation, Site, Values, operation
from .framework.patterns import HERE, Q, extensive

METHODS = {"area": "measure"}
"""Each name for `--method`, and the operation that makes its size."""


def _method(method: str, formula: str, name: str | None = None) -> Callable[[Callable[..., Values]], Operation]:
    METHODS[method] = name or method
    return operation(
        METHODS[method],
        gives=extensive(Q),
        formula=formula,
        cost=3,
        where=lambda bound, scope: (
            isinstance(size := bound[Q], Weights) and size.method == method and scope.serves(size, bound[HERE])
        ),
        algebraic=True,
        listed=False,
        size=True,
    )


@_method("dasymetric", "w(piece) / w(source)")
def dasymetric(at: Site) -> Values:
    """Follow something mapped in more detail: polygons, points, lines, land-use classes or a raster."""
    return at.given(at[Q])


@_method("fitted", "Σ βₖ · wₖ(piece) / Σ βₖ · wₖ(source)")
def fitted(at: Site) -> Values:
    """Follow several covariates, each with the non-negative factor that best explains the source values."""
    return at.given(at[Q])


@_method("smooth", "density leaning to the neighbours'")
def smooth(at: Site) -> Values:
    """Let the density inside each source lean towards that of its neighbours."""
    return at.given(at[Q])


@_method("pycnophylactic", "the smoothest density that keeps each total")
def pycnophylactic(at: Site) -> Values:
    """Tobler's smoothing: average a fine lattice again and again, and restore each source's total each time."""
    return at.given(at[Q])


@_method("kriging", "area-to-area kriging", "areaKriging")
def area_kriging(at: Site) -> Values:
    """Krige counts (Poisson), shares of a base (binomial) or means over area (Gaussian) from neighbouring sources."""
    return at.given(at[Q])


@_method("blend", "(w₁ + w₂) / 2")
def blend(at: Site) -> Values:
    """Average two spreads, where the evidence does not clearly favour one."""
    return at.given(at[Q])
