"""A script's learning rate, as it runs and as intended. It opens on the run that the finding describes."""

from collections.abc import Sequence

import streamlit as st
from msgspec.structs import replace

from collector.checks.scheduler.schedules import SCHEDULES, curves
from collector.records.code import CheckedFile, Run
from collector.text import count
from dashboard import charts, choosing
from dashboard.markup import with_options

_SCHEDULE = "linear"
"""Most scripts default to a constant rate, which would hide the fault."""


def show(file: CheckedFile) -> None:
    with st.card("Learning rate", border=True, height="content"):
        if file.runs:
            _curves(file.runs)
        else:
            st.markdown(f"There is no run to plot. {with_options(file.finding.reason)}")


def warms_up_at_first(run: Run) -> bool:
    """A finding is about the run's length, so a warm-up would blur it, unless that alone is wrong."""
    return _same(*curves(warmed(run, False), _SCHEDULE)) and not _same(*curves(run, _SCHEDULE))


def warmed(run: Run, warm: bool) -> Run:
    return run if warm else replace(run, warmup=0, scheduler_warmup=0)


def _same(actual: Sequence[float], intended: Sequence[float]) -> bool:
    return all(abs(one - other) < 1e-9 for one, other in zip(actual, intended, strict=True))


def caption(run: Run, schedule: str) -> str:
    actual, intended = curves(run, schedule)
    sentence = (
        f"With {count(run.processes, 'process', 'processes')} and accumulation {run.accumulation}"
        f"{f' ({run.sizes})' if run.sizes else ''}, the scheduler is "
        f"planned for {count(run.scheduler_total, 'step')} and takes {run.positions[-1]:,}. "
    )
    if _same(actual, intended):
        return sentence + "The two curves are the same."
    if round(actual[-1], 2) == round(intended[-1], 2):
        return sentence + f"The curves differ, though both end at {actual[-1]:.0%} of the peak."
    return sentence + f"The rate ends at {actual[-1]:.0%} of its peak, where {intended[-1]:.0%} is intended."


@st.fragment
def _curves(runs: Sequence[Run]) -> None:
    settings = {
        "processes": sorted({run.processes for run in runs}),
        "accumulation": sorted({run.accumulation for run in runs}),
    }
    choosing.report_unknown({**settings, "schedule": SCHEDULES})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        processes, accumulation = (
            st.segmented_control(
                name.capitalize(),
                options,
                default=getattr(runs[0], name),
                required=True,
                key=name,
                size="large",
                bind="query-params",
            )
            for name, options in settings.items()
        )
        schedule = st.selectbox(
            "Schedule", SCHEDULES, SCHEDULES.index(_SCHEDULE), key="schedule", bind="query-params", width=210
        )
        warm = runs[0].warmup > 0 and st.toggle(
            f"With a warm-up of {count(runs[0].warmup, 'step')}",
            warms_up_at_first(runs[0]),
            key="warmup",
            bind="query-params",
        )
    run = next((one for one in runs if (one.processes, one.accumulation) == (processes, accumulation)), None)
    if run is None:
        st.info("The check has no run of this script with those two settings together.")
        return
    run = warmed(run, warm)
    sentence = caption(run, schedule)
    st.markdown(with_options(sentence))
    st.altair_chart(charts.learning_rate(*curves(run, schedule)), alt=sentence)
