"""Finds which settings to vary, runs the script on a grid of them, and words the finding."""
