"""The commented definition that `partof init` writes."""

from collections.abc import Mapping, Sequence

import msgspec

_TOP = """
# The folder that the checklist's paths start from.
# root = "src"

# A claim goes stale after this many days without a sign of its owner.
# claim_days = 21

# False if nobody assigns work here: a claim then needs no answer from a maintainer.
# claims_need_approval = true

# Maintainers whom GitHub shows as contributors because their membership is private.
# maintainers = ["a-login"]

# Check the code itself. A file that matches is old.
"""

_CHECK = """\
# [check]
# kind = "pattern"
# files = ["src/**/*.py"]
# exclude = ["**/test_*.py"]
# language = "python"
# pattern = "old_call($$$ARGS)"  # ast-grep; or, in its place, regex = 'old_call\\('
# rewrite = "new_call($$$ARGS)"  # lets `partof fix` write the patch
# fix = "Call new_call instead."
"""

_REST = """
# More rules. Each has one of pattern, regex, rule and rule_file, and may have its own files and advice.
# [[check.rules]]
# id = "header"
# regex = "SPDX-License-Identifier"  # or rule_file = "rules/header.yml", or rule = { kind = "comment" }
# require = true  # a file is old while this is absent
# files = ["src/**/*.py"]
# fix = "Add the licence header."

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
# comment = 1234567890  # or pull = 101, or pull = "owner/other#101"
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


def template(issue: str | None, check: Mapping[str, str | Sequence[str]] | None = None) -> str:
    """A definition with this issue and these keys of `[check]`. Every other key is commented out."""
    first = f'issue = "{issue}"' if issue else '# issue = "owner/repo#123"  # once the tracker exists'
    keys = "".join(f"{key} = {_toml(value)}\n" for key, value in (check or {}).items())
    return (
        "# A partof tracker definition. Remove the # from the keys that you need.\n"
        f"{first}\n{_TOP}" + (f"[check]\n{keys}" if keys else _CHECK) + _REST
    )


def _toml(value: str | Sequence[str]) -> str:
    """In single quotes if that spares a backslash. Otherwise JSON's spelling is TOML's too."""
    if isinstance(value, str) and value.isprintable() and "'" not in value and {"\\", '"'} & set(value):
        return f"'{value}'"
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
