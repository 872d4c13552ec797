"""Who holds which item: a comment becomes pieces, clauses, statements and then events for the ledger."""
