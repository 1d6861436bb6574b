"""Background jobs, their caps, and child processes."""
