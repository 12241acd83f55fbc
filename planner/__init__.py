"""What to do: from a question to ranked plans, and from a plan to its result."""

from ..catalog.refusal import Refusal
from .plans import Plan, ask, plan
from .stepwise import Stepwise
from .workflows.loading import load

__all__ = ["Plan", "Refusal", "Stepwise", "ask", "load", "plan"]
