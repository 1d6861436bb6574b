"""Background jobs and their turns at the model, child processes, and the cache."""
