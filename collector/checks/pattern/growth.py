"""Finds the matches that a change has added to a file."""

from collections import Counter
from collections.abc import Iterator

from collector.checks.protocol import Version
from collector.records.code import SEARCHED_IN_PART, WHOLE_FILE, Match, Note, Verdict
from collector.text import count, unformatted


def added_matches(before: Version, after: Version) -> tuple[Note, ...]:
    """For a file that was old: each `require` rule that it has stopped meeting and, if more of its code
    matches, each new line that does. Neither is made up for by mending the other.
    """
    counted = all(note.code != SEARCHED_IN_PART for note in before.finding.notes)
    if before.finding.verdict is not Verdict.OLD or not counted:
        return ()
    notes = [
        Note("more_matches", f"The rule {match.rule} is no longer met.")
        for match in after.finding.matches
        if match.line == WHOLE_FILE and match not in before.finding.matches
    ]
    earlier, now = len(_placed(before)), len(_placed(after))
    if now > earlier:
        growth = f"{count(now, 'match', 'matches')}, up from {earlier:,}"
        notes += [
            Note("more_matches", f"A new match of the rule {match.rule}: {growth}.", match.line)
            for match in _new(before, after)
        ]
    return tuple(dict.fromkeys(notes))


def _new(before: Version, after: Version) -> Iterator[Match]:
    """Not those on a line that has stayed, moved, or been wrapped or joined."""
    from rapidfuzz.distance import Indel

    old, new = _lines(before), _lines(after)
    place = {
        block.a + step: block.b + step
        for block in Indel.opcodes(old, new).as_matching_blocks()
        for step in range(block.size)
    }
    kept = Counter(Match(place[match.line], match.rule) for match in _placed(before) if match.line in place)
    gone = Counter((old[match.line], match.rule) for match in _placed(before) if match.line not in place)
    fresh = []
    for match in (Counter(_placed(after)) - kept).elements():
        if gone[new[match.line], match.rule]:
            gone[new[match.line], match.rule] -= 1
        else:
            fresh.append(match)
    for match in fresh:
        line = new[match.line]
        wrapped = (
            (text, rule)
            for (text, rule), left in gone.items()
            if left and rule == match.rule and (text.startswith(line) or line.startswith(text))
        )
        if former := next(wrapped, None):
            gone[former] -= 1
        else:
            yield match


def _placed(version: Version) -> list[Match]:
    return [match for match in version.finding.matches if match.line != WHOLE_FILE]


def _lines(version: Version) -> list[str]:
    """By their numbers, which start at 1."""
    from collector.checks.pattern.search import text_of

    return ["\n", *unformatted(text_of(version.source) or "")]
