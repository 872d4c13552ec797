"""One module for each view. Streamlit runs the one that the URL names as `__main__`."""
