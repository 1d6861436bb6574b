"""Working through a queue of messages: decisions, thresholds and the exported file."""
