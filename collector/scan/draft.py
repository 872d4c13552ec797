"""The body of a new tracker, from a scan."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from collector.checks import kind_of
from collector.definition.addresses import parse_address
from collector.errors import InputError
from collector.records.code import Verdict
from collector.records.definition import CheckSettings, Definition
from collector.scan.results import Script
from collector.text import code_span, count, plain

MAX_BODY = 65_536
"""GitHub's limit, in characters."""


def draft(scripts: Iterable[Script], definition: Definition, settings: CheckSettings) -> str:
    """Markdown that lists each file that needs work or, past GitHub's limit, the deepest folders that fit."""
    left = sorted(
        (one for one in scripts if one.finding.verdict in (Verdict.OLD, Verdict.UNKNOWN)),
        key=lambda one: one.repo_path,
    )
    if not left:
        raise InputError("No file is old, so there is nothing to list. Try the rules with `partof scan`.")
    opening = "\n\n".join(_opening(left, definition, settings))
    for depth in range(max(one.repo_path.count("/") for one in left) + 1, 0, -1):
        body = f"{opening}\n\n{_checklist(left, depth)}"
        if len(body) + body.count("\n") <= MAX_BODY:  # A browser sends each line end as two characters.
            return body
    raise InputError(
        f"Even the top folders of {count(len(left), 'file')} pass GitHub's {MAX_BODY:,} characters. "
        "Narrow check.files, and draft a tracker for each part."
    )


def _opening(left: Sequence[Script], definition: Definition, settings: CheckSettings) -> Iterator[str]:
    address, wishes = parse_address(definition.issue or ""), definition.contributors
    named = len(settings.rules) > 1
    advice = [(None, settings.fix), *((rule.id if named else None, rule.fix) for rule in settings.rules)]
    yield f"Still to change when this list was made: {_size(left, kind_of(settings).noun)}."
    # At the start of a line, advice could open a list or an HTML comment.
    yield from dict.fromkeys(
        f"For {code_span(rule) if rule else 'each'}: {plain(text)}" for rule, text in advice if text
    )
    if wishes.reference_pull:
        yield kind_of(settings).follow.format(reference=wishes.reference_pull)
    yield "## How to help"
    answer = "Wait for a maintainer's answer" if definition.claims_need_approval else "You need no answer"
    yield (
        "**Claim** an item in a comment that names it: `I'll take PATH`. "
        f"{answer} before you start. "
        f"A claim goes stale after {count(definition.claim_days, 'day')} without a sign of you."
    )
    reference = f"`Part of #{address[0].number}`" if address else "`Part of #N`, with this issue's number,"
    yield (
        f"**Open a pull request** that says {reference} in its description. "
        f'Do not write "Fixes" or "Closes" there: the merge would close this issue. {plain(wishes.text)}'
    ).rstrip()
    yield "## Checklist"


def _checklist(left: Sequence[Script], depth: int) -> str:
    """A path of more than `depth` parts is listed by its folder, so that no file is in two items."""
    folders: dict[str, dict[str, list[Script]]] = {}
    for script in left:
        parts = script.repo_path.split("/")
        item = "/".join(parts[:depth])
        entry = item + "/" * (len(parts) > depth)
        folders.setdefault(posixpath.dirname(item), {}).setdefault(entry, []).append(script)
    sections = []
    for folder, items in sorted(folders.items()):
        size = _size([script for inside in items.values() for script in inside], "file")
        heading = f"### {code_span(f'{folder}/') if folder else 'Top level'} ({size})\n\n"
        sections.append(heading + "".join(_line(entry, inside) for entry, inside in items.items()))
    return "\n".join(sections)


def _line(entry: str, inside: Sequence[Script]) -> str:
    if entry.endswith("/"):
        size = _size(inside, "file")
    else:
        size = "could not be checked" if inside[0].finding.verdict is Verdict.UNKNOWN else _matches(inside)
    return f"- [ ] {code_span(entry)}{f' ({size})' if size else ''}\n"


def _size(scripts: Sequence[Script], noun: str) -> str:
    return ", ".join(filter(None, (count(len(scripts), noun), _matches(scripts))))


def _matches(scripts: Sequence[Script]) -> str:
    total = sum(len(script.finding.matches) for script in scripts)
    return count(total, "match", "matches") if total else ""
