"""Map mining, after Joseph K. Berry's "Spatial Data Mining": describing, comparing, classing and relating maps."""

from . import (  # noqa: F401
    class_maps,
    clustering,
    correlation,
    describing,
    likeness,
    prescribing,
    proximity,
    regression,
    significance,
    slicing,
    surfaces,
    zones,
)
