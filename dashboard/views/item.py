"""One script: what happened to it, and what exactly is wrong with it?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import streamlit as st

from collector.board import story
from collector.records.board import Row, Status
from collector.records.code import CheckedFile, Run
from collector.text import count, day, plain
from dashboard import charts, routes
from dashboard.markup import (
    bullets,
    deadline,
    link,
    sourced,
    status_badge,
    text,
    verdict_badge,
    web_address,
    with_options,
)
from dashboard.scene import Scene

_LINES_SHOWN = 40
_EVENTS_SHOWN = 100
_PROBLEMS = {
    "misspelt": "Its line on the checklist is misspelt.",
    "moved": "It has moved since it was listed.",
    "gone": "Its file is not in the repository.",
}


def show(scene: Scene) -> None:
    row = routes.wanted_row(scene) or scene.first_of_interest()
    if row is None:
        st.markdown("There is no item to look at yet.")
        return
    routes.pick_row(scene.noun.capitalize(), scene, scene.rows, row, scene.full_name)
    _standing(scene, row)
    check = scene.tracker.definition.check
    left, right = st.columns(2)
    with left:
        if row.file:
            _finding(row, row.file)
        _story(scene, row)
    with right:
        if row.file and check and check.kind == "scheduler":
            _plot(row.file)
        with st.card("Now", border=True, height="content"):
            st.markdown(bullets(list(_present(scene, row))))
    if row.file and row.file.excerpt:
        with st.card("Deciding lines", border=True, height="content"):
            language = "python" if row.file.path.endswith(".py") else None
            st.code(_numbered(row.file.excerpt[:_LINES_SHOWN]), language=language)


def _standing(scene: Scene, row: Row) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{status_badge(row.status)} {sourced(row.reason, row.url)}", width="stretch")
        if any(offer.row is row for offer in scene.offers):
            routes.link_to(routes.FIND, "How to take it", scene, row)


def _story(scene: Scene, row: Row) -> None:
    with st.card("Story", border=True, height="content"):
        events = story(scene.board, row)[-_EVENTS_SHOWN:]
        if events:
            st.markdown(bullets([f"{link(day(one.at), one.url)} {text(one.text, 300)}" for one in events]))
        else:
            st.caption("No claim, pull request or change of verdict is on record.")


def _present(scene: Scene, row: Row) -> Iterator[str]:
    item, now = row.item, scene.board.as_of
    if item.listed:
        box = "struck out" if item.struck else "ticked" if item.checked else "not ticked"
        group = f" under {text(item.group, 200)}" if item.group else ""
        yield f"{link('On the checklist', item.url)}{group}, {box}. {_PROBLEMS.get(item.problem or '', '')}"
    else:
        yield "Not on the checklist."
    if row.file is None and web_address(row.permalink):
        yield f"Its code is at {link(item.path or '', row.permalink)}."
    for held in row.claims if row.status in (Status.CLAIMED, Status.STALE) else ():
        state = "waits for a maintainer's answer"
        if held.expires:
            state = (
                f"went stale on {day(held.expires)}"
                if held.stale
                else f"holds until {deadline(held.expires, now)}"
            )
        yield f"The {link('claim', held.claim.url)} of {text(held.claim.login)} {state}."
    for pull in (one for one in row.pulls if one.state == "open"):
        title = f" “{text(pull.record.title, 200)}”" if pull.record else ""
        line = f"{link(pull.name, pull.url)}{title} is open."
        if pull.finding:
            line += f" The check says: **{pull.outcome}**. {text(pull.finding.reason)}"
        if pull.closes_tracker:
            line += " Merging it would close the whole tracker."
        if pull.auto_close_due:
            line += f" The bot may close it from **{deadline(pull.auto_close_due, now)}**."
        yield line
    for caution in row.cautions[-3:]:
        yield f"{text(caution.login)} {link('may have taken it', caution.url)}: “{text(caution.text, 300)}”"


def _finding(row: Row, file: CheckedFile) -> None:
    finding, page = file.finding, (row.permalink or "").partition("#")[0]
    with st.card("What the code says", border=True, height="content"):
        subject = f"In {text(file.path)}: " if file.path != row.item.path else ""
        st.markdown(f"{verdict_badge(finding.verdict)} {subject}{with_options(finding.reason)}")
        if finding.severity:
            st.markdown(f"**How bad:** {with_options(finding.severity)}")
        if finding.fix:
            st.markdown(f"**The fix:** {with_options(finding.fix)}")
        numbers = (finding.lines or ((finding.line,) if finding.line else ()))[:_LINES_SHOWN]
        lines = ", ".join(_line_links(page, numbers))
        st.markdown(link("Permalink", row.permalink) + (f" · Deciding lines: {lines}" if lines else ""))
        notes = [
            sourced(note.text, f"{page}#L{note.line}" if note.line else None, f"Line {note.line}")
            for note in finding.notes
        ]
        if notes:
            st.markdown(f"**Also worth knowing**\n{bullets(notes)}")


def _line_links(page: str, numbers: Sequence[int]) -> Iterator[str]:
    """One link for each stretch of consecutive lines."""
    for _, stretch in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in stretch)
        if rest:
            yield link(f"{first}–{rest[-1]}", f"{page}#L{first}-L{rest[-1]}")
        else:
            yield link(str(first), f"{page}#L{first}")


def _numbered(excerpt: Sequence[tuple[int, str]]) -> str:
    """Lines far apart in the file, each with its own number, and without the indentation that all share."""
    lines = [(number, plain(line.expandtabs(4))[:300].rstrip()) for number, line in excerpt]
    indent = min((len(line) - len(line.lstrip()) for _, line in lines if line), default=0)
    width = len(str(lines[-1][0]))
    return "\n".join(f"{number:>{width}}  {line[indent:]}" for number, line in lines)


def _plot(file: CheckedFile) -> None:
    with st.card("Learning rate", border=True, height="content"):
        if file.runs:
            _curves(file.runs)
        else:
            st.caption("There is no run to plot: the script has no schedule, crashes, or cannot be followed.")


@st.fragment
def _curves(runs: Sequence[Run]) -> None:
    from collector.checks.scheduler.schedules import SCHEDULES, curves

    with st.container(horizontal=True):
        processes = _setting("Processes", {run.processes for run in runs})
        accumulation = _setting("Accumulation", {run.accumulation for run in runs})
        # Most scripts default to a constant rate, which would hide the fault.
        schedule = st.selectbox(
            "Schedule",
            SCHEDULES,
            index=SCHEDULES.index("linear"),
            key="schedule",
            bind="query-params",
            width=170,
        )
    run = next((one for one in runs if (one.processes, one.accumulation) == (processes, accumulation)), None)
    if run is None or not run.positions:
        st.warning("With these settings the script crashes, so there is nothing to plot.")
        return
    actual, intended = curves(run, schedule)
    sentence = (
        f"With {count(processes, 'process', 'processes')} and accumulation {accumulation}, the scheduler is "
        f"planned for {count(run.scheduler_total, 'step')} and takes {run.positions[-1]:,}. "
    )
    if all(abs(one - other) < 1e-9 for one, other in zip(actual, intended, strict=True)):
        sentence += "The two curves are the same."
    elif round(actual[-1], 2) == round(intended[-1], 2):
        sentence += f"The curves differ, though both end at {actual[-1]:.0%} of the peak."
    else:
        sentence += f"The rate ends at {actual[-1]:.0%} of its peak, where {intended[-1]:.0%} is intended."
    st.markdown(sentence)
    st.altair_chart(charts.learning_rate(actual, intended), alt=sentence)


def _setting(label: str, values: set[int]) -> int:
    """Two by default: many old scripts look right with one process, or without accumulation."""
    options = sorted(values | {1, 2})
    return st.segmented_control(
        label, options, default=2, required=True, key=label.lower(), size="large", bind="query-params"
    )


if __name__ == "__main__":
    show(routes.current_scene())
