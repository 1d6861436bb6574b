"""Background jobs and their turns at the model, child processes, atomic files, and the cache."""
