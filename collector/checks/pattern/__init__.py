"""The general check: a file is old while one of the rules in its definition says so."""
