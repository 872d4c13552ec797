"""The commented definition that `partof init` writes."""

_KEYS = """
# The folder that the checklist's paths start from.
# root = "src"

# A claim goes stale after this many days without a sign of its owner.
# claim_days = 21

# Maintainers whom GitHub shows as contributors because their membership is private.
# maintainers = ["a-login"]

# Check the code itself. A file that matches is old.
# [check]
# kind = "pattern"
# files = ["src/**/*.py"]
# exclude = ["**/test_*.py"]
# language = "python"
# pattern = "old_call($$$ARGS)"  # ast-grep; or, in place of these two lines, regex = 'old_call\\('
# fix = "Call new_call instead."

# A bot that closes pull requests which have no closing keyword.
# [auto_close]
# bot = "github-actions[bot]"
# notice = "automatically closed"  # text in the bot's comment that starts the clock
# days = 10
# scan_days = 30  # the bot looks only at pull requests this new
# bypass_label = "no-issue-needed"
# exempt_drafts = true
# exempt_bots = true
# exempt_associations = ["OWNER", "MEMBER", "COLLABORATOR"]
# exempt_checkboxes = ["I maintain this package"]

# What contributors are told.
# [contributors]
# text = "One file for each pull request, please."
# reference_pull = 100
# title = "{name}: part of {tracker}"
# requests = ["The command that you tested with"]
# mention = ["a-login"]

# Overrides, for when the reading is wrong. A comment's number follows #issuecomment- in its link.
# [[place]]
# comment = 1234567890  # or pull = 101
# items = ["src/one.py"]
# login = "a-login"  # who claims, if not the comment's author
# reason = "The comment calls it by its old name."

# [[ignore]]
# comment = 1234567891  # or pull = 102
# reason = "A joke, not a claim."

# [[exempt]]
# path = "src/legacy.py"
# reason = "It keeps the old call for compatibility."
"""


def template(issue: str) -> str:
    """A definition for `issue` with every other key commented out."""
    return (
        "# A partof tracker definition. Remove the # from the keys that you need.\n"
        f'issue = "{issue}"\n{_KEYS}'
    )
