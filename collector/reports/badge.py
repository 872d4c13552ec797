"""A progress badge. It shows numbers only, so no text from GitHub reaches the SVG."""

from collector.board import summary
from collector.records.board import Board

_CHARACTER, _PADDING = 6.6, 14
"""In pixels. `textLength` fits the text to this estimate in whatever font the viewer has."""

_SVG = """\
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img">
  <title>{label}: {message}</title>
  <clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="{width}" height="20" fill="#6e7781"/>
    <rect width="{left}" height="20" fill="#32383f"/>
    <rect x="{left}" width="{filled}" height="20" fill="#1a7f37"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
    <text x="{label_x}" y="14" textLength="{label_width}" lengthAdjust="spacingAndGlyphs">{label}</text>
    <text x="{message_x}" y="14" textLength="{message_width}" lengthAdjust="spacingAndGlyphs">{message}</text>
  </g>
</svg>
"""


def badge(board: Board) -> str:
    totals = summary(board)
    label = f"#{board.tracker.thread.issue.number}"
    message = f"{totals.done:,} of {totals.total:,} done" if totals.total else "no checklist"
    if not board.tracker.takes_claims:
        message += ", closed" if board.tracker.thread.issue.state == "closed" else ", locked"
    left, right = (round(len(text) * _CHARACTER) + _PADDING for text in (label, message))
    return _SVG.format(
        label=label,
        message=message,
        width=left + right,
        left=left,
        filled=right * totals.done // max(totals.total, 1),
        label_x=left / 2,
        label_width=left - _PADDING,
        message_x=left + right / 2,
        message_width=right - _PADDING,
    )
