"""Ways to spread a source's amount within it, the choice among them, and how wrong the result may be."""

from .backtest import Evidence
from .chooser import Choice, Chooser
from .dasymetric import BAND, Ancillary
from .intervals import amount_interval, rate_interval
from .kriging import Kriging
from .spread import Spread
from .spreader import METHODS, Parameters, Spreader

__all__ = [
    "BAND",
    "METHODS",
    "Ancillary",
    "Choice",
    "Chooser",
    "Evidence",
    "Kriging",
    "Parameters",
    "Spread",
    "Spreader",
    "amount_interval",
    "rate_interval",
]
