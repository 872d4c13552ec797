"""Git and a check in, `Code` out: verdicts now, at pull requests' heads and through history."""

from collector.survey.survey import survey_code

__all__ = ["survey_code"]
