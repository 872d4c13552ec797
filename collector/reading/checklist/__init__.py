"""From the boxes and tables of a tracker to items with keys and paths."""
