"""The Streamlit page. `app.py` is its entry, `views/` has a module for each view, `launcher.py` starts it.

Streamlit puts this folder first on `sys.path`, so a module here must not be named like a library.
"""
