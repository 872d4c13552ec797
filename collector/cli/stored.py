"""The first step of every command that shows stored data."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from collector.cli.options import say

if TYPE_CHECKING:
    from collector.records.board import Board


def read_board(db: Path, issue: str | None, as_of: datetime | None) -> "Board":
    """Load the board, and say what it lacks."""
    from collector.cli.notices import warnings
    from collector.usecases.loading import load_board

    board = load_board(db, issue, as_of=as_of)
    for warning in warnings(board):
        say(warning)
    return board
