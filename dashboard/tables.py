"""Tables of items. They are Markdown, so that each name is a link that a keyboard and a phone can use."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import pandas as pd
import streamlit as st

from collector.board import review_of
from collector.board.rows import pull_name
from collector.records.board import Row, Stage, Status
from collector.records.code import Verdict
from collector.text import count
from dashboard import routes, search
from dashboard.markup import (
    CRASHES,
    STANDING_NAMES,
    link,
    small,
    standing_badge,
    text,
    verdict_badge,
    web_address,
)
from dashboard.scene import Scene

Cells = Mapping[str, str]
"""One line of a table: Markdown by column heading."""

_FIRST_ROWS = 15
_MORE_ROWS = 200
_PULL_ORDER = ("open", "merged", "closed")


@lru_cache(maxsize=8)
def item_frame(scene: Scene) -> pd.DataFrame:
    """What the filters test, for each of `scene.rows` at the same index."""
    return pd.DataFrame(
        {
            "folder": scene.folder(row),
            "status": STANDING_NAMES[scene.standing(row)],
            "stale": row.status is Status.STALE,
            "old": row.verdict is Verdict.OLD,
            "unknown": row.verdict is Verdict.UNKNOWN or scene.lacks_code(row),
            "crashes": row.crashes and row.is_left,
            "done": row.status is Status.DONE,
            "words": search.words(scene.full_name(row), row),
        }
        for row in scene.rows
    )


def search_box(parameter: str) -> str:
    """Each view has its own parameter: Streamlit stops writing one whose control has moved."""
    return st.text_input(
        "Search",
        key=parameter,
        bind="query-params",
        placeholder="Name, @login, PR 123 or an address",
        icon=":material/search:",
        label_visibility="collapsed",
    )


def matching(scene: Scene, query: str) -> pd.DataFrame:
    frame = item_frame(scene)
    for term in search.terms(query):
        frame = frame[frame["words"].str.contains(term, regex=False)]
    return frame


def searched(scene: Scene, rows: Sequence[Row], query: str) -> list[Row]:
    """Those of `rows` that match, in their own order."""
    found = {scene.rows[index].item.key for index in matching(scene, query).index}
    return [row for row in rows if row.item.key in found]


def table(lines: Sequence[Cells], key: str) -> None:
    """A column with nothing in it is left out."""
    headings = [heading for heading in lines[0] if any(line[heading] for line in lines)]
    cells = [headings, ["---"] * len(headings), *([line[one] for one in headings] for line in lines)]
    st.container(key=f"table-{key}").markdown("\n".join(f"| {' | '.join(line)} |" for line in cells))


def show_rows(scene: Scene, rows: Sequence[Row], cells: Callable[[Row], Cells]) -> None:
    """The first few, or as many as `?rows=` says, and a button for more."""
    asked = st.query_params.get("rows", "")[:6]
    shown = rows[: max(int(asked) if asked.isdecimal() else 0, _FIRST_ROWS)]
    if shown:
        table([cells(row) for row in shown], "rows")
    if more := min(len(rows) - len(shown), _MORE_ROWS):
        st.button(
            f"Show {count(more, f'more {scene.noun}')}",
            key="more",
            icon=":material/expand_more:",
            on_click=lambda: st.query_params.update(rows=str(len(shown) + more)),
        )


def name_cells(view: routes.View, scene: Scene, row: Row, **parameters: str | None) -> Cells:
    name, folder = scene.name_and_folder(row)
    grouped = scene.grouping == "group" and len(scene.folders) > 1
    return {
        scene.noun.capitalize(): f"**{routes.row_link(view, scene, row, name, **parameters)}**",
        "Folder": small(text(folder, 200)),
        "Group": small(text(row.item.group, 60)) if grouped and not folder else "",
    }


def state_cells(scene: Scene, row: Row) -> Cells:
    verdict = CRASHES if row.crashes and row.is_left else verdict_badge(row.verdict) if row.verdict else ""
    address = web_address(row.permalink)
    return {
        "Status": standing_badge(scene.standing(row)),
        "Code": f"[{verdict or small('source')}]({address})" if address else verdict,
        "Matches": small(count(row.matches, "match", "matches").replace(" ", "\N{NO-BREAK SPACE}"))
        if row.matches
        else "",
    }


def item_cells(view: routes.View, scene: Scene, row: Row, **parameters: str | None) -> Cells:
    return {
        **name_cells(view, scene, row, **parameters),
        **state_cells(scene, row),
        "Checklist": small(_box(row)),
        "Claimed by": small(_people(row)),
        "Pull request": small(_pull(scene, row)),
    }


def _box(row: Row) -> str:
    return (
        "Struck out"
        if row.item.struck
        else {True: "Ticked", False: "Not ticked", None: "Not listed"}[row.item.checked]
    )


def _people(row: Row) -> str:
    if row.claims:
        return ", ".join(link(held.claim.login, held.claim.url, 60) for held in row.claims[:3])
    hint = next((one for one in reversed(row.cautions) if one.kind == "claim"), None)
    return f"maybe {link(hint.login, hint.url, 60)}" if hint else ""


def _pull(scene: Scene, row: Row) -> str:
    pull = min(row.pulls, key=lambda one: (_PULL_ORDER.index(one.state), -one.ref.number), default=None)
    if pull is None:
        hint = next((one for one in reversed(row.cautions) if one.pull), None)
        return f"maybe {link(pull_name(scene.tracker, hint.pull), hint.url)}" if hint and hint.pull else ""
    more = f" (+{len(row.pulls) - 1})" if len(row.pulls) > 1 else ""
    review = review_of(scene.board, pull.ref)
    state: str = pull.state
    if review and review.stage:
        blocked = not review.ready and review.stage is Stage.NEEDS_REVIEW
        state = "not ready" if blocked else review.stage.label.lower()
    return f"{link(pull.name, pull.url)} {state}{more}"
