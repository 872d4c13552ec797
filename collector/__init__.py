"""Follows a GitHub umbrella issue and compares its checkboxes, its pull requests and the code."""
