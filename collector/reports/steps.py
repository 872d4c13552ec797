"""How to take an item, as Markdown, for a contributor who installs nothing."""

from collector.board.contributing import auto_close_warning
from collector.records.board import Tracker
from collector.reports.blocks import link, text


def steps(tracker: Tracker, *, patches: bool = False) -> str:
    """With `patches`, the reader has links to them."""
    definition, number = tracker.definition, tracker.thread.issue.number
    wishes, asks = definition.contributors, definition.claims_need_approval
    claim = "I would like to take NAME." if asks else "I will take NAME."
    thread, change = link("the tracker", tracker.thread.issue.url), "Make the change."
    if wishes.reference_pull:
        example = link(
            f"pull request {wishes.reference_pull}", f"{tracker.repo_url}/pull/{wishes.reference_pull}"
        )
        change = f"Make the change, with {example} as an example."
    if patches:
        change += " If the item has a patch, save it and run `git apply FILE` at the top of your clone."
    opening = [
        f"Open a pull request that says `Part of #{number}` and links your claim.",
        text(wishes.text, 1000),
    ]
    opening += [f"Include: {text(request.rstrip('.'))}." for request in wishes.requests]
    opening += [f"Mention {', '.join(map(text, wishes.mention))}."] if wishes.mention else []
    lines = [
        f"Claim it by its full name, in a comment on {thread}: `{claim}`",
        *(["Wait for a maintainer to acknowledge your claim."] if asks else []),
        change,
        " ".join(filter(None, opening)),
    ]
    warning = (
        f"**Never write `Fixes #{number}`**, in a title, description or commit message: "
        f"merging it would close the whole tracker. {text(auto_close_warning(definition) or '')}"
    )
    return "\n".join(f"{at}. {line}" for at, line in enumerate(lines, 1)) + f"\n\n{warning.rstrip()}"
