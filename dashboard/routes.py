"""The views, and the links and URL parameters that lead between them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from collector.records.board import Row
from dashboard.scene import Scene

OVERVIEW = "views/overview.py"
FIND = "views/find.py"
TRIAGE = "views/triage.py"
ITEM = "views/item.py"

_SCENE, _VIEW, _ARRIVED, _RESTORING = "scene", "view", "arrived", "restoring"
_DRAWN = "drawn"


def run_view(scene: Scene) -> None:
    """Draw the navigation bar and the view that the URL names."""
    st.session_state[_SCENE] = scene
    pages = [
        st.Page(OVERVIEW, title="Overview", icon=":material/dashboard:", default=True),
        st.Page(FIND, title=f"Find {scene.a_noun}", icon=":material/search:"),
        st.Page(TRIAGE, title="Triage", icon=":material/checklist:"),
        st.Page(ITEM, title=f"One {scene.noun}", icon=":material/description:"),
    ]
    page = st.navigation(pages, position="top")
    st.session_state[_ARRIVED] = st.session_state.get(_VIEW) != page.url_path
    st.session_state[_VIEW] = page.url_path
    if context := get_script_run_ctx():
        st.session_state[_DRAWN] = context.page_script_hash, page, st.query_params.get("item")
    page.run()


def redraw_after_late_tick() -> None:
    """For a fragment on a timer. A tick sent just before `st.switch_page` names the view that was left,
    and makes the browser blank the new one.
    """
    context = get_script_run_ctx()
    if context and context.fragment_ids_this_run and _DRAWN in st.session_state:
        identity, page, item = st.session_state[_DRAWN]
        if identity != context.page_script_hash:
            st.switch_page(page, query_params={"item": item} if item else None)


def run_without_view() -> None:
    """Keep a view's address valid while there is nothing to show at it."""
    st.session_state.pop(_DRAWN, None)
    st.navigation([st.Page(view) for view in (OVERVIEW, FIND, TRIAGE, ITEM)], position="hidden")


def current_scene() -> Scene:
    scene: Scene = st.session_state[_SCENE]
    return scene


def link_to(view: str, label: str, scene: Scene, row: Row | None = None) -> None:
    st.page_link(
        view,
        label=f":primary[{label}]",
        icon=":material/arrow_forward:",
        icon_position="right",
        query_params={"item": scene.name(row)} if row else None,
    )


@contextmanager
def remembered(scene: Scene, *keys: str) -> Iterator[None]:
    """Brings back these widgets' values on a return to their view, unless the URL sets any of them.

    Streamlit clears a view's parameters on leaving it, also from the entry that the Back button leads to.
    """
    memory = f"memory {scene.tracker.thread.issue.ref} {keys}"
    arrived = st.session_state.pop(_ARRIVED, False)
    if st.session_state.pop(_RESTORING, False):
        st.session_state.update(st.session_state.get(memory, {}))
    elif arrived and st.session_state.get(memory) and not any(key in st.query_params for key in keys):
        # In the run that Back starts, the bare URL overrides anything that is set here. So take another.
        st.session_state[_RESTORING] = True
        st.rerun()
    yield
    st.session_state[memory] = {key: st.session_state[key] for key in keys if key in st.query_params}


def wanted_row(scene: Scene) -> Row | None:
    """The row that the URL names, with a note if there is no such row."""
    name = st.query_params.get("item", "")
    row = scene.row_named(name)
    if name and row is None:
        st.info(f"The {scene.noun} in this link is not on the tracker.", icon=":material/link_off:")
    return row


def pick_row(
    label: str, scene: Scene, rows: Sequence[Row], chosen: Row, describe: Callable[[Row], str]
) -> None:
    """A list to choose from, kept in `?item=`.

    Streamlit's own binding would put the description in the URL, and drop a name that is not in the list.
    """

    def remember() -> None:
        st.query_params["item"] = st.session_state["picked"]

    st.session_state["picked"] = scene.name(chosen)
    st.selectbox(
        label,
        [scene.name(row) for row in rows],
        format_func=lambda name: describe(scene.by_name[name]),
        key="picked",
        on_change=remember,
        filter_mode="contains",
    )
