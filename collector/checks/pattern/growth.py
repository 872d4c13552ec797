"""Finds the matches that a change has added to a file."""

from collections import Counter

from collector.checks.protocol import Version
from collector.records.code import SEARCHED_IN_PART, WHOLE_FILE, Match, Note, Verdict
from collector.text import count


def added_matches(before: Version, after: Version) -> tuple[Note, ...]:
    """A note for each new line that matches, if the file was old and now has more matches."""
    earlier, now = before.finding.matches, after.finding.matches
    counted = all(note.code != SEARCHED_IN_PART for note in before.finding.notes)
    if before.finding.verdict is not Verdict.OLD or not counted or len(now) <= len(earlier):
        return ()
    from rapidfuzz.distance import Indel

    old, new = _lines(before), _lines(after)
    place = {
        block.a + step: block.b + step
        for block in Indel.opcodes(old, new).as_matching_blocks()
        for step in range(block.size)
    }
    kept = Counter(Match(place[match.line], match.rule) for match in earlier if match.line in place)
    moved = Counter((old[match.line], match.rule) for match in earlier if match.line not in place)
    growth = f"{count(len(now), 'match', 'matches')}, up from {len(earlier):,}"
    notes = []
    for match in (Counter(now) - kept).elements():
        if moved[new[match.line], match.rule]:
            moved[new[match.line], match.rule] -= 1
        elif match.line == WHOLE_FILE:
            notes.append(Note("more_matches", f"The rule {match.rule} is no longer met: {growth}."))
        else:
            notes.append(Note("more_matches", f"A new match of the rule {match.rule}: {growth}.", match.line))
    return tuple(dict.fromkeys(notes))


def _lines(version: Version) -> list[str]:
    """By number, so that the first stands for the whole file. A line that was only indented is the same."""
    from collector.checks.pattern.search import text_of

    return ["\n", *(line.strip() for line in (text_of(version.source) or "").split("\n"))]
