"""Type-checking what someone else wrote: a typed-in chain, or a workflow file."""

from .reports import report_text
from .typed_in import check_chain
from .workflows import check_workflow, repaired_plan

__all__ = ["check_chain", "check_workflow", "repaired_plan", "report_text"]
