"""`python -m collector` is the `partof` command."""

from collector.cli import main

main()
