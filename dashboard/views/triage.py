"""Triage: what should a maintainer do next?"""

from collections.abc import Sequence

import streamlit as st

from collector.board import HOW_TO_PLACE, Group, action_groups, pace, placing
from collector.chores import body_diff, text_name
from collector.records.board import Action, ActionKind
from collector.text import code_span, count, day, timestamp
from dashboard import downloads, parts, routes
from dashboard.markup import badge, bullets, dated, deadline, link, sourced, text
from dashboard.scene import Scene

_IN_VIEW = 6
_MORE_HINTS = 30
_AT_MOST = 300


def show(scene: Scene) -> None:
    actions, groups = scene.board.actions, action_groups(scene.board)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("What needs a maintainer", anchor=False)
        if actions:
            downloads.csv_button("triage", lambda: _csv(actions))
    if speed := pace(scene.board):
        st.markdown(f"**Pace.** {text(speed.text)}")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if not groups:
            st.success(
                "No pull request, claim or checklist line needs attention.", icon=":material/task_alt:"
            )
        for group in groups:
            with st.container(border=True, key=f"group-{group.key}"):
                _group(scene, group)
    with right:
        if scene.board.unplaced:
            with st.container(border=True, key="unplaced"):
                _unplaced(scene)
        with st.container(border=True, key="corrected"):
            _corrected(scene)


def _csv(actions: Sequence[Action]) -> str:
    return downloads.csv_of(
        ("kind", "evidence", "advice", "url", "path", "pull", "due", "lines"),
        (
            (
                one.kind,
                one.evidence,
                one.advice,
                one.url,
                one.item and one.item.path,
                one.pull,
                one.due and timestamp(one.due),
                one.lines,
            )
            for one in actions
        ),
    )


def _group(scene: Scene, group: Group) -> None:
    actions = group.actions
    urgent = f" {badge('Urgent', 'red', 'priority_high')}" * group.urgent
    st.subheader(f"{group.title} ({len(actions):,}){urgent}", anchor=False)
    if group.summary:
        st.markdown(text(group.summary))
        names = [_name(scene, action) for action in actions[:_AT_MOST]]
        _folded("Which ones", names, len(actions))
    elif group.kind is ActionKind.CONFIRM:
        _hints(scene, actions)
        return
    else:
        lines = [_line(scene, action, advice=not group.advice) for action in actions[:_AT_MOST]]
        st.markdown(bullets(lines[:_IN_VIEW]))
        if len(actions) > _IN_VIEW:
            _folded(f"{len(actions) - _IN_VIEW:,} more", lines[_IN_VIEW:], len(actions))
    if group.command and scene.tracker.snapshot:
        st.markdown("**To do:** Check the live checklist first. The snapshot's is partial.")
    elif group.summary:
        st.markdown(f"**To do:** Copy the corrected checklist, or run {code_span(group.command or '')}.")
    elif group.advice:
        st.markdown(f"**To do:** {text(group.advice)}")


def _line(scene: Scene, action: Action, *, advice: bool) -> str:
    due = f"**Due {deadline(action.due, scene.board.as_of)}.** " if action.due else ""
    source = f"Open #{action.pull}" if action.pull else "Source"
    line = due + sourced(scene.abridged(action.evidence), action.url, source)
    if action.item and action.item.key in scene.names:
        line += f" · [Details]({routes.address(routes.ITEM, scene.ref, item=scene.names[action.item.key])})"
    if action.stage and (
        review := next((one for one in scene.board.reviews if one.pull.url == action.url), None)
    ):
        line += f"  \n  {parts.answer(review)}"
    return line + f"  \n  **To do:** {text(action.advice)}" * advice


def _name(scene: Scene, action: Action) -> str:
    name = scene.names.get(action.item.key) if action.item else None
    return routes.row_link(routes.ITEM, scene, scene.by_name[name]) if name else text(action.evidence)


def _hints(scene: Scene, actions: Sequence[Action]) -> None:
    """Each with the lines of the definition that settle it."""
    places = [st.container()] * _IN_VIEW
    if len(actions) > _IN_VIEW:
        places += [st.expander(f"{len(actions) - _IN_VIEW:,} more")] * _MORE_HINTS
    for number, (place, action) in enumerate(zip(places, actions, strict=False)):
        with place:
            st.markdown(bullets([_line(scene, action, advice=True)]))
            if action.lines:
                _settling(action.lines, str(number))
    if len(actions) > len(places):
        st.markdown(f"The CSV has all {len(actions):,}.")


def _settling(lines: str, key: str) -> None:
    """A yes and a no contradict each other, so each has its own button."""
    with st.container(gap="xsmall"):
        downloads.long_block(lines, None)
        with st.container(horizontal=True):
            for choice in lines.split("\n\n"):
                table = next(line for line in choice.splitlines() if line.startswith("[["))
                downloads.copy_button(f"{table} lines", f"{choice}\n", key)


def _folded(label: str, lines: list[str], total: int) -> None:
    with st.expander(label):
        st.markdown(bullets(lines))
        if total > _AT_MOST:
            st.markdown(f"The CSV has all {total:,}.")


def _unplaced(scene: Scene) -> None:
    claims = sorted(scene.board.unplaced, key=lambda one: one.at, reverse=True)
    st.subheader(f"Claims that could not be placed ({len(claims):,})", anchor=False)
    lines = []
    for claim in claims[:_AT_MOST]:
        names = ", ".join(scene.names.get(key, key) for key in claim.candidates)
        lines.append(
            f"**{text(claim.login)}**, {link(dated(claim.at, scene.board.as_of), claim.url)}: "
            f"“{text(claim.text, 200)}”  \n  {text(claim.reason)}"
            + (f" It could mean: {text(names, 400)}" if names else "")
        )
    st.markdown(bullets(lines[:_IN_VIEW]))
    if len(claims) > _IN_VIEW:
        _folded(f"{len(claims) - _IN_VIEW:,} more", lines[_IN_VIEW:], len(claims))
    st.markdown(f"**To do:** {HOW_TO_PLACE}")
    _settling(placing(claims[0]), "unplaced")
    downloads.csv_button(
        "unplaced",
        lambda: downloads.csv_of(
            ("login", "at", "text", "reason", "url"),
            ((one.login, timestamp(one.at), one.text, one.reason, one.url) for one in claims),
        ),
    )


def _corrected(scene: Scene) -> None:
    tracker = scene.tracker
    st.subheader("Corrected checklist", anchor=False)
    if tracker.snapshot:
        st.markdown(
            "The snapshot offers no issue body to copy: its checklist is partial. Refresh to get one."
        )
        return
    result = scene.corrected
    changed = [key for key, before in result.before.items() if result.after[key] != before]
    if not changed and not result.left:
        st.markdown(
            "The checklist needs no correction." if scene.summary.listed else "There is no checklist."
        )
    if changed:
        st.markdown(
            f"{count(len(result.made), 'correction')} to the text as it was on {day(tracker.refreshed_at)}. "
            "Pasting it undoes any later edit; `partof apply` does not."
        )
    urls = {comment.id: comment.url for comment in tracker.thread.comments}
    for key in changed:
        before, after = result.before[key], result.after[key]
        if key is not None:
            st.markdown(f"The list continues in {link('this comment', urls.get(key))}:")
        downloads.diff_block(body_diff(before, after, name=text_name(key)), str(key))
        downloads.copy_button(f"corrected {text_name(key)}", after, str(key))
        with st.expander("The whole text"):
            downloads.long_block(after, None)
    if result.left:
        names = ", ".join(one.item.label for one in result.left)
        st.warning(f"These lines need correcting by hand: {text(names)}", icon=":material/edit:")
