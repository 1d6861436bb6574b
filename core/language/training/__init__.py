"""Making the language head: `python -m babelscope.core.language.training`.

The head keeps those of XLM-R's pieces that can tell languages apart. Their vectors are narrowed by
a learnt projection, and rounded. It learns from fragments of mostly one to three words, roughened
as chat is, with a prior that gives a text that fits two languages to the commoner one. A part of
the sentences is held out to fit one temperature, which depends on the length, and a part to test.
"""
