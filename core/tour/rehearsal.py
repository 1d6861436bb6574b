"""Preparing the whole story in the background, starting with the step that somebody waits for."""

from collections.abc import Iterator
from contextlib import suppress

from ..errors import BabelscopeError, unexpected
from ..progress import Progress
from . import STEPS, kept, language, measured, one_detector
from .finding import Step, Tables
from .subject import Subject

_DISGUISED = "g00d m0rning"  # reading it needs the lexicon, which takes a moment to build


class _Overtaken(BaseException):
    """Not an Exception, so that no library's error handling swallows it."""


class Rehearsal:
    """One thread runs it. Others may read it meanwhile, and set `wanted`."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.wanted = STEPS[0]
        self.failed: dict[Step, str] = {}
        self.ready: dict[Step, Tables] = {
            step: tables for step in STEPS if (tables := kept(step, subject)) is not None
        }

    @property
    def pending(self) -> list[Step]:
        """From the wanted step on, then those before it."""
        start = STEPS.index(self.wanted)
        order = STEPS[start:] + STEPS[:start]
        return [step for step in order if step not in self.ready and step not in self.failed]

    def run(self, progress: Progress) -> Iterator[Step]:
        """Yields each step once it is ready, or has failed. One failure stops no other step."""
        while pending := self.pending:
            step = pending[0]
            try:
                self.ready[step] = measured(step, self.subject, self._giving_way(step, progress))
            except _Overtaken:  # the vectors that it got to stay in the cache
                continue
            except BabelscopeError as error:
                self.failed[step] = str(error)
            except MemoryError:
                self.failed[step] = "There is not enough memory for this. Close other programs."
            except Exception as error:
                self.failed[step] = str(unexpected(error))
            yield step
        self._warm_up(progress)

    def _giving_way(self, step: Step, progress: Progress) -> Progress:
        def report(stage: str, done: float, total: float) -> None:
            progress(stage, done, total)
            if self.wanted != step and self.wanted in self.pending:
                raise _Overtaken

        return report

    def _warm_up(self, progress: Progress) -> None:
        """So that the audience's first sentence is answered as quickly as its second."""
        attempts = {
            one_detector.STEP: one_detector.with_message,
            language.STEP: language.with_sentence,
        }
        for step in filter(self.ready.__contains__, attempts):
            with suppress(BabelscopeError):  # whoever tries it in earnest will be told
                attempts[step](self.subject, self.ready[step], _DISGUISED, progress)
