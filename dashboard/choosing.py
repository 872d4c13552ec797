"""Which item a view is about. Where the address does not say, the visitor chooses: nothing is guessed."""

from collections.abc import Iterable, Mapping

import streamlit as st

from collector.records.board import Row
from collector.text import count
from dashboard import routes, tables
from dashboard.markup import text
from dashboard.scene import Scene

_KEPT = ("login", "processes", "accumulation", "schedule", "warmup")


def named_row(view: routes.View, scene: Scene) -> Row | None:
    """The row that `?item=` names. If it fits several, they are offered, and the view ends there."""
    name = st.query_params.get("item", "").strip()
    rows = scene.rows_named(name) if name else []
    if len(rows) > 1:
        st.header(f"Which {scene.noun} do you mean?", anchor=False)
        st.markdown(f"“{text(name, 200)}” fits {count(len(rows), scene.noun)}.")
        rest = {key: st.query_params.get(key) for key in _KEPT}
        tables.show_rows(scene, rows, lambda row: tables.item_cells(view, scene, row, **rest))
        st.stop()
    if name and not rows:
        st.warning(f"“{text(name, 200)}” is not on this tracker.", icon=":material/link_off:")
    return rows[0] if rows else None


def report_unknown(options: Mapping[str, Iterable[object]]) -> None:
    """Streamlit drops from the address a value that its control does not offer. This says so."""
    with st.container():
        for name, offered in options.items():
            if unknown := sorted(set(st.query_params.get_all(name)) - {"", *map(str, offered)}):
                report_left_out(name, ", ".join(unknown))


def report_left_out(name: str, asked: str) -> None:
    st.warning(
        f"The link asked for {name} “{text(asked, 100)}”. That is no choice here, so it was left out.",
        icon=":material/link_off:",
    )
