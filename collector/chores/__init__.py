"""What `partof apply` would write, worked out without I/O."""

from collector.chores.checklist import corrected_body
from collector.chores.lines import body_diff

__all__ = ["body_diff", "corrected_body"]
