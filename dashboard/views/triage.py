"""Triage: what should a maintainer do next?"""

from collections.abc import Sequence

import streamlit as st

from collector.board import grouped_actions
from collector.chores import body_diff, text_name
from collector.records.board import Action, ActionKind
from collector.text import count, day, timestamp
from dashboard import routes, tables
from dashboard.markup import badge, bullets, dated, deadline, link, sourced, text
from dashboard.scene import Scene

_IN_VIEW = 6
_AT_MOST = 300
_URGENT = (ActionKind.CLOSES_TRACKER, ActionKind.AUTO_CLOSE, ActionKind.BOT_CLOSED)


def show(scene: Scene) -> None:
    actions = scene.board.actions
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("What needs a maintainer", anchor=False)
        if actions:
            tables.download_button("triage", lambda: _csv(actions))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if not actions:
            st.success(
                "No pull request, claim or checklist line needs attention.", icon=":material/task_alt:"
            )
        for kind, title, group in grouped_actions(scene.board):
            with st.container(border=True, key=f"group-{kind}"):
                _group(scene, kind, title, group)
    with right:
        with st.container(border=True, key="unplaced"):
            _unplaced(scene)
        with st.container(border=True, key="corrected"):
            _corrected(scene)


def _csv(actions: Sequence[Action]) -> str:
    return tables.csv_of(
        ("kind", "evidence", "advice", "url", "path", "pull", "due"),
        (
            (
                one.kind,
                one.evidence,
                one.advice,
                one.url,
                one.item and one.item.path,
                one.pull,
                one.due and timestamp(one.due),
            )
            for one in actions
        ),
    )


def _group(scene: Scene, kind: ActionKind, title: str, actions: Sequence[Action]) -> None:
    urgent = f" {badge('Urgent', 'red', 'priority_high')}" if kind in _URGENT else ""
    st.subheader(f"{title} ({len(actions):,}){urgent}", anchor=False)
    if kind is ActionKind.ADD_ITEM:
        _unlisted(scene, actions)
        return
    # Advice that is the same for all is given once.
    shared = len({action.advice for action in actions}) == 1
    lines = [_line(scene, action, advice=not shared) for action in actions[:_AT_MOST]]
    st.markdown(bullets(lines[:_IN_VIEW]))
    if len(actions) > _IN_VIEW:
        _folded(f"{len(actions) - _IN_VIEW:,} more", lines[_IN_VIEW:], len(actions))
    if shared:
        st.markdown(f"**To do:** {text(actions[0].advice)}")


def _line(scene: Scene, action: Action, *, advice: bool) -> str:
    due = f"**Due {deadline(action.due, scene.board.as_of)}.** " if action.due else ""
    source = f"Open #{action.pull}" if action.pull else "Source"
    return (
        due
        + sourced(action.evidence, action.url, source)
        + (f"  \n  **To do:** {text(action.advice)}" * advice)
    )


def _unlisted(scene: Scene, actions: Sequence[Action]) -> None:
    have = "has" if len(actions) == 1 else "have"
    st.markdown(f"{count(len(actions), scene.noun)} {have} the old pattern and no line on the checklist.")
    names = [link(one.item.path or one.item.label, one.url, 300) for one in actions[:_AT_MOST] if one.item]
    _folded("Which ones", names, len(actions))
    if scene.tracker.snapshot:
        st.markdown(
            "**To do:** Check the live checklist first. The snapshot's is partial, so some are on it."
        )
    else:
        st.markdown("**To do:** Add a line for each, as the corrected checklist does.")


def _folded(label: str, lines: list[str], total: int) -> None:
    with st.expander(label, type="compact"):
        st.markdown(bullets(lines))
        if total > _AT_MOST:
            st.caption(f"The CSV has all {total:,}.")


def _unplaced(scene: Scene) -> None:
    claims = scene.tracker.reading.unplaced
    st.subheader(f"Claims that could not be placed ({len(claims):,})", anchor=False)
    if not claims:
        st.caption(f"Every claim names its {scene.noun}.")
        return
    lines = []
    for claim in sorted(claims, key=lambda one: one.at, reverse=True)[:_AT_MOST]:
        names = ", ".join(scene.names.get(key, key) for key in claim.candidates)
        lines.append(
            f"**{text(claim.login)}**, {link(dated(claim.at, scene.board.as_of), claim.url)}: "
            f"“{text(claim.text, 200)}”  \n  {text(claim.reason)}"
            + (f" It could mean: {text(names, 400)}" if names else "")
        )
    st.markdown(bullets(lines[:_IN_VIEW]))
    if len(claims) > _IN_VIEW:
        _folded(f"{len(claims) - _IN_VIEW:,} more", lines[_IN_VIEW:], len(claims))
    st.markdown("**To do:** Ask which one they mean, or say so with `[[place]]` in the tracker's definition.")
    tables.download_button(
        "unplaced",
        lambda: tables.csv_of(
            ("login", "at", "text", "reason", "url"),
            ((one.login, timestamp(one.at), one.text, one.reason, one.url) for one in claims),
        ),
    )


def _corrected(scene: Scene) -> None:
    tracker = scene.tracker
    st.subheader("Corrected checklist", anchor=False)
    if tracker.snapshot:
        st.caption("The snapshot offers no issue body to copy: its checklist is partial. Refresh to get one.")
        return
    result = scene.corrected
    changed = [key for key, before in result.before.items() if result.after[key] != before]
    if not changed and not result.left:
        st.caption("The checklist needs no correction." if scene.summary.listed else "There is no checklist.")
    if changed:
        st.caption(
            f"{count(len(result.made), 'correction')} to the text as it was on {day(tracker.refreshed_at)}. "
            "Pasting it undoes any later edit; `partof apply` does not."
        )
    urls = {comment.id: comment.url for comment in tracker.thread.comments}
    for key in changed:
        before, after = result.before[key], result.after[key]
        if key is not None:
            st.markdown(f"The list continues in {link('this comment', urls.get(key))}:")
        diff, whole = st.tabs(["Changes", "Whole text, to copy"])
        _code(diff, body_diff(before, after, name=text_name(key)), "diff")
        _code(whole, after, None)
    if result.left:
        names = ", ".join(one.item.label for one in result.left)
        st.warning(f"These lines need correcting by hand: {text(names)}", icon=":material/edit:")


def _code(tab: st.delta_generator.DeltaGenerator, content: str, language: str | None) -> None:
    tab.code(content, language=language, height=560 if content.count("\n") > 26 else "content")


if __name__ == "__main__":
    show(routes.current_scene())
