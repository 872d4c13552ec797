"""Why the check gives up on a script."""

import sys


class CannotFollow(Exception):
    """The script does something that the check does not model. It ends in the verdict `unknown`."""

    def __init__(self, line: int | None, why: str) -> None:
        super().__init__(why)
        self.line = line
        self.why = why


class NotPython(CannotFollow):
    def __init__(self, line: int | None) -> None:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        super().__init__(line, f"the file is not valid Python {version}, the version that runs this check")
