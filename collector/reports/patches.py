"""The names that patches have in an export."""

import re

from collector.records.board import Board

FOLDER = "patches"
ENDING = ".partof.patch"
"""Marks a file as ours, so that an outdated one can be removed and no other is."""


def patch_files(board: Board) -> dict[str, str]:
    """Each patch's place in the export, by the path of the file that it mends.

    A repository's paths are not safe on every disk, so the names are flat, short and unique in any case.
    """
    places: dict[str, str] = {}
    taken: set[str] = set()
    for file in board.tracker.code.files if board.tracker.code else ():
        if file.patch:
            name = re.sub(r"[^A-Za-z0-9_.]", "-", file.path)[-120:].lstrip(".-")
            if name.lower() in taken:
                name += f"~{len(taken)}"
            taken.add(name.lower())
            places[file.path] = f"{FOLDER}/{name}{ENDING}"
    return places
