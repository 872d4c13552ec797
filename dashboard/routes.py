"""The views and their addresses. The address alone says what is shown, so every way to move is a link."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import streamlit as st

from collector.records.board import Row
from dashboard.markup import text
from dashboard.scene import Scene

ASSETS = Path(__file__).with_name("assets")


class View(NamedTuple):
    module: str
    path: str
    title: str
    icon: str


OVERVIEW = View("overview", "", "Overview", "dashboard")
FIND = View("find", "find", "Find {a_noun}", "search")
TRIAGE = View("triage", "triage", "Triage", "checklist")
ITEM = View("item", "item", "One {noun}", "description")
HOME = View("trackers", "trackers", "All trackers", "home")
VIEWS = (OVERVIEW, FIND, TRIAGE, ITEM, HOME)


def address(view: View, tracker: str | None, **parameters: str | list[str] | None) -> str:
    """Relative, so that it holds under a host's prefix too. Empty parameters are left out."""
    return _address(view, {"tracker": tracker, **parameters})


def _address(view: View, parameters: Mapping[str, str | list[str] | None]) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"./{view.path}?{urlencode(given, doseq=True, safe='/', errors='replace')}".rstrip("?")


def row_address(view: View, scene: Scene, row: Row, **parameters: str | None) -> str:
    return address(view, scene.ref, item=scene.name(row), **parameters)


def row_link(view: View, scene: Scene, row: Row, label: str | None = None, **parameters: str | None) -> str:
    return f"[{text(label or scene.short_name(row), 200)}]({row_address(view, scene, row, **parameters)})"


def open_view() -> View:
    """The view that the address names.

    Streamlit's pages only lend their paths. Its bar of links would drop the tracker, and on leaving a page
    that it had run, it would clear that page's parameters from the next one's address.
    """
    pages = [st.Page(f"views/{view.module}.py", default=view is OVERVIEW) for view in VIEWS]
    page = st.navigation(pages, position="hidden")
    return next(view for view in VIEWS if view.path == page.url_path)


def title(view: View, scene: Scene | None) -> str:
    return view.title.format(noun=scene.noun, a_noun=scene.a_noun) if scene else view.title


def navigation(current: View, scene: Scene | None) -> None:
    for view in VIEWS if scene else (HOME,):
        st.link_button(
            f"**:primary[{title(view, scene)}]**" if view is current else title(view, scene),
            address(view, scene.ref if scene and view is not HOME else None),
            type="tertiary",
            icon=f":material/{view.icon}:",
        )


def follow_links(view: View, tracker: str | None) -> None:
    """Mounts the script that follows links, and that completes the address if it is not in its full form."""
    script = (ASSETS / "links.js").read_text(encoding="utf-8")
    mount = st.components.v2.component("links", js=script, isolate_styles=False)
    given = {name: st.query_params.get_all(name) for name in st.query_params}
    unfinished = tracker and (not st.query_params.get("tracker") or "status" in given)
    mount(key="links", data=_address(view, completed(given, tracker)) if unfinished else None)


def completed(given: Mapping[str, list[str]], tracker: str | None) -> dict[str, str | list[str] | None]:
    """With the tracker, and with `status` as the standings that it spans. As in JSON, its "free" is wider."""
    standings = [*given.get("standing", ()), *given.get("status", ())]
    if "Free" in given.get("status", ()):
        standings += ["Ask first"]
    return {**given, "tracker": tracker, "status": None, "standing": list(dict.fromkeys(standings))}
