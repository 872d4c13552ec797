"""`partof review`."""

import re
from datetime import datetime
from pathlib import Path

import click

from collector.cli.options import (
    as_of_option,
    db_option,
    issue_argument,
    json_option,
    print_json,
    print_lines,
)
from collector.cli.stored import read_board
from collector.errors import InputError
from collector.text import listing, shorten

_PULL = re.compile(
    r"(?:(?:\S*/)?(?P<repo>[\w.-]+/[\w.-]+)(?:#|/pull/)|#)?(?P<number>\d{1,10})(?:[/?#]\S*)?", re.ASCII
)


@click.command("review")
@click.argument("pull")
@issue_argument
@json_option
@db_option
@as_of_option
def command(pull: str, issue: str | None, as_json: bool, db: Path, as_of: datetime | None) -> None:
    """Say whether a pull request is ready to merge.

    PULL is its number or its URL. The answer is as of the last refresh. Exits with 1 if it is not ready.

    \b
    Example: partof review 14542
    """
    from collector.board import review_of
    from collector.board.wire import review_json
    from collector.cli.terminal.review import review_lines
    from collector.records.thread import Ref

    named = _PULL.fullmatch(pull.strip())
    if named is None:
        raise InputError(f"{shorten(pull, 80)!r} is not a pull request. Give its number or its URL.")
    board = read_board(db, issue, as_of)
    tracker = board.tracker.thread.issue.ref
    ref = Ref.of(named["repo"] or tracker.repo, int(named["number"]))
    if ref == tracker:
        raise InputError(f"{ref} is the tracker. The pull request comes first: `partof review PULL ISSUE`.")
    review = review_of(board, ref)
    if review is None:
        others = listing([one.name for one in board.reviews if one.stage], 8)
        raise InputError(
            f"{ref} was not an open pull request that mentions {tracker} at the last refresh. "
            f"If it is one now, run `partof refresh`.{f' Open ones: {others}.' if others else ''}"
        )
    if as_json:
        print_json(review_json(board, review))
    else:
        print_lines(review_lines(board, review))
    click.get_current_context().exit(0 if review.ready else 1)
