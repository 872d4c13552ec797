"""One script: what happened to it, and what exactly is wrong with it?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import streamlit as st

from collector.board import match_lines, story
from collector.board.why import Reason, reasons
from collector.checks import kind_of
from collector.records.board import Row, Status
from collector.records.code import CheckedFile
from collector.text import count, day, plain
from dashboard import choosing, parts, plot, routes, tables
from dashboard.markup import (
    advice,
    badge,
    bullets,
    deadline,
    link,
    small,
    text,
    verdict_badge,
    web_address,
    with_options,
)
from dashboard.scene import Scene

_LINES_SHOWN = 40
_EVENTS_SHOWN = 100
_WITNESSES = {"checklist": "Checklist", "code": "Code", "comment": "Comment", "pull": "Pull request"}
_PROBLEMS = {
    "misspelt": "Its line on the checklist is misspelt.",
    "moved": "It has moved since it was listed.",
    "gone": "Its file is not in the repository.",
}


def show(scene: Scene) -> None:
    with (top := st.container()):
        row = choosing.named_row(routes.ITEM, scene)
    if row is None:
        _choose(scene)
        return
    with top, parts.heading(scene, row, told=row.file.finding.reason if row.file else ""):
        login = st.query_params.get("login")
        if (offered := row.item.key in scene.offers) or (login and row.is_left):
            steps = routes.row_address(routes.FIND, scene, row, login=login)
            st.link_button(
                "How to take it" if offered else "Your steps", steps, icon=":material/arrow_forward:"
            )
    with top:
        parts.hints(scene, row)
    check, file = scene.tracker.definition.check, row.file
    if file:
        plots = check is not None and kind_of(check).plots
        columns = st.columns(2 if plots else 1)
        with columns[0]:
            _finding(row, file)
        if plots:
            with columns[1]:
                plot.show(file)
    parts.reviews(scene, row)
    if file and file.excerpt:
        with st.card("Deciding lines", border=True, height="content"):
            st.code(_numbered(file.excerpt[:_LINES_SHOWN]), language=None)
    if file and (file.patch or parts.why_no_patch(scene, row)):
        with st.card("The patch", border=True, height="content"):
            parts.patch(scene, row)
    left, right = st.columns(2)
    with left, st.card("Why it has this status", border=True, height="content"):
        st.markdown(bullets(list(_present(scene, row))))
        found = reasons(scene.board, row)[-_EVENTS_SHOWN:]
        with st.expander(f"The evidence ({len(found):,})", expanded=file is None):
            st.markdown(bullets([_evidence(one) for one in found]))
    with right:
        _story(scene, row)


def _choose(scene: Scene) -> None:
    st.header(f"Choose {scene.a_noun}", anchor=False)
    if not scene.rows:
        st.markdown("There is no item to look at yet.")
        return
    rows = tables.searched(scene, scene.rows, tables.search_box("name"))
    if not rows:
        st.markdown(f"No {scene.noun} matches.")
    tables.show_rows(scene, rows, lambda row: tables.item_cells(routes.ITEM, scene, row))


def _story(scene: Scene, row: Row) -> None:
    with st.card("Story", border=True, height="content"):
        events = story(scene.board, row)[-_EVENTS_SHOWN:]
        if events:
            st.markdown(bullets([f"{link(day(one.at), one.url)} {text(one.text, 300)}" for one in events]))
        else:
            st.markdown("No claim, pull request or change of verdict is on record.")


def _evidence(reason: Reason) -> str:
    grade = badge("Sure", "gray", "check") if reason.sure else badge("Not sure", "yellow", "help")
    words = f"  \n  “{text(reason.words, 300)}”" if reason.words else ""
    source = [link(_WITNESSES[reason.witness], reason.url), text(reason.login or "")]
    source += [day(reason.at) if reason.at else "", f"rule {text(reason.rule)}"]
    return f"{grade} {with_options(reason.meaning)}{words}  \n  {small(' · '.join(filter(None, source)))}"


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


def _finding(row: Row, file: CheckedFile) -> None:
    finding, page = file.finding, (row.permalink or "").partition("#")[0]
    with st.card("What the code says", border=True, height="content"):
        subject = f"In {text(file.path)}: " if file.path != row.item.path else ""
        st.markdown(f"{verdict_badge(finding.verdict)} {subject}{with_options(finding.reason)}")
        if row.matches:
            st.markdown(f"**How much:** {count(row.matches, 'match', 'matches')} in this item.")
        if finding.severity:
            st.markdown(f"**How bad:** {with_options(finding.severity)}")
        if finding.fix:
            st.markdown(f"**The fix:** {advice(finding.fix)}")
        numbers = match_lines(row) or finding.lines or ((finding.line,) if finding.line else ())
        lines = ", ".join(_line_links(page, numbers[:_LINES_SHOWN]))
        more = f" and {len(numbers) - _LINES_SHOWN:,} more" * (len(numbers) > _LINES_SHOWN)
        st.markdown(link("Permalink", row.permalink) + (f" · Lines {lines}{more}" if lines else ""))
        notes = [
            advice(note.text) + (f" {link(f'Line {note.line}', f'{page}#L{note.line}')}" if note.line else "")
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
