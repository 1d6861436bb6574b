"""Loading models, running them, and caching what they return."""
