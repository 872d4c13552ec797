"""Draws the page in this process, through Streamlit's AppTest."""

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from dashboard.settings import VARIABLE, Settings
from tests.support.pages import APP, AS_OF, write_diffusers


@pytest.fixture(scope="session")
def diffusers_db(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "partof.db"
    write_diffusers(path)
    return path


@pytest.fixture
def draw(monkeypatch):
    """`draw(db, view, **query)` as the launcher would set it up; with no `db`, as a host would."""
    # Each new AppTest reads every installed package's metadata, in search of components. The page needs none.
    monkeypatch.setattr("importlib.metadata.distributions", list)
    # Nor does a test need Streamlit's full garbage collection after each run.
    monkeypatch.setattr("gc.collect", lambda *_: 0)

    def draw(db=None, view=None, *, settings=None, secrets=None, **query):
        if db is not None:
            chosen = Settings(**{"db": str(db), "as_of": AS_OF, **(settings or {})})
            monkeypatch.setenv(VARIABLE, chosen.as_environment()[VARIABLE])
        app = AppTest.from_file(str(APP), default_timeout=60)
        app.secrets.update(secrets or {})
        if view:
            app.switch_page(f"views/{view}.py")
        app.query_params.update(query)
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        return app

    yield draw
    st.cache_resource.clear()
