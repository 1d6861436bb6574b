"""From text to a map of sentences, and all that is done with one."""
