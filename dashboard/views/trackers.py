"""All trackers: which of them needs me, and how do I follow another?"""

import streamlit as st

from collector.definition.addresses import parse_address
from collector.errors import InputError, PartofError
from collector.text import count
from dashboard import routes, tables
from dashboard.markup import age, badge, small, text
from dashboard.source import Source

_COLUMNS = ("Tracker", "Progress", "Urgent", "Data")


def show(source: Source, missing: str) -> None:
    """`missing` is a tracker that the address names and the database lacks."""
    if missing:
        st.warning(
            f"“{text(missing, 200)}” is not among the trackers on this page.", icon=":material/link_off:"
        )
    st.header("All trackers", anchor=False)
    if source.refresher:
        with st.container():
            _follow(source, missing, busy=source.refresher.tracker is not None)
    tables.table([_cells(source, name) for name in source.trackers()], "trackers")
    if source.refresher:
        st.markdown(
            small(
                "In a terminal, `partof refresh --all` refreshes them all, and `partof forget` removes one."
            )
        )


def _cells(source: Source, name: str) -> tables.Cells:
    home = routes.address(routes.OVERVIEW, name)
    try:
        scene, absence = source.scene(name), "Not read yet"
    except PartofError:
        scene, absence = None, "Cannot be read"
    if scene is None:
        return dict(zip(_COLUMNS, (f"**[{text(name)}]({home})**", "", "", absence), strict=True))
    tracker, totals = scene.tracker, scene.summary
    issue = tracker.thread.issue
    title = f"**[{text(issue.title or name, 120)}]({home})** {small(text(name))}"
    if not tracker.takes_claims:
        title += " " + badge("Closed" if issue.state == "closed" else "Locked", "red", "lock")
    done = totals.total - totals.left
    progress = f"**{done:,}** of {count(totals.total, scene.noun)} done" if totals.total else "No checklist"
    urgent = f"**[{count(totals.urgent, 'urgent action')}]({routes.address(routes.TRIAGE, name)})**"
    failed = f" {badge('Refresh failed', 'orange', 'cloud_off')}" * bool(source.failure(name, scene))
    cells = (title, progress, urgent if totals.urgent else "Nothing urgent", small(age(tracker)) + failed)
    return dict(zip(_COLUMNS, cells, strict=True))


def _follow(source: Source, suggested: str, *, busy: bool) -> None:
    with st.form("follow", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(
            "Follow another tracker", suggested, placeholder="https://github.com/owner/repo/issues/123"
        ).strip()
        if st.form_submit_button("Follow", disabled=busy):
            st.session_state["following"] = typed, True
    typed, new = st.session_state.get("following", (None, False))
    if typed is None:
        return
    try:
        address = parse_address(typed)
        if address is None:
            raise InputError("That is not an issue. Give its address, or owner/repo#123.")
    except InputError as error:
        st.error(text(str(error)), icon=":material/error:")
        return
    name, entry = str(address[0]), source.entry(address[0])
    st.session_state["following"] = typed, False
    if entry:
        opened = f"[{text(entry.title or name, 120)}]({routes.address(routes.OVERVIEW, str(entry.ref))})"
        st.success(f"You follow {opened}.", icon=":material/task_alt:")
    elif new:
        source.refresh(name, None, typed)
        st.rerun()
    elif failure := source.failure(name, None):
        st.error(f"**{text(name)} could not be read.** {text(failure.message)}", icon=":material/cloud_off:")
