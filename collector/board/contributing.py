"""What a contributor can take, and the steps and texts for taking it."""

import re
import shlex

from msgspec import Struct

from collector.board.status import merged_since_check
from collector.records.board import Board, Row, Status
from collector.records.code import Verdict
from collector.records.definition import Definition
from collector.records.reading import Claim
from collector.text import count, day, plain

_REFERENCE = re.compile(r"(?:#|\bGH-|https?://\S{1,300}/(?:issues|pull)/)(?=\d)", re.IGNORECASE)


class Offer(Struct, frozen=True):
    row: Row
    ask_first: bool
    why: str


class Guide(Struct, frozen=True, kw_only=True):
    """`steps` and the warning are plain text. The comment and the body are Markdown to paste into GitHub."""

    steps: tuple[str, ...]
    """Claim, wait, fix, check and open, in that order."""
    claim_comment: str
    pull_title: str
    pull_body: str
    check_command: str | None
    auto_close_warning: str | None


def offers(board: Board) -> list[Offer]:
    """Free listed items first, then those to ask about: listed, unlisted, and gone stale."""
    found = []
    for row in board.rows:
        wanted = row.item.listed or row.verdict is Verdict.OLD
        if row.status in (Status.FREE, Status.STALE) and wanted and not row.item.parent:
            doubt = _doubt(board, row)
            found.append(Offer(row, doubt is not None, doubt or row.reason))
    return sorted(found, key=lambda o: (o.ask_first, o.row.status is Status.STALE, not o.row.item.listed))


def _doubt(board: Board, row: Row) -> str | None:
    if row.status is Status.STALE:
        return row.reason
    if row.cautions:
        return (
            f"{row.cautions[-1].login} wrote about it on {day(row.cautions[-1].at)}, and may have taken it."
        )
    if not row.item.listed:
        return "The code is old, but the checklist omits it."
    if row.item.checked or row.item.struck:
        return "The checklist says that it is finished, but the code is still old."
    if row.item.problem == "gone":
        return "Its file is not in the repository."
    if merged := merged_since_check(row, board.tracker.code):
        return f"{merged.name} merged after the commit that was checked, and may have finished it."
    return None if board.tracker.thread.complete else row.reason


def guide(board: Board, row: Row, login: str | None = None) -> Guide:
    """With `login`, the description links that person's claim and its acknowledgement."""
    definition, issue = board.tracker.definition, board.tracker.thread.issue
    wishes, policy = definition.contributors, definition.auto_close
    claim = next(
        (held.claim for held in row.claims if held.claim.login.lower() == (login or "").lower()), None
    )
    command = _check_command(board, row)
    warning = None
    if policy:
        warning = (
            f"A bot closes pull requests that have no closing keyword {count(policy.days, 'day')} after its "
            "notice, and replying does not stop it. Do not add one, since that would close the whole tracker"
        )
        warning += f": ask a maintainer for the {policy.bypass_label} label." if policy.bypass_label else "."
    values = {"name": row.name.rpartition("/")[2], "path": row.name, "tracker": issue.title}
    title = re.sub(r"\{(name|path|tracker)\}", lambda match: values[match[1]], wishes.title)
    return Guide(
        steps=(
            f"Claim it in a comment on #{issue.number}.",
            "Wait for a maintainer to acknowledge your claim.",
            _fix_step(definition, row),
            _check_step(definition, command),
            f'Open a pull request that says "Part of #{issue.number}". {wishes.text}'.strip(),
        ),
        claim_comment=f"I would like to take {_code(row.name)}. Could a maintainer confirm?",
        # A squashed commit takes the title, where a "fixes #1" from the tracker would close an issue.
        pull_title=_REFERENCE.sub("", plain(title)),
        pull_body=_description(board, row, claim, command),
        check_command=command,
        auto_close_warning=warning,
    )


def _fix_step(definition: Definition, row: Row) -> str:
    reference, advice = definition.contributors.reference_pull, row.file and row.file.finding.fix
    if not reference:
        return advice or "Do the work."
    if advice and _is_scheduler(definition):
        # The right factor differs between scripts, so the reference's formula may be wrong for this one.
        return f"Lay the fix out as #{reference} does, but use this script's own arithmetic. {advice}"
    return f"Fix it the way #{reference} does. {advice or ''}".rstrip()


def _check_step(definition: Definition, command: str | None) -> str:
    if command is None:
        return "Test your change."
    needs = "" if _is_scheduler(definition) else ", with a copy of the tracker's definition file"
    return f"Check your change, in your clone{needs}."


def _is_scheduler(definition: Definition) -> bool:
    return definition.check is not None and definition.check.kind == "scheduler"


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{plain(text)}{padding}{fence}"


def _check_command(board: Board, row: Row) -> str | None:
    definition = board.tracker.definition
    if definition.check is None or row.file is None:
        return None
    if _is_scheduler(definition):
        return shlex.join(["partof", "explain", _argument(row.file.path), "--base", "main"])
    return shlex.join(["partof", "scan", _argument(row.item.path or "."), "--tracker", "DEFINITION.toml"])


def _argument(path: str) -> str:
    return plain(f"./{path}" if path.startswith("-") else path)


def _description(board: Board, row: Row, claim: Claim | None, command: str | None) -> str:
    wishes = board.tracker.definition.contributors
    follows = f", modelled on #{wishes.reference_pull}" if wishes.reference_pull else ""
    claim_url = claim.url if claim else "(link to your comment)"
    answer_url = (claim and claim.acknowledged_url) or "(link to the maintainer's answer)"
    parts = [
        f"Part of #{board.tracker.thread.issue.number}. Covers {_code(row.name)}{follows}.",
        f"- Claim: {claim_url}\n- Acknowledgement: {answer_url}",
        *(f"### {request}\n\n(fill in)" for request in wishes.requests),
    ]
    if command and _is_scheduler(board.tracker.definition):
        parts.append(f"### Before and after\n\n(paste the output of {_code(command)})")
    if wishes.mention:
        parts.append("cc " + " ".join(f"@{login}" for login in wishes.mention))
    return "\n\n".join(parts) + "\n"
