"""Writes the reports so that a reader, or a failure, never meets half of one."""

import errno
import json
import os
import secrets
from contextlib import suppress
from pathlib import Path

from collector.board.wire import items_csv, status_json
from collector.errors import InputError, StoreError
from collector.records.board import Board
from collector.reports.badge import badge
from collector.reports.patches import ENDING, FOLDER, patch_files
from collector.reports.report import report


def save_reports(board: Board, folder: Path) -> list[Path]:
    """Replace the reports and patches in `folder`, none of them until all are on disk."""
    code, places = board.tracker.code, patch_files(board)
    patches = {folder / places[file.path]: file.patch for file in (code.files if code else ()) if file.patch}
    texts = {
        folder / "report.md": report(board),
        folder / "status.json": json.dumps(status_json(board), indent=2) + "\n",
        folder / "items.csv": items_csv(board, board.rows),
        folder / "badge.svg": badge(board),
        **patches,
    }
    drafts = {path: path.with_name(f".{path.name}.{secrets.token_hex(4)}") for path in texts}
    try:
        (folder / FOLDER if patches else folder).mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            if path.is_dir():
                raise InputError(f"{path} is a folder. Move it away, or export to another folder.")
            with drafts[path].open("xb") as file:
                file.write(text.encode(errors="surrogateescape"))
                file.flush()
                os.fsync(file.fileno())
        # Before the new ones arrive, since a disk may take two spellings of a name for one file.
        for path in folder.glob(f"{FOLDER}/*{ENDING}"):
            if path not in patches and path.is_file():
                path.unlink()
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StoreError(
                f"The disk that holds {folder} is full. Free some space and export again."
            ) from None
        cause = f"{error.filename} is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(
            f"Cannot export to {folder}: {cause}. Name a folder that you can write to."
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    return list(texts)
