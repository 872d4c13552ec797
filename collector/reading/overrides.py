"""The definition's corrections to the reading, with their names looked up."""

from collections.abc import Sequence

from collector.reading.claims.pieces import pieces_of
from collector.reading.names.index import Names, sure_items
from collector.reading.text.markup import Span
from collector.records.definition import Definition
from collector.records.thread import Ref


class Overrides:
    def __init__(self, definition: Definition, names: Names) -> None:
        self.ignored_pulls = {ref for ignore in definition.ignore if (ref := ignore.pull_ref(names.repo))}
        self.comments: dict[int, list[tuple[str | None, list[int], list[str]]]] = {}
        """For each placed comment: who claims, the items, and the names that matched none."""
        self.pulls: dict[Ref, list[int]] = {}
        for place in definition.place:
            found = {name: _look_up(name, names) for name in place.items}
            items = [item for name in found for item in found[name]]
            if place.comment is not None:
                login = place.login.removeprefix("@") if place.login else None
                unknown = [name for name in found if not found[name]]
                self.comments.setdefault(place.comment, []).append((login, items, unknown))
            if ref := place.pull_ref(names.repo):
                self.pulls.setdefault(ref, []).extend(items)


def _look_up(name: str, names: Names) -> Sequence[int]:
    pieces = pieces_of([Span(name, code=True)], names)
    return sure_items(piece.mention for piece in pieces if piece.mention)
