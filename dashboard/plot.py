"""A script's learning rate, as it runs and as intended. It opens on the run that the finding describes."""

from collections.abc import Sequence

import streamlit as st

from collector.checks.scheduler.schedules import SCHEDULES, curves
from collector.records.code import CheckedFile, Run
from collector.text import count
from dashboard import charts, choosing
from dashboard.markup import with_options


def show(file: CheckedFile) -> None:
    with st.card("Learning rate", border=True, height="content"):
        if file.runs:
            _curves(file.runs)
        else:
            st.markdown(f"There is no run to plot. {with_options(file.finding.reason)}")


@st.fragment
def _curves(runs: Sequence[Run]) -> None:
    settings = {
        "processes": sorted({run.processes for run in runs}),
        "accumulation": sorted({run.accumulation for run in runs}),
    }
    choosing.report_unknown({**settings, "schedule": SCHEDULES})
    with st.container(horizontal=True):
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
        # Most scripts default to a constant rate, which would hide the fault.
        schedule = st.selectbox(
            "Schedule", SCHEDULES, SCHEDULES.index("linear"), key="schedule", bind="query-params", width=210
        )
    run = next((one for one in runs if (one.processes, one.accumulation) == (processes, accumulation)), None)
    if run is None:
        st.info("The check has no run of this script with those two settings together.")
        return
    actual, intended = curves(run, schedule)
    sentence = (
        f"With {count(processes, 'process', 'processes')} and accumulation {accumulation}"
        f"{f' ({run.sizes})' if run.sizes else ''}, the scheduler is "
        f"planned for {count(run.scheduler_total, 'step')} and takes {run.positions[-1]:,}. "
    )
    if all(abs(one - other) < 1e-9 for one, other in zip(actual, intended, strict=True)):
        sentence += "The two curves are the same."
    elif round(actual[-1], 2) == round(intended[-1], 2):
        sentence += f"The curves differ, though both end at {actual[-1]:.0%} of the peak."
    else:
        sentence += f"The rate ends at {actual[-1]:.0%} of its peak, where {intended[-1]:.0%} is intended."
    st.markdown(with_options(sentence))
    st.altair_chart(charts.learning_rate(actual, intended), alt=sentence)
