"""Making the language head: `python -m babelscope.core.language.training`."""
