"""Statistics that a question can call. Importing this declares them; their libraries load only when a step runs."""

from . import autocorrelation, autoregression, correlogram, geodemographics, mining, moving  # noqa: F401
