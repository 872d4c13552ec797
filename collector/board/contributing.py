"""The steps for taking an item, from wherever a person is, and the texts to copy."""

import re
import shlex
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from collector.board.auto_close import missing_label
from collector.board.closing import unlinking
from collector.board.people import Where, Work, claim_of, own_work
from collector.board.standing import Standing, standing
from collector.checks import kind_of
from collector.records.board import Board, PointKind, PullReview, Row, Tracker
from collector.records.definition import Definition
from collector.records.reading import Claim
from collector.text import code_span, count, plain, shorten

_REFERENCE = re.compile(r"(?:#|\bGH-|https?://\S{1,300}/(?:issues|pull)/)(?=\d)", re.IGNORECASE)
_REMEDIES = {
    PointKind.CONFLICTS: "Update your branch.",
    PointKind.CHANGES_REQUESTED: "Make them, and say so.",
    PointKind.DRAFT: "Mark it as ready for review when it is.",
    PointKind.NOTE: "Answer them.",
}


class Step(Struct, frozen=True):
    kind: Literal["claim", "wait", "fix", "check", "open", "ask", "mend", "choose"]
    text: str
    copy: str | None = None
    """A comment to post, for `claim` and `ask`; otherwise a command to run."""
    url: str | None = None
    """Where to do it."""
    done: bool = False


class Guide(Struct, frozen=True, kw_only=True):
    """The comment and the body are Markdown to paste into GitHub. The rest is plain text."""

    work: Work | None
    """Where the person stands, if the item is theirs."""
    todo: tuple[Step, ...]
    """From there on. Empty if the item is done, or is neither theirs nor on offer."""
    pull_title: str
    pull_body: str
    """`pull_opening`, blanks to fill in, and `pull_closing`."""
    pull_opening: str
    pull_closing: str
    auto_close_warning: str | None


def guide(board: Board, row: Row, login: str | None = None) -> Guide:
    """With `login`, the steps start from where that person is, and the description links their claim."""
    definition, issue = board.tracker.definition, board.tracker.thread.issue
    work = next((one for one in own_work(board, login) if one.row.item == row.item), None) if login else None
    held = claim_of(row, login or "")
    claim = held.claim if held else None
    name = row.name.rpartition("/")[2] if row.item.path else shorten(row.name, 60)
    values = {"name": name, "path": row.name, "tracker": issue.title}
    title = re.sub(r"\{(name|path|tracker)\}", lambda match: values[match[1]], definition.contributors.title)
    command = _check_command(board.tracker, row)
    mentions = " ".join(f"@{name}" for name in definition.contributors.mention)
    opening, closing = _opening(board, row, claim), mentions and f"cc {mentions}"
    return Guide(
        work=work,
        todo=tuple(steps_from(board, work) if work else _taking(board, row, login)),
        # A squashed commit takes the title, where a "fixes #1" from the tracker would close an issue.
        pull_title=_REFERENCE.sub("", plain(title)),
        pull_body="\n\n".join(filter(None, (opening, *_blanks(definition, command), closing))) + "\n",
        pull_opening=opening,
        pull_closing=closing,
        auto_close_warning=auto_close_warning(definition),
    )


def closing_warning(tracker: Tracker) -> str:
    number = tracker.thread.issue.number
    return (
        f'Never write "Fixes #{number}", in a title, description or commit message: '
        "merging it would close the whole tracker."
    )


def auto_close_warning(definition: Definition) -> str | None:
    policy = definition.auto_close
    if policy is None:
        return None
    return (
        f"A bot closes pull requests that have no closing keyword {count(policy.days, 'day')} after its "
        "notice, and replying does not stop it. Do not add one"
    ) + (f": ask a maintainer for the {policy.bypass_label} label." if policy.bypass_label else ".")


def _taking(board: Board, row: Row, login: str | None) -> Iterator[Step]:
    if standing(board, row) in (Standing.FREE, Standing.ASK_FIRST):
        yield from (*_claiming(board, row), *_working(board, row, login))


def steps_from(board: Board, work: Work) -> Iterator[Step]:
    tracker, row, claim = board.tracker, work.row, work.claim
    if work.review:
        yield from _finishing(board, work.review)
    elif work.where is Where.BOT_CLOSED:
        yield _asking(tracker, work.url, reopen=True)
    elif work.where is Where.REFUSED:
        yield Step("choose", "Read the answer, and take another item instead.", url=work.url)
    elif claim:
        if not tracker.takes_claims:
            yield Step("wait", "Wait for the tracker to take claims again, or ask a maintainer elsewhere.")
        elif work.where is Where.STALE:
            comment = f"I am still working on {code_span(row.name)}."
            yield Step("claim", "Say that you are still on it.", comment, tracker.thread.issue.url)
        else:
            first, *wait = _claiming(board, row)
            yield replace(first, copy=None, url=claim.url, done=True)
            yield from (
                replace(s, url=claim.acknowledged_url, done=bool(claim.acknowledged_by)) for s in wait
            )
        yield from _working(board, row, claim.login)


def _claiming(board: Board, row: Row) -> Iterator[Step]:
    issue = board.tracker.thread.issue
    yield Step("claim", f"Claim it in a comment on #{issue.number}.", _claim_comment(board, row), issue.url)
    if board.tracker.definition.claims_need_approval:
        yield Step("wait", "Wait for a maintainer to acknowledge your claim.")


def _claim_comment(board: Board, row: Row) -> str:
    if board.tracker.definition.claims_need_approval:
        return f"I would like to take {code_span(row.name)}. Could a maintainer confirm?"
    return f"I will take {code_span(row.name)}."


def _working(board: Board, row: Row, login: str | None) -> Iterator[Step]:
    tracker, definition = board.tracker, board.tracker.definition
    patchable = row.file and row.file.patch and not row.item.symbol
    clone = "your clone" + ", with the tracker's definition saved as partof.toml" * (
        not _explains(definition)
    )
    if patchable:
        command = _command(definition, "fix", row.item.path or "", "--write")
        yield Step("fix", f"Make the edit in {clone}, and read it over.", command, row.permalink)
    else:
        yield Step("fix", _how_to_fix(definition, row), url=row.permalink)
    if check := _check_command(tracker, row):
        yield Step("check", "Check your change." if patchable else f"Check your change in {clone}.", check)
    opening = f'Open a pull request that says "Part of #{tracker.thread.issue.number}".'
    text = " ".join(filter(None, (opening, closing_warning(tracker), definition.contributors.text)))
    if row.file and _explains(definition):
        words = [_argument(row.file.path), str(tracker.thread.issue.ref), *_base(tracker)]
        command = shlex.join(["partof", "describe", *words, *(("--login", login) if login else ())])
        yield Step("open", f"{text} This command writes the description:", command)
    else:
        yield Step("open", text)


def _finishing(board: Board, review: PullReview) -> Iterator[Step]:
    tracker, pull = board.tracker, review.pull
    closes = review.has(PointKind.CLOSES_TRACKER)
    if review.has(PointKind.AUTO_CLOSE) or (closes and missing_label(pull, tracker, board.as_of)):
        yield _asking(tracker, pull.url, reopen=False)
    for point in review.points:
        if point.kind is PointKind.CLOSES_TRACKER:
            text = f"Merging it would close the whole tracker, so {unlinking(pull, tracker)}."
            yield Step("mend", text, url=point.url)
        elif point.kind is PointKind.CHANGES_REQUESTED and review.maintainers_turn:
            continue
        elif point.blocks or point == review.unanswered:
            yield Step("mend", f"{point.text} {_REMEDIES.get(point.kind, '')}".strip(), url=point.url)
    wait = "merge it" if review.has(PointKind.APPROVED) else "review it"
    yield Step("wait", f"Wait for a maintainer to {wait}.")


def _asking(tracker: Tracker, url: str, *, reopen: bool) -> Step:
    policy, number = tracker.definition.auto_close, tracker.thread.issue.number
    label = policy and policy.bypass_label
    wishes = [f"add the {label} label"] * bool(label) + ["reopen it"] * reopen
    wish = " and ".join(wishes) or "review it before the bot closes it"
    comment = f"This is one part of #{number}, so it must not close that issue. Could a maintainer {wish}?"
    return Step(
        "ask", f"Ask a maintainer to {wish}. Do not use a closing keyword to stop the bot.", comment, url
    )


def _how_to_fix(definition: Definition, row: Row) -> str:
    reference, advice = definition.contributors.reference_pull, row.file and row.file.finding.fix
    if not reference:
        return advice or "Make the change, and test it."
    follow = (
        kind_of(definition.check).follow
        if definition.check and advice
        else "Fix it the way #{reference} does."
    )
    return f"{follow.format(reference=reference)} {advice or ''}".rstrip()


def _explains(definition: Definition) -> bool:
    return definition.check is not None and kind_of(definition.check).explains


def _base(tracker: Tracker) -> tuple[str, str]:
    return "--base", plain(tracker.thread.default_branch)


def _check_command(tracker: Tracker, row: Row) -> str | None:
    definition = tracker.definition
    if definition.check is None or row.file is None:
        return None
    if _explains(definition):
        return _command(definition, "explain", row.file.path, *_base(tracker))
    return _command(definition, "scan", row.item.path or ".")


def _command(definition: Definition, name: str, path: str, *options: str) -> str:
    tracker = () if _explains(definition) else ("--tracker", "partof.toml")
    return shlex.join(["partof", name, _argument(path), *options, *tracker])


def _argument(path: str) -> str:
    return plain(f"./{path}" if path.startswith("-") else path)


def _opening(board: Board, row: Row, claim: Claim | None) -> str:
    definition, wishes = board.tracker.definition, board.tracker.definition.contributors
    follows = f", modelled on #{wishes.reference_pull}" if wishes.reference_pull else ""
    links = f"- Claim: {claim.url if claim else '(link to your comment)'}"
    if definition.claims_need_approval:
        answer_url = (claim and claim.acknowledged_url) or "(link to the maintainer's answer)"
        links += f"\n- Acknowledgement: {answer_url}"
    return f"Part of #{board.tracker.thread.issue.number}. Covers {code_span(row.name)}{follows}.\n\n{links}"


def _blanks(definition: Definition, command: str | None) -> Iterator[str]:
    yield from (f"### {request}\n\n(fill in)" for request in definition.contributors.requests)
    if command and _explains(definition):
        yield f"### Before and after\n\n(paste the output of {code_span(command)})"
