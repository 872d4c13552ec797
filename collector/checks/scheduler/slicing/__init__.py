"""Reads a script without following it: parses it, and finds the statements that bear on its scheduler."""
