"""Runs a judged script under chosen settings: for `partof explain`, and for the page's plot."""
