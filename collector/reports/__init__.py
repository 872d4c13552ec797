"""A board as files: a Markdown report, JSON, CSV and a progress badge."""

from collector.reports.badge import badge
from collector.reports.files import save_reports
from collector.reports.report import report

__all__ = ["badge", "report", "save_reports"]
