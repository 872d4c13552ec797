"""Overview: what is really left?"""

import pandas as pd
import streamlit as st

from collector.board import Standing, matches_in
from collector.board.wire import items_csv
from collector.records.code import Verdict
from collector.text import count
from dashboard import choosing, downloads, routes, tables, trend
from dashboard.markup import CRASHES, STANDING_NAMES, small, standing_badge, text, verdict_badge
from dashboard.scene import Folder, Scene

_FOLDERS_SHOWN = 30
_NAMES_SHOWN = 8
_STALE = "Stale claim"
_STATUSES = [*STANDING_NAMES.values(), _STALE]
_VERDICT_MEANING = {
    Verdict.OLD: "The code still needs the change.",
    Verdict.FIXED: "The code has the change.",
    Verdict.NOT_APPLICABLE: "The tracker's change does not apply to it.",
    Verdict.UNKNOWN: "The check could not follow the code, and does not guess.",
}


def show(scene: Scene) -> None:
    if not scene.rows:
        st.markdown(
            "There is nothing to follow yet. Add a task list to the issue, such as this, and refresh:"
        )
        st.code("- [ ] first item\n- [ ] second item", language="markdown")
        return
    _headline(scene)
    _items(scene)
    code = scene.tracker.code if scene.board.has_check else None
    if code:
        left, right = st.columns([3, 2])
        with left:
            trend.burn_down(scene, code)
        with right:
            trend.changes(scene)
    else:
        trend.changes(scene)
    _folders(scene)


def _headline(scene: Scene) -> None:
    totals, noun = scene.summary, scene.noun
    things = count(totals.total, noun)
    if scene.board.has_check:
        verb = "has" if totals.old == 1 else "have"
        heading = f"{totals.old:,} of {things} still {verb} the old pattern"
        if totals.old_files > totals.old:
            files = count(totals.old_files, "file still has", "files still have")
            heading = f"{files} the old pattern, in {totals.old:,} of {things}"
        if totals.matches:
            heading += f" ({count(totals.matches, 'match', 'matches')})"
        heading = heading if totals.old else f"No {noun} still has the old pattern"
    else:
        heading = f"{totals.left:,} of {things} left" if totals.left else "Every item is done"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        with st.container(gap="xxsmall", width="stretch"):
            st.header(heading, anchor=False)
            st.markdown(_checklist_sentence(scene))
        with st.container(horizontal=True, width="content", gap="medium"):
            for standing, label in STANDING_NAMES.items():
                if number := totals.standings[standing]:
                    st.metric(label, f"{number:,}", width="content")


def _checklist_sentence(scene: Scene) -> str:
    totals = scene.summary
    subject = "The known part of the checklist" if scene.tracker.snapshot else "The checklist"
    said = [f"{subject} shows **{totals.unticked:,}** of {count(totals.listed, 'line')} unticked"]
    if not totals.listed:
        said = ["There is no checklist to compare with"]
    elif totals.old_unlisted:
        said.append(f", and omits **{totals.old_unlisted:,}** of the old ones")
    said.append(".  \n")
    if crashing := totals.crashing:
        said.append(
            f"{_tab_link(scene, 'Crashes', crashing)} {'crash' if crashing > 1 else 'crashes'} today."
        )
    if unknown := totals.verdicts[Verdict.UNKNOWN]:
        said.append(f" The check could not judge {_tab_link(scene, 'Unknown', unknown)}.")
    if fileless := sum(map(scene.lacks_code, scene.rows)):
        said.append(f" There is no code to check for {_tab_link(scene, 'Unknown', fileless)}.")
    return "".join(said).strip()


def _tab_link(scene: Scene, tab: str, number: int) -> str:
    return f"[{count(number, scene.noun)}]({routes.address(routes.OVERVIEW, scene.ref, show=tab)})"


@st.fragment
def _items(scene: Scene) -> None:
    """A fragment: changing a filter redraws nothing else."""
    tabs = _tabs(scene)
    folders = sorted(one.name for one in scene.folders)
    choosing.report_unknown({"show": tabs, "standing": _STATUSES, "folder": folders})
    for_tab, for_search, for_status, for_folder = st.container(key="filters").columns([8, 7, 6, 5])
    tab = for_tab.segmented_control(
        "Show",
        list(tabs),
        default=next(iter(tabs)),
        required=True,
        key="show",
        bind="query-params",
        label_visibility="collapsed",
        size="large",
        width="stretch",
    )
    with for_search:
        query = tables.search_box("q")
    statuses = for_status.multiselect(
        "Status",
        _STATUSES,
        key="standing",
        bind="query-params",
        placeholder="Any status",
        label_visibility="collapsed",
    )
    folder = for_folder.selectbox(
        scene.grouping.capitalize(),
        folders,
        index=None,
        key="folder",
        bind="query-params",
        placeholder=f"Any {scene.grouping}",
        label_visibility="collapsed",
    )
    found = tables.matching(scene, query)
    if statuses:
        found = found[found["status"].isin(statuses) | (found["stale"] & (_STALE in statuses))]
    if folder:
        found = found[found["folder"] == folder]
    rows = [scene.rows[index] for index in found.index[tabs[tab][found.index]]]

    said = (
        f"{len(rows):,} of {count(len(scene.rows), scene.noun)}."
        if rows
        else f"No {scene.noun} matches here."
    )
    if (query or statuses or folder) and (others := len(found) - len(rows)):
        everywhere = routes.address(
            routes.OVERVIEW, scene.ref, show="All", q=query, standing=statuses, folder=folder
        )
        said += f" **[{count(others, 'match is', 'matches are')} under another tab]({everywhere}).**"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(said, width="stretch")
        downloads.csv_button("items", lambda: items_csv(scene.board, rows))
        with st.popover("Legend", type="tertiary", icon=":material/help:"):
            st.markdown(_legend(scene))
    tables.show_rows(scene, rows, lambda row: tables.item_cells(routes.ITEM, scene, row))


def _tabs(scene: Scene) -> dict[str, "pd.Series[bool]"]:
    """The rows under each. The first is the default, so an empty one comes last or not at all."""
    frame = tables.item_frame(scene)
    left = {"Still old": frame["old"]} if scene.board.has_check else {"Left": ~frame["done"]}
    rare = {name: frame[name.lower()] for name in ("Crashes", "Unknown") if frame[name.lower()].any()}
    tabs = {**left, **rare, "Done": frame["done"], "All": frame["done"] | True}
    return tabs if next(iter(left.values())).any() else {"All": tabs["All"]} | tabs


def _legend(scene: Scene) -> str:
    lines = [f"{standing_badge(standing)} {standing.meaning}" for standing in STANDING_NAMES]
    if scene.board.has_check:
        lines.append("**Verdicts.** In the table, each is a link to the code.")
        lines += [f"{verdict_badge(verdict)} {meaning}" for verdict, meaning in _VERDICT_MEANING.items()]
    if scene.summary.crashing:
        lines.append(f"{CRASHES} It has the old pattern, and fails when it is run with its own defaults.")
    return "\n\n".join(lines)


def _folders(scene: Scene) -> None:
    unfinished = [folder for folder in scene.folders if folder.left]
    finished = [folder.name for folder in scene.folders if not folder.left]
    if not unfinished or len(scene.folders) == 1:
        return
    with st.card(f"Progress by {scene.grouping}, and what is left", border=True):
        for folder in unfinished[:_FOLDERS_SHOWN]:
            done = folder.total - len(folder.left)
            bar, names = st.columns([2, 5])
            matches = matches_in(folder.left)
            left = f" · {count(matches, 'match', 'matches')} left" * bool(matches)
            bar.progress(
                done / folder.total, f"**{text(folder.name, 80)}** · {done:,} of {folder.total:,} done{left}"
            )
            names.markdown(_left_in(scene, folder))
        if len(unfinished) > _FOLDERS_SHOWN:
            st.markdown(f"And {len(unfinished) - _FOLDERS_SHOWN:,} more, which the table's filter lists.")
        if finished:
            st.markdown(f"{standing_badge(Standing.DONE)} {text(', '.join(finished))}")


def _left_in(scene: Scene, folder: Folder) -> str:
    names = [
        routes.row_link(routes.ITEM, scene, row, scene.short_name(row).removeprefix(f"{folder.name}/"))
        for row in folder.left[:_NAMES_SHOWN]
    ]
    more = len(folder.left) - len(names)
    rest = routes.address(routes.OVERVIEW, scene.ref, show="All", folder=folder.name)
    return small(", ".join(names) + (f" and [{more:,} more]({rest})" if more else ""))
