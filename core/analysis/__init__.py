"""Pure functions from vectors to results. They know no model, file or widget."""
