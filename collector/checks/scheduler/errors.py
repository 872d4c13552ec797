"""Why the check gives up on a script."""


class CannotFollow(Exception):
    """The script does something that the check does not model. It ends in the verdict `unknown`."""

    def __init__(self, line: int | None, why: str) -> None:
        super().__init__(why)
        self.line = line
        self.why = why
