"""The Altair charts. Series differ in shape or dash as well as in colours that suit both themes."""

from collections.abc import Sequence
from datetime import datetime

import altair as alt
import pandas as pd

from collector.records.code import Change, Code, Verdict
from collector.text import day, shorten

_ORANGE, _GREEN, _BLUE = "#e0682b", "#12a071", "#4a82e8"
_LEGEND = alt.Legend(orient="top", title=None, labelLimit=0, symbolOpacity=1)
_SOLID, _DASHED = [1, 0], [5, 4]

FIXED, ADDED = "Fixed", "New with the old pattern"


def turning_points(code: Code) -> list[tuple[str, Change]]:
    """Each fix of an old file, and each arrival of one, since the history starts."""
    later = {point.commit for point in code.history[1:]}
    found = []
    for change in code.changes:
        if change.commit not in later:
            continue
        if change.before is Verdict.OLD and change.after in (Verdict.FIXED, Verdict.NOT_APPLICABLE):
            found.append((FIXED, change))
        elif change.after is Verdict.OLD and change.before is not Verdict.OLD:
            found.append((ADDED, change))
    return found


def burn_down(code: Code, until: datetime) -> alt.LayerChart | alt.FacetChart:
    """The count of old files over time, marked at each fix and each newcomer."""
    points = [(point.date, point.old) for point in code.history]
    points.append((max(until, points[-1][0]), points[-1][1]))
    old_at = {point.commit: point.old for point in code.history}
    marks = pd.DataFrame(
        [
            (one.date, old_at[one.commit], kind, day(one.date), shorten(one.path, 200), _origin(one))
            for kind, one in turning_points(code)
        ],
        columns=["date", "old", "change", "day", "file", "by"],
    )
    x = alt.X("date:T", title=None, scale=alt.Scale(type="utc"), axis=_time_axis(points[-1][0], points[0][0]))
    y = alt.Y("old:Q", title="Still old", axis=alt.Axis(tickMinStep=1, format="d", tickCount=5))
    steps = alt.Chart(pd.DataFrame(points, columns=["date", "old"])).encode(x, y)
    kinds = [FIXED, ADDED]
    events = (
        alt.Chart(marks)
        .mark_point(filled=True, size=80, opacity=1)
        .encode(
            x,
            y,
            alt.Color("change:N", scale=alt.Scale(domain=kinds, range=[_GREEN, _ORANGE]), legend=_LEGEND),
            alt.Shape("change:N", scale=alt.Scale(domain=kinds, range=["triangle-down", "triangle-up"])),
            tooltip=["day:N", "change:N", "file:N", "by:N", alt.Tooltip("old:Q", title="old after it")],
        )
    )
    return alt.layer(
        steps.mark_area(interpolate="step-after", color=_BLUE, opacity=0.08),
        steps.mark_line(interpolate="step-after", color=_BLUE, strokeWidth=1.5),
        events,
    ).properties(height=270)


def _origin(change: Change) -> str:
    return f"#{change.pull}" if change.pull else change.commit[:8]


def _time_axis(last: datetime, first: datetime) -> alt.Axis:
    return alt.Axis(format="%b %Y" if (last - first).days > 180 else "%d %b", tickCount=6, grid=False)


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
        alt.Chart(frame, height=300)
        .mark_line(strokeWidth=2.5)
        .encode(
            alt.X("step:Q", title="Optimizer step", axis=alt.Axis(tickMinStep=1, format="d", tickCount=8)),
            alt.Y("rate:Q", title="Learning rate, share of peak", axis=alt.Axis(format="%", tickCount=5)),
            alt.Color("curve:N", scale=alt.Scale(domain=names, range=[_ORANGE, _BLUE]), legend=_LEGEND),
            alt.StrokeDash("curve:N", scale=alt.Scale(domain=names, range=[_SOLID, _DASHED])),
            tooltip=["curve:N", "step:Q", alt.Tooltip("rate:Q", format=".1%")],
        )
    )
    return chart
