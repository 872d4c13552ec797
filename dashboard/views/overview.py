"""Overview: what is really left?"""

from collections import Counter

import pandas as pd
import streamlit as st

from collector.board import STATUS_MEANING
from collector.board.wire import items_csv
from collector.records.board import Status
from collector.records.code import Code, Verdict
from collector.text import count, day
from dashboard import charts, routes, tables
from dashboard.markup import STATUS_NAMES, bullets, link, small, status_badge, text, verdict_badge
from dashboard.scene import Folder, Scene

_FOLDERS_SHOWN = 30
_NAMES_SHOWN = 8
_EVENTS_SHOWN = 50
_VERDICT_MEANING = {
    Verdict.OLD: "The code still needs the change.",
    Verdict.FIXED: "The code has the change.",
    Verdict.NOT_APPLICABLE: "There is nothing to change in it.",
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
            _burn_down(scene, code)
        with right:
            _week(scene)
    else:
        _week(scene)
    _folders(scene)


def _headline(scene: Scene) -> None:
    totals, noun = scene.summary, scene.noun
    statuses, things = totals.statuses, count(totals.total, noun)
    if scene.board.has_check:
        verb = "has" if totals.old == 1 else "have"
        heading = f"{totals.old:,} of {things} still {verb} the old pattern"
        if totals.old_files > totals.old:
            files = count(totals.old_files, "file still has", "files still have")
            heading = f"{files} the old pattern, in {totals.old:,} of {things}"
        heading = heading if totals.old else f"No {noun} still has the old pattern"
    else:
        heading = f"{totals.left:,} of {things} left" if totals.left else "Every item is done"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        with st.container(gap="xxsmall", width="stretch"):
            st.header(heading, anchor=False)
            st.markdown(_checklist_sentence(scene))
        with st.container(horizontal=True, width="content", gap="medium"):
            for status, label in STATUS_NAMES.items():
                if statuses[status] or status is not Status.STALE:
                    st.metric(label, f"{statuses[status]:,}", width="content")


def _checklist_sentence(scene: Scene) -> str:
    totals = scene.summary
    subject = "The known part of the checklist" if scene.tracker.snapshot else "The checklist"
    said = [f"{subject} shows **{totals.unticked:,}** of {count(totals.listed, 'line')} unticked"]
    if not totals.listed:
        said = ["There is no checklist to compare with"]
    elif totals.old_unlisted:
        said.append(f", and omits **{totals.old_unlisted:,}** of the old ones")
    unknown = totals.verdicts[Verdict.UNKNOWN]
    return "".join(said) + "." + (f" The check could not judge {unknown:,}." if unknown else "")


@st.fragment
def _items(scene: Scene) -> None:
    """A fragment: changing a filter redraws nothing else."""
    if name := st.session_state.pop("to_open", None):
        st.switch_page(routes.ITEM, query_params={"item": name})
    everything = tables.item_frame(scene)
    with routes.remembered(scene, "show", "q", "status", "folder"):
        frame = _filtered(scene, everything)

    def open_row() -> None:
        st.session_state["to_open"] = scene.name(scene.rows[frame.index[st.session_state["opened"].row]])

    if frame.empty:
        st.info(f"No {scene.noun} matches these filters.", icon=":material/filter_alt_off:")
    else:
        columns = tables.item_columns(scene, everything, open_row)
        tables.show_table(frame, columns, lines=12, alt=f"The {scene.noun}s that match the filters")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Showing {len(frame):,} of {count(len(everything), scene.noun)}.", width="content")
        tables.download_button("items", lambda: items_csv(scene.rows[index] for index in frame.index))
        with st.popover("What the statuses mean", type="tertiary", icon=":material/help:"):
            st.markdown(_legend(scene))
        st.space("stretch")
        with st.container(horizontal=True, width="content"):
            routes.link_to(routes.FIND, f"Find {scene.a_noun} to take", scene)
            routes.link_to(routes.TRIAGE, "See what needs a maintainer", scene)


def _filtered(scene: Scene, frame: pd.DataFrame) -> pd.DataFrame:
    scopes = {"Left": ~frame["done"], "Done": frame["done"], "All": frame["done"] | True}
    if scene.board.has_check:
        unknown = (
            {"Unknown": frame["verdict"] == "Unknown"} if scene.summary.verdicts[Verdict.UNKNOWN] else {}
        )
        scopes = {"Still old": frame["old"], **unknown, "Done": scopes["Done"], "All": scopes["All"]}
    first, second = st.columns([8, 5])
    # Two pairs, so that a phone stacks three lines of filters above the table, not four.
    scope, search = first.columns(2)
    status, folder = second.columns(2, wrap=False)
    chosen = scope.segmented_control(
        "Show",
        list(scopes),
        default=next(iter(scopes)) if next(iter(scopes.values())).any() else "All",
        required=True,
        key="show",
        size="large",
        bind="query-params",
        label_visibility="collapsed",
        width="stretch",
    )
    words = search.text_input(
        "Search",
        key="q",
        bind="query-params",
        placeholder="Search names, people, pull requests",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    statuses = status.multiselect(
        "Status",
        list(STATUS_NAMES.values()),
        key="status",
        bind="query-params",
        placeholder="Any status",
        label_visibility="collapsed",
    )
    place = folder.selectbox(
        scene.grouping.capitalize(),
        sorted(one.name for one in scene.folders),
        index=None,
        key="folder",
        bind="query-params",
        placeholder=f"Any {scene.grouping}",
        label_visibility="collapsed",
    )
    keep = scopes[chosen]
    for word in words.casefold().split()[:20]:
        keep = keep & frame["words"].str.contains(word, regex=False)
    if statuses:
        keep = keep & frame["state"].isin(statuses)
    if place:
        keep = keep & (frame["folder"] == place)
    return frame[keep]


def _legend(scene: Scene) -> str:
    lines = [f"{status_badge(status)} {STATUS_MEANING[status]}" for status in STATUS_NAMES]
    if scene.board.has_check:
        lines.append("**Verdicts**")
        lines += [f"{verdict_badge(verdict)} {meaning}" for verdict, meaning in _VERDICT_MEANING.items()]
    return "\n\n".join(lines)


def _burn_down(scene: Scene, code: Code) -> None:
    with st.card("Burn-down", border=True):
        if not code.history:
            st.caption("There is no history yet. A refresh without `--no-history` reads it from git.")
            return
        first, last = code.history[0], code.history[-1]
        kinds = Counter(kind for kind, _ in charts.turning_points(code))
        sentence = (
            f"From {first.old:,} old when the tracker opened to {last.old:,}: {kinds[charts.FIXED]:,} fixed, "
            f"and {kinds[charts.ADDED]:,} new with the old pattern."
        )
        st.markdown(small(sentence))
        st.altair_chart(charts.burn_down(code, scene.board.as_of), alt=sentence)


def _week(scene: Scene) -> None:
    with st.card("This week", border=True):
        events = scene.week
        if not events:
            st.caption(f"Nothing changed in the seven days to {day(scene.board.as_of)}.")
            return
        st.markdown(small(f"{count(len(events), 'change')} in the seven days to {day(scene.board.as_of)}."))
        lines = [
            f"{link(day(one.at), one.url)} {text(scene.abridged(one.text), 300)}"
            for one in events[:_EVENTS_SHOWN]
        ]
        if len(events) > _EVENTS_SHOWN:
            lines.append(f"and {len(events) - _EVENTS_SHOWN:,} earlier")
        with st.container(height=300 if len(events) > 6 else "content", border=False):
            st.markdown(bullets([small(line) for line in lines]))


def _folders(scene: Scene) -> None:
    unfinished = [folder for folder in scene.folders if folder.left]
    finished = [folder.name for folder in scene.folders if not folder.left]
    if not unfinished:
        return
    with st.card(f"Progress by {scene.grouping}", caption="With what is left in each.", border=True):
        for folder in unfinished[:_FOLDERS_SHOWN]:
            done = folder.total - len(folder.left)
            bar, names = st.columns([2, 5])
            bar.progress(
                done / folder.total, f"**{text(folder.name, 80)}** · {done:,} of {folder.total:,} done"
            )
            names.markdown(_left_in(scene, folder))
        if len(unfinished) > _FOLDERS_SHOWN:
            st.caption(f"And {len(unfinished) - _FOLDERS_SHOWN:,} more, which the table's filter lists.")
        if finished:
            st.markdown(f"{status_badge(Status.DONE)} {text(', '.join(finished))}")


def _left_in(scene: Scene, folder: Folder) -> str:
    names = [
        text(scene.short_name(row).removeprefix(f"{folder.name}/"), 120) for row in folder.left[:_NAMES_SHOWN]
    ]
    more = len(folder.left) - len(names)
    return small(", ".join(names) + (f" and {more:,} more" if more else ""))


if __name__ == "__main__":
    show(routes.current_scene())
