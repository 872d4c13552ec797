"""What a visitor must know before trusting a view: where the data is from, and what it lacks."""

from datetime import timedelta

import streamlit as st

from collector.board import tracker_notice
from collector.text import ago, count, day
from dashboard.markup import minute, text
from dashboard.scene import Scene
from dashboard.source import Source


def of_source(source: Source, name: str, scene: Scene | None) -> None:
    if source.published:
        _of_host(source, source.published.problem, scene)
        return
    failure = source.failure(name, scene)
    how = "Press **Refresh**" if source.refresher else "Run `partof refresh`"
    if scene and scene.tracker.snapshot:
        st.info(
            f"**This is the bundled snapshot of {day(scene.tracker.refreshed_at)}, not live data.** "
            "Its thread is reconstructed and its checklist is partial. "
            + (f"The refresh failed: {text(failure.message)}" if failure else f"{how} to read GitHub."),
            icon=":material/photo_camera:",
        )
    elif failure:
        kept = f", so this is the data stored on {minute(scene.tracker.refreshed_at)}" if scene else ""
        st.warning(f"**The refresh failed{kept}.** {text(failure.message)}", icon=":material/cloud_off:")
    if scene is None:
        st.info(f"Nothing is stored for this tracker yet. {how} to read it.", icon=":material/inbox:")


def _of_host(source: Source, problem: str | None, scene: Scene | None) -> None:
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


def of_tracker(scene: Scene) -> None:
    tracker = scene.tracker
    if notice := tracker_notice(tracker):
        left = scene.summary.left
        work = (
            f" {count(left, f'{scene.noun} is', f'{scene.noun}s are')} left, and none can be claimed."
            * bool(left)
        )
        (st.error if left else st.info)(f"**{text(notice)}**{work}", icon=":material/lock:")
    if not tracker.thread.complete or tracker.thread.gaps:
        st.warning(
            "**The data is incomplete,** so what looks free may be taken. "
            + text(" ".join(tracker.thread.gaps)),
            icon=":material/hourglass_top:",
        )
    if scene.board.has_check and tracker.code and not tracker.code.has_matched:
        st.warning(
            "**The check has never matched anything,** so its verdicts prove nothing. "
            "Look for a mistake in the definition's pattern or files.",
            icon=":material/code_off:",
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
