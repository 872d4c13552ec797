"""The Altair charts. Series differ in shape or dash as well as in colours that suit both themes."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import altair as alt
import pandas as pd

from collector.board import Move, Way
from collector.records.code import Change, Code
from collector.text import day, shorten

_ORANGE, _GREEN, _BLUE = "#e0682b", "#12a071", "#4a82e8"
_LEGEND = alt.Legend(orient="top", title=None, labelLimit=0, symbolOpacity=1)
_SOLID, _DASHED = [1, 0], [5, 4]

OLD, ADDED, FIXED = "Still old", "Newly old", "Fixed"
_SERIES = {Way.FIXED: FIXED, Way.NEWLY_OLD: ADDED}


def burn_down(code: Code, moves: Sequence[Move], until: datetime) -> alt.LayerChart | alt.FacetChart:
    """The count of old files, above the running totals of fixes and newcomers that move it."""
    start, end = code.history[0].date, max(until, code.history[-1].date)
    totals = Counter({FIXED: 0, ADDED: 0})
    marks = []
    for kind, change in ((_SERIES[move.way], move.change) for move in moves if move.way in _SERIES):
        totals[kind] += 1
        marks.append((kind, change.date, totals[kind], day(change.date), _describe(change)))
    steps = [
        *((OLD, point.date, point.old) for point in code.history),
        (OLD, end, code.history[-1].old),
        *((kind, start, 0) for kind in totals),
        *(mark[:3] for mark in marks),
        *((kind, end, total) for kind, total in totals.items()),
    ]
    series = [OLD, ADDED, FIXED]
    shared = (
        _time(start, end),
        alt.Y("files:Q", title="Files", axis=alt.Axis(tickMinStep=1, format="d", tickCount=5)),
        alt.Color("series:N", scale=alt.Scale(domain=series, range=[_BLUE, _ORANGE, _GREEN]), legend=_LEGEND),
    )
    shapes = alt.Scale(domain=series, range=["square", "triangle-up", "circle"])
    lines = alt.Chart(pd.DataFrame(steps, columns=["series", "date", "files"]))
    points = alt.Chart(pd.DataFrame(marks, columns=["series", "date", "files", "day", "change"]))
    return alt.layer(
        lines.mark_line(interpolate="step-after", strokeWidth=2).encode(
            *shared, tooltip=["series:N", "date:T", "files:Q"]
        ),
        points.mark_point(filled=True, size=45, opacity=1).encode(
            *shared, alt.Shape("series:N", scale=shapes), tooltip=["series:N", "day:N", "change:N"]
        ),
    ).properties(height=300)


def _describe(change: Change) -> str:
    return f"{shorten(change.path, 200)} ({f'#{change.pull}' if change.pull else change.commit[:8]})"


def matches(code: Code, until: datetime) -> alt.Chart:
    """The count of matches, which also falls while a file is only partly done."""
    start, end = code.history[0].date, max(until, code.history[-1].date)
    steps = [
        *((point.date, point.match_count) for point in code.history),
        (end, code.history[-1].match_count),
    ]
    chart: alt.Chart = (
        alt.Chart(pd.DataFrame(steps, columns=["date", "matches"]), height=200)
        .mark_line(interpolate="step-after", strokeWidth=2, color=_BLUE)
        .encode(
            _time(start, end),
            alt.Y("matches:Q", title="Matches", axis=alt.Axis(tickMinStep=1, format="d", tickCount=4)),
            tooltip=["date:T", "matches:Q"],
        )
    )
    return chart


def _time(first: datetime, last: datetime) -> alt.X:
    axis = alt.Axis(format="%b %Y" if (last - first).days > 180 else "%d %b", tickCount=6, grid=False)
    return alt.X("date:T", title=None, scale=alt.Scale(type="utc"), axis=axis)


def learning_rate(actual: Sequence[float], intended: Sequence[float]) -> alt.Chart:
    """Both as fractions of the peak, after each optimizer step."""
    names = ["As the script runs it", "Intended"]
    frame = pd.DataFrame(
        [
            (step, rate, name)
            for name, rates in zip(names, (actual, intended), strict=True)
            for step, rate in enumerate(rates, 1)
        ],
        columns=["step", "rate", "curve"],
    )
    chart: alt.Chart = (
        alt.Chart(frame, height=320)
        .mark_line(strokeWidth=2.5)
        .encode(
            alt.X("step:Q", title="Optimizer step", axis=alt.Axis(tickMinStep=1, format="d", tickCount=8)),
            alt.Y(
                "rate:Q",
                title="Share of the peak",
                scale=alt.Scale(domain=[0, 1]),
                axis=alt.Axis(format="%", tickCount=5),
            ),
            alt.Color("curve:N", scale=alt.Scale(domain=names, range=[_ORANGE, _BLUE]), legend=_LEGEND),
            alt.StrokeDash("curve:N", scale=alt.Scale(domain=names, range=[_SOLID, _DASHED])),
            tooltip=["curve:N", "step:Q", alt.Tooltip("rate:Q", format=".1%")],
        )
    )
    return chart
