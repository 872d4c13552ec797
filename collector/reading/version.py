"""Tells a stored reading from one that today's rules would give."""

RULES_VERSION = 3
"""Raise it with any change to the rules or the language tables."""
