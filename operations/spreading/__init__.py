"""Ways to spread a source's amount within it, the choice among them, and how wrong the result may be."""

from .backtest import Choice, Evidence
from .chooser import Chooser
from .dasymetric import BAND, Ancillary
from .intervals import amount_interval, rate_interval
from .kriging import Kriging
from .parameters import Parameters
from .spread import Spread
from .spreader import Spreader

__all__ = [
    "BAND",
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
