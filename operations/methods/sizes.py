"""The size that stands for a spread in a plan: its name, and the spread in words."""

from __future__ import annotations

from ...catalog.data.layers import Layer
from ...catalog.quantities import Weights
from ...catalog.refusal import listed
from ..spreading import BAND, Parameters
from ..spreading.parameters import leads_in, weights_in


def size_of(name: str, parameters: Parameters, layer: Layer) -> Weights | None:
    """None where the amount `name` is spread by area. The columns that follow one lead share its size."""
    is_tied, by_area = name in parameters.get("tied", ()), parameters["method"] == "area"
    if by_area and not is_tied:
        return None
    how = _in_words(parameters)
    if is_tied:
        how = f"as a varying share of {parameters['lead']}, which is spread {how},"
    subject = name if is_tied else next(iter(leads_in(parameters)), "")
    title = " like ".join(filter(None, [subject, followed(parameters)]))
    return Weights("smooth" if by_area else _method(parameters), layer.name, title, how)


def followed(parameters: Parameters) -> str:
    """The ancillary layers and columns that a spread follows, if any."""
    names = [".".join(filter(None, [weight["layer"], _column(weight)])) for weight in weights_in(parameters)]
    return listed(dict.fromkeys(names)) if names else ""


def _method(parameters: Parameters) -> str:
    columns = {(weight["layer"], weight.get("column")) for weight in parameters.get("weights", ())}
    return "fitted" if len(columns) > 1 or parameters.get("per_km2") else parameters["method"]


def _column(weight: Parameters) -> str | None:
    return None if "label" in weight and weight["column"] == BAND else weight.get("column")


def _in_words(parameters: Parameters) -> str:
    match parameters["method"]:
        case "area":
            return "evenly"
        case "blend":
            return " and ".join(f"half {_in_words(part)}" for part in parameters["of"])
        case "dasymetric":
            return f"like {followed(parameters)}"
        case "kriging":
            return "as kriging predicts"
        case "smooth":
            return "smoothly"
    return "smoothly (pycnophylactic)"
