"""The overview's two cards about time: the burn-down with what moved it, and the changes since a day."""

from datetime import UTC, date, datetime, time

import streamlit as st

from collector.board import Event, Move, changes_since, match_changes, moves, pace
from collector.board.events import WEEK
from collector.records.code import Code
from collector.text import count, day
from dashboard import charts, choosing, routes, tables
from dashboard.markup import bullets, link, small, text
from dashboard.scene import Scene

_IN_VIEW = 6
_SHOWN = 200
_FIRST_DAY = date(2008, 1, 1)


def burn_down(scene: Scene, code: Code) -> None:
    with st.card("Burn-down", border=True, height="content", key="burn-down"):
        if code.history_pending:
            st.info(
                "The history is still being checked, and appears here when that ends. "
                "If the refresh was stopped, start it again.",
                icon=":material/hourglass_top:",
            )
            return
        if not code.history:
            st.markdown("There is no history yet. A refresh without `--no-history` reads it from git.")
            return
        found, speed = moves(scene.board), pace(scene.board)
        first, last = code.history[0], code.history[-1]
        sentence = f"From {count(first.old, 'old file')} on {day(first.date)} to {last.old:,}."
        if first.match_count is not None and last.match_count is not None:
            sentence += f" From {count(first.match_count, 'match', 'matches')} to {last.match_count:,}."
        st.markdown(sentence + (f"  \n**Pace.** {text(speed.text)}" if speed else ""))
        st.altair_chart(charts.burn_down(code, found, scene.board.as_of), alt=sentence)
        if code.counts_matches:
            st.altair_chart(charts.matches(code, scene.board.as_of), alt=sentence)
        moved = [(move.change.date, _move(scene, move)) for move in found]
        told = {at for at, _ in moved}
        moved += [(one.at, _event(scene, one)) for one in match_changes(scene.board) if one.at not in told]
        if moved:
            with st.expander(f"What moved it ({len(moved):,})"):
                _listed([line for _, line in sorted(moved, reverse=True)[:_SHOWN]], len(moved))
        if speed and speed.months:
            with st.expander("Month by month"):
                months = reversed(speed.months)
                tables.table(
                    [
                        {
                            "Month": one.name,
                            "Fixed": f"{one.fixed:,} fixed",
                            "Newly old": f"{one.newly_old:,} newly old",
                        }
                        for one in months
                    ],
                    "months",
                )


def _move(scene: Scene, move: Move) -> str:
    path = move.change.path
    name = (
        routes.row_link(routes.ITEM, scene, scene.by_name[path]) if path in scene.by_name else text(path, 200)
    )
    return f"{day(move.change.date)} {name}: {move.way}, in {link(move.source, move.url)}"


def _event(scene: Scene, event: Event) -> str:
    return f"{link(day(event.at), event.url)} {text(scene.abridged(event.text), 300)}"


@st.fragment
def changes(scene: Scene) -> None:
    today = scene.board.as_of.astimezone(UTC).date()
    with st.card("What changed", border=True, height="content", key="changes"):
        asked = st.query_params.get("since")
        since = st.date_input(
            "Since",
            today - WEEK,
            _FIRST_DAY,
            key="since",
            bind="query-params",
            format="YYYY-MM-DD",
            width=160,
        )
        if asked and asked != str(since):
            choosing.report_left_out("since", asked)
        events = changes_since(scene.board, datetime.combine(since, time(), UTC))
        known_until = day(min(scene.board.as_of, scene.tracker.refreshed_at))
        amount = count(len(events), "change") if events else "No change"
        st.markdown(f"{amount} since {since}. The data ends on {known_until}.")
        lines = [_event(scene, one) for one in events[:_SHOWN]]
        if lines:
            _listed(lines[:_IN_VIEW])
        if earlier := lines[_IN_VIEW:]:
            with st.expander(f"{len(events) - _IN_VIEW:,} earlier"):
                _listed(earlier, len(events) - _IN_VIEW)


def _listed(lines: list[str], total: int = 0) -> None:
    rest = [f"and {total - len(lines):,} before those"] * (total > len(lines))
    st.markdown(bullets([small(line) for line in (*lines, *rest)]))
