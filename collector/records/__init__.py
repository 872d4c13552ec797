"""The immutable values that pass between packages, one module for each stage.

`thread` is what GitHub said, `code` what git and the check found, `reading` what the thread means and
`board` what people are shown. Times are timezone-aware UTC. Importing these modules loads no I/O library.
"""
