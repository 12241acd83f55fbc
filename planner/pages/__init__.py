"""Plans and runs as HTML: the report, and a plan's view in Jupyter."""

from .notebook import plan_html
from .report import check_report, report_html, write_report

__all__ = ["check_report", "plan_html", "report_html", "write_report"]
