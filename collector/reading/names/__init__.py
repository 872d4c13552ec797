"""Which items a run of words, or a changed file, stands for."""
