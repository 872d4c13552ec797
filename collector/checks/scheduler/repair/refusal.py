"""Why no patch is offered."""


class Refusal(Exception):
    def __init__(self, line: int | None, why: str) -> None:
        super().__init__(why)
        self.line = line
        self.why = why
