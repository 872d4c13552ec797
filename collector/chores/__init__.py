"""What `partof apply` would write, worked out without I/O."""

from collector.chores.checklist import corrected_body, with_texts
from collector.chores.lines import body_diff
from collector.chores.plan import Chore, Edit, Plan, plan_chores, require_room, text_name

__all__ = [
    "Chore",
    "Edit",
    "Plan",
    "body_diff",
    "corrected_body",
    "plan_chores",
    "require_room",
    "text_name",
    "with_texts",
]
