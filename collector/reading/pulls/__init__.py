"""Which pull requests do which items, and how surely."""
