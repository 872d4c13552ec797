"""Markdown as words, and the phrase tables that give words their roles."""
