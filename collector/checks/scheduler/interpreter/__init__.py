"""Follows the sliced statements of a script, one run at a time, under the models."""
