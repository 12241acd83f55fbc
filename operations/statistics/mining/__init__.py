"""Map mining, after Joseph K. Berry's "Spatial Data Mining": describing, comparing, classing and relating maps."""

from . import clustering  # noqa: F401
