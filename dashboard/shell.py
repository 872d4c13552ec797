"""What surrounds every view: the tracker's name, the age of its data, the refresh button and the links."""

import re
from contextlib import nullcontext
from datetime import datetime

import streamlit as st

from collector.errors import PartofError
from collector.text import shorten
from dashboard import notices, routes
from dashboard.markup import age, link, minute, small, text
from dashboard.scene import Scene
from dashboard.source import Source
from dashboard.views import find, item, overview, trackers, triage

_BUSY_POLL_SECONDS = 1
_LOCAL_POLL_SECONDS = 5
_HOSTED_POLL_SECONDS = 30
_SHOW = {
    routes.OVERVIEW: overview.show,
    routes.FIND: find.show,
    routes.TRIAGE: triage.show,
    routes.ITEM: item.show,
}
_PERCENT = re.compile(r"(\d{1,2})%$")


def main() -> None:
    st.set_page_config(page_title="partof", page_icon="☑️", layout="wide")
    view = routes.open_view()
    try:
        source = Source.configured()
    except PartofError as error:
        st.error(text(str(error)), title="The page is not set up correctly", icon=":material/error:")
        return
    st.html(routes.ASSETS / "page.css")
    with st.spinner("Downloading the published database") if source.published else nullcontext():
        state = source.poll()
    wanted, name, scene, problem = st.query_params.get("tracker", "").strip(), None, None, None
    try:
        name = None if view is routes.HOME else source.find(wanted)
        scene = source.scene(name) if name else None
    except PartofError as error:
        problem = str(error)

    busy = bool(source.refresher and source.refresher.tracker)
    with st.container(horizontal=True, vertical_alignment="center", key="views"):
        if name or (problem and view is not routes.HOME):
            routes.navigation(view, scene)
        routes.follow_links(view, name)
        if name and source.refresher and not problem:
            icon = "spinner" if busy else ":material/refresh:"
            st.button(
                "Refresh", "refresh", icon=icon, on_click=source.refresh, args=(name, scene), disabled=busy
            )
    with st.container(gap=None):
        _title(view, name, scene)
        pause = _HOSTED_POLL_SECONDS if source.published else _LOCAL_POLL_SECONDS
        st.fragment(_watch, run_every=_BUSY_POLL_SECONDS if busy else pause)(source, state, scene)
    # One container, so that a notice that comes or goes does not move the view's widgets and reset them.
    with st.container():
        if problem:
            st.error(text(problem), title="The data cannot be read", icon=":material/error:")
        elif name:
            notices.of_source(source, name, scene)
        if scene:
            notices.of_tracker(scene)
    if scene:
        _SHOW[view](scene)
    elif not name and not problem:
        trackers.show(source, missing="" if view is routes.HOME else wanted)


def _title(view: routes.View, name: str | None, scene: Scene | None) -> None:
    if scene:
        subject = st.query_params.get("item", "").rpartition("/")[2] or routes.title(view, scene)
        st.set_page_config(page_title=f"{shorten(subject, 60)} · {shorten(scene.ref, 80)} · partof")
    st.title(text((scene and scene.tracker.thread.issue.title) or name or "partof", 256), anchor=False)


def _watch(source: Source, drawn: object, scene: Scene | None) -> None:
    """The line under the title. It is redrawn on a timer, and redraws the page when there is news."""
    if source.poll() != drawn:
        st.rerun()
    if scene:
        st.markdown(small(" · ".join(_facts(scene, source.settings.as_of))))
    if (refresher := source.refresher) and (running := refresher.tracker):
        percent = _PERCENT.search(refresher.step)
        st.progress(
            int(percent[1]) if percent else 0, f"**Reading {text(running)}.** {text(refresher.step, 200)}"
        )


def _facts(scene: Scene, as_of: datetime | None) -> list[str]:
    tracker = scene.tracker
    issue = tracker.thread.issue
    exactly = "" if tracker.snapshot else f" ({minute(tracker.refreshed_at)})"
    facts = [link(f"{issue.repo}#{issue.number}", issue.url), age(tracker) + exactly]
    if scene.board.has_check and tracker.code:
        commit = tracker.code.commit
        facts.append(f"Code at {link(commit[:8], f'{tracker.repo_url}/tree/{commit}')}")
    if as_of:
        facts.append(f"Ages and deadlines as of {minute(as_of)}")
    return facts
