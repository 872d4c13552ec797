"""`partof scan`: verdicts with no GitHub and no database, and the guard that compares them with a base."""

from collector.scan.report import annotations, scan_json, scan_lines
from collector.scan.results import Scan, Script, Standing
from collector.scan.run import scan

__all__ = ["Scan", "Script", "Standing", "annotations", "scan", "scan_json", "scan_lines"]
