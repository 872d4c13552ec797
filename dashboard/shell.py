"""What surrounds every view: the tracker's name, the age of its data, the refresh button and the notices."""

from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import streamlit as st

from collector.errors import PartofError
from collector.records.board import Tracker
from collector.text import ago, count, day, shorten
from dashboard import routes
from dashboard.markup import link, small, text
from dashboard.refresher import refresh_arguments
from dashboard.scene import Scene
from dashboard.source import Source

_LOCAL_POLL_SECONDS = 2
_HOSTED_POLL_SECONDS = 30


def main() -> None:
    st.set_page_config(page_title="partof", page_icon="☑️", layout="wide")
    try:
        source = Source.configured()
    except PartofError as error:
        routes.run_without_view()
        st.error(text(str(error)), title="The page is not set up correctly", icon=":material/error:")
        return
    with st.spinner("Downloading the published database") if source.published else nullcontext():
        state = source.poll()
    header = st.container(horizontal=True, vertical_alignment="bottom")
    heading = header.container(gap=None, width="stretch")
    controls = header.container(horizontal=True, width="content", vertical_alignment="center")
    # One container, so that a notice that comes or goes does not move the view's widgets and reset them.
    notices = st.container()
    name, scene, problem = "partof", None, None
    try:
        with controls:
            name = _choose_tracker(source.trackers())
        scene = source.scene(name)
    except PartofError as error:
        problem = str(error)
    with heading:
        _title(name, scene)
        pause = _HOSTED_POLL_SECONDS if source.published else _LOCAL_POLL_SECONDS
        st.fragment(_watch, run_every=pause)(source, state, scene)
    if problem is None:
        with controls:
            _refresh_button(source, name, scene)
    with notices:
        if problem:
            st.error(text(problem), title="The data cannot be read", icon=":material/error:")
        else:
            _source_notices(source, name, scene)
        if scene:
            _tracker_notices(scene)
    if scene:
        routes.run_view(scene)
    else:
        routes.run_without_view()


def _choose_tracker(names: list[str]) -> str:
    wanted = st.query_params.get("tracker")
    if wanted and wanted not in names and st.session_state.get("missing") != wanted:
        st.session_state["missing"] = wanted
        st.toast("The tracker in this link is not in the database.", icon=":material/link_off:")
    if len(names) == 1:
        return names[0]
    # Streamlit leaves a default out of the URL, and a link without its tracker may later open another.
    if st.session_state.get("tracker") is None and wanted not in names:
        if "tracker" not in st.session_state:  # Later the parameter is bound, and follows the box.
            st.query_params["tracker"] = names[0]
        st.session_state["tracker"] = names[0]
    chosen = st.selectbox(
        "Tracker",
        names,
        index=None,
        key="tracker",
        bind="query-params",
        on_change=_forget_item,
        label_visibility="collapsed",
        width=250,
    )
    return chosen or names[0]


def _forget_item() -> None:
    st.query_params.pop("item", None)


def _title(name: str, scene: Scene | None) -> None:
    if scene:
        issue = scene.tracker.thread.issue
        st.set_page_config(page_title=f"{shorten(issue.repo, 80)}#{issue.number} · partof")
    st.title(text(scene.tracker.thread.issue.title or name if scene else name, 256), anchor=False)


def _watch(source: Source, drawn: object, scene: Scene | None) -> None:
    """The line under the title. It is redrawn on a timer, and redraws the page when there is news."""
    routes.redraw_after_late_tick()
    if source.poll() != drawn:
        st.rerun()
    facts = _facts(scene.tracker, scene.board.has_check, source.settings.as_of) if scene else []
    if source.refresher and (step := source.refresher.step):
        facts.append(f"**Refreshing:** {text(step, 200)}")
    st.markdown(small(" · ".join(facts)))


def _facts(tracker: Tracker, has_check: bool, as_of: datetime | None) -> list[str]:
    issue, read_at = tracker.thread.issue, tracker.refreshed_at
    facts = [
        link(f"{issue.repo}#{issue.number}", issue.url) + (" (closed)" if issue.state == "closed" else "")
    ]
    if tracker.snapshot:
        facts.append(f"Snapshot of {day(read_at)}")
    elif as_of:
        facts.append(f"Refreshed {_minute(read_at)}")
    else:
        facts.append(f"Refreshed {ago(read_at, datetime.now(UTC))} ({_minute(read_at)})")
    if has_check and tracker.code:
        commit = tracker.code.commit
        facts.append(f"Code at {link(commit[:8], f'{tracker.repo_url}/tree/{commit}')}")
    if as_of:
        facts.append(f"Ages and deadlines as of {_minute(as_of)}")
    return facts


def _minute(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")


def _stored_at(scene: Scene | None) -> datetime | None:
    return scene.tracker.refreshed_at if scene and not scene.tracker.snapshot else None


def _refresh_button(source: Source, name: str, scene: Scene | None) -> None:
    refresher, call = source.refresher, source.settings.refresh
    if refresher is None or call is None:
        return
    busy = refresher.step is not None
    if st.button("Refresh", icon="spinner" if busy else ":material/refresh:", disabled=busy, key="refresh"):
        arguments = refresh_arguments(source.settings, call, name)
        refresher.start(arguments, folder=call.folder, tracker=name, refreshed_at=_stored_at(scene))
        st.rerun()


def _source_notices(source: Source, name: str, scene: Scene | None) -> None:
    if source.published:
        _hosted_notices(source, source.published.problem, scene)
        return
    failure = source.refresher.failure if source.refresher else None
    if failure and (failure.tracker, failure.refreshed_at) != (name, _stored_at(scene)):
        failure = None
    how = "Press **Refresh**" if source.refresher else "Run `partof refresh`"
    if scene and scene.tracker.snapshot:
        st.info(
            f"**This is the bundled snapshot of {day(scene.tracker.refreshed_at)}, not live data.** "
            "Its thread is reconstructed and its checklist is partial. "
            + (f"The refresh failed: {text(failure.message)}" if failure else f"{how} to read GitHub."),
            icon=":material/photo_camera:",
        )
    elif failure:
        kept = f", so this is the data stored on {_minute(scene.tracker.refreshed_at)}" if scene else ""
        st.warning(f"**The refresh failed{kept}.** {text(failure.message)}", icon=":material/cloud_off:")
    if scene is None:
        st.info(f"Nothing is stored for this tracker yet. {how} to read it.", icon=":material/inbox:")


def _hosted_notices(source: Source, problem: str | None, scene: Scene | None) -> None:
    if scene is None:
        reason = problem or ("it lacks this tracker" if source.db else "it is still being downloaded")
        st.error(
            f"**The published database cannot be shown:** {text(reason)}. The page keeps trying. "
            "If it is yours, check `PARTOF_DB_URL`, and that the refresh workflow has run.",
            icon=":material/cloud_off:",
        )
        return
    if problem:
        st.warning(
            f"**This is the last good copy.** The latest download of the database failed: {text(problem)}.",
            icon=":material/cloud_off:",
        )
    hours, now, read_at = source.settings.refresh_hours, scene.board.as_of, scene.tracker.refreshed_at
    if (now - read_at) / timedelta(hours=1) > 2 * hours:
        st.warning(
            f"**At least two scheduled refreshes have been missed.** The last was {ago(read_at, now)}, and "
            f"one is due every {hours:g} h. See the workflow's runs: GitHub turns schedules off in a new "
            "fork, and after 60 days without activity.",
            icon=":material/schedule:",
        )


def _tracker_notices(scene: Scene) -> None:
    tracker = scene.tracker
    if not tracker.thread.complete:
        waiting = sum(not pull.complete for pull in tracker.thread.pulls)
        detail = f", with {count(waiting, 'pull request')} still to read" if waiting else ""
        st.warning(
            f"**This tracker is incomplete:** the hour's requests ran out{detail}. What looks free may be "
            "taken. A later refresh carries on; with `GITHUB_TOKEN` set, one is enough.",
            icon=":material/hourglass_top:",
        )
    if tracker.definition.check and not scene.board.has_check:
        st.info(
            "The code has not been checked yet, so there are no verdicts. Refresh without `--no-code`.",
            icon=":material/code_off:",
        )
    if not scene.summary.listed:
        st.info(
            "This issue has no checklist: no task list, table of items or sub-issues was found.",
            icon=":material/playlist_remove:",
        )
