"""The page's tables, as pandas frames with their column settings, and their CSV downloads."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import pandas as pd
import streamlit as st

from collector.records.board import CoveringPull, Row, Status
from collector.records.code import Verdict
from collector.text import csv_cell, plain, shorten
from dashboard.markup import STATUS_NAMES, VERDICT_NAMES, web_address
from dashboard.scene import Scene

ROW_HEIGHT = 32
_TICKS = {True: "Ticked", False: "Not ticked", None: "Not listed"}
_PULL_ORDER = ("open", "merged", "closed")


@lru_cache(maxsize=8)
def item_frame(scene: Scene) -> pd.DataFrame:
    """One line for each of `scene.rows`, at the same index. Columns from `folder` on are for filters."""
    return pd.DataFrame([_item_line(scene, row) for row in scene.rows])


def _item_line(scene: Scene, row: Row) -> dict[str, object]:
    pull = min(row.pulls, key=lambda one: (_PULL_ORDER.index(one.state), -one.ref.number), default=None)
    people = [held.claim.login for held in row.claims]
    words = [scene.full_name(row), row.item.label, row.item.group, *people]
    words += [f"{one.name} {one.author or ''}" for one in row.pulls]
    name, place = scene.name_and_folder(row)
    return {
        "name": cell(name),
        "place": cell(place) or None,
        "open": ":material/arrow_forward:",
        "verdict": VERDICT_NAMES[row.verdict] if row.verdict else None,
        "status": STATUS_NAMES[row.status]
        + (", ask first" if row.cautions and row.status is Status.FREE else ""),
        "checklist": "Struck out" if row.item.struck else _TICKS[row.item.checked],
        "claim": _claim_link(row),
        "pull": _pull_link(pull, len(row.pulls) - 1) if pull else None,
        "code": web_address(row.permalink),
        "folder": scene.folder(row),
        "state": STATUS_NAMES[row.status],
        "old": row.verdict is Verdict.OLD,
        "done": row.status is Status.DONE,
        "words": plain(" ".join(words)).casefold(),
    }


def cell(value: str) -> str:
    """A table's own toolbar exports cells as they are, so an invisible first character disarms a formula."""
    line = shorten(value, 300)
    return line if csv_cell(line) == line else f"\u2060{line}"


def _claim_link(row: Row) -> str | None:
    people = [held.claim.login for held in row.claims]
    if people:
        return _labelled(row.claims[0].claim.url, ", ".join(people))
    return _labelled(row.cautions[-1].url, f"{row.cautions[-1].login} (maybe)") if row.cautions else None


def _pull_link(pull: CoveringPull, others: int) -> str | None:
    more = f" (+{others})" if others else ""
    return _labelled(pull.url, f"{pull.name} {pull.outcome or pull.state}{more}")


def _labelled(url: str, label: str) -> str | None:
    """A link column shows only a part of its address, so the label rides in a spare parameter."""
    address = web_address(url)
    if address is None:
        return None
    page, mark, anchor = address.partition("#")
    return f"{page}{'&' if '?' in page else '?'}label={quote(shorten(label, 120), safe='')}{mark}{anchor}"


def item_columns(scene: Scene, frame: pd.DataFrame, on_open: Callable[[], None]) -> dict[str, Any]:
    """The columns to show, in order. Folders, verdicts and code links are left out where no item has any."""
    config, label = st.column_config, r"[?&]label=([^#]*)"
    columns = {
        "name": config.TextColumn(scene.noun.capitalize(), width=_name_width(frame)),
        "status": config.TextColumn("Status", help="Explained under the table."),
        "place": config.TextColumn("Folder", width=195),
        "verdict": config.TextColumn("Verdict", help="What the code says."),
        "checklist": config.TextColumn("Checklist"),
        "claim": config.LinkColumn("Claimed by", display_text=label, alignment="left", width=125),
        "pull": config.LinkColumn("Pull request", display_text=label, alignment="left", width=135),
        "code": config.LinkColumn("Code", display_text="View", alignment="left", width=56),
        "open": config.ButtonColumn("Details", type="tertiary", key="opened", on_click=on_open, width=64),
    }
    lacking = [name for name in ("place", "verdict", "code") if frame[name].isna().all()]
    return {name: column for name, column in columns.items() if name not in lacking}


def _name_width(frame: pd.DataFrame) -> int | None:
    """A table sizes a column by its first ten lines. This fits longer file names, and still fits a phone."""
    return 275 if frame["place"].any() else None


def show_table(frame: pd.DataFrame, columns: dict[str, Any], *, lines: int, alt: str) -> None:
    """At most `lines` lines are in view; the rest scroll."""
    st.dataframe(
        frame[list(columns)],
        column_config=columns,
        hide_index=True,
        placeholder="",
        row_height=ROW_HEIGHT,
        height="content" if len(frame) <= lines else ROW_HEIGHT * (lines + 1) + ROW_HEIGHT // 2,
        alt=alt,
    )


def csv_of(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([csv_cell("" if one is None else str(one)) for one in line] for line in lines)
    return file.getvalue()


def download_button(name: str, make: Callable[[], str]) -> None:
    """The file is made only when someone asks for it."""
    st.download_button(
        "Download CSV",
        make,
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
