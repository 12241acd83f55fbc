"""Map mining, after Joseph K. Berry's "Spatial Data Mining": describing, comparing, classing and relating maps."""

from . import (  # noqa: F401
    class_maps,
    clustering,
    correlation,
    describing,
    prescribing,
    proximity,
    regression,
    significance,
    similarity,
    slicing,
    surfaces,
    zones,
)
