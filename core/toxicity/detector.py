"""Messages in, rudeness scores out. Nothing about a message is cached or logged."""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, finite
from ..errors import BabelscopeError
from ..model.names import DEFAULT_MODEL
from ..model.tokens import TokenIds, Tokenizer, truncated, window_spans, windows
from ..progress import Progress, silent
from .held_out import HeldOut

if TYPE_CHECKING:
    from ..model.loading import LoadedModel
    from .disguises import Lexicon, Reading, Span
    from .passages import Passage

_UNCALIBRATED_THRESHOLD = 0.5
_lexicons: "weakref.WeakKeyDictionary[Tokenizer, Lexicon]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Check:
    reading: "Reading"
    score: float
    worst: "Span"
    """Where in `reading.text` the passage that gave the score lies."""

    @property
    def long(self) -> bool:
        """Whether that passage is only a part of the message."""
        return self.worst != (0, len(self.reading.text))


class Detector:
    """Our detector, one from `babelscope train`, or any Hugging Face toxicity classifier."""

    def __init__(self, name: str, model: "LoadedModel", toxic_label: str | None = None) -> None:
        from .labels import Readout, choose_readout

        if model.classifier is None:
            raise BabelscopeError(
                f"'{name}' has no trained classifier, so it cannot score messages. Use 'detector' "
                "or a toxicity classifier, or fine-tune this one with `babelscope train`."
            )
        self.name = name
        self._model = model
        self.calibrated = model.card is not None
        """Whether scores and threshold were fitted to held-out messages by `babelscope train`."""
        self.held_out = HeldOut.recorded_in(model.card.training) if model.card else None
        if model.card:
            self.threshold = model.card.threshold
            self._window, self._readout = model.card.max_tokens, Readout()
        else:
            config = model.classifier.config
            self.threshold = _UNCALIBRATED_THRESHOLD
            self._window = model.tokenizer.limit
            self._readout = choose_readout(name, config.id2label, config.problem_type, toxic_label)
        self.fingerprint = f"{model.fingerprint}:{self._window}:{self._readout.rude}"
        """Equal for two detectors that give the same scores."""

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT_MODEL,
        *,
        device: str | None = None,
        half: bool | None = None,
        toxic_label: str | None = None,
        progress: Progress = silent,
    ) -> "Detector":
        """`toxic_label` is for a classifier whose label names do not tell which one is rude."""
        progress("Starting PyTorch", 0, 0)
        from ..model.loading import load_model

        return cls(str(model), load_model(str(model), device, progress, half), toxic_label)

    def score(
        self, texts: Iterable[str | None], *, as_typed: bool = False, progress: Progress = silent
    ) -> Floats:
        """From 0 to 1, and NaN for blank text. A long message scores as its worst passage.

        Each message is scored as `read` gives it, unless `as_typed`.
        """
        if isinstance(texts, str):
            raise BabelscopeError("score takes a list of messages. Put the one message in a list.")
        messages = [_as_text(text) for text in texts]
        rows = [row for row, message in enumerate(messages) if message]
        if not as_typed:
            for done, row in enumerate(rows):
                if done % 1000 == 999:
                    progress("Reading", done, len(rows))
                messages[row] = self.read(messages[row]).text
        scores = np.full(len(messages), np.nan)
        passages = self._worst_passages([messages[row] for row in rows], progress)
        scores[rows] = [passage.score for passage in passages]
        return scores

    def read(self, message: str) -> "Reading":
        """The message with its disguises undone: spacing, look-alike letters and the like."""
        from .disguises import Lexicon, read

        tokenizer = self._model.tokenizer
        if tokenizer not in _lexicons:
            # Held weakly, so that the lexicon goes when its model is unloaded.
            weak = weakref.proxy(tokenizer)
            _lexicons[tokenizer] = Lexicon(lambda: weak.vocabulary())
        return read(message.strip(), _lexicons[tokenizer])

    def check(self, message: str, *, progress: Progress = silent) -> Check:
        """One message's score, with how it was read and where it is worst."""
        reading = self.read(message)
        if not reading.text:
            raise BabelscopeError("The message is blank. Give some text to check.")
        [worst] = self._worst_passages([reading.text], progress)
        return Check(reading, worst.score, worst.span)

    def sensitivity(self, passage: str) -> list[tuple["Span", float]]:
        """Where each token lies, and how sharply the score turns on it."""
        from .gradients import gradient_norms

        model = self._model
        [ids] = model.tokenizer.encode([passage])
        [(_, norms)] = model.batcher.run(
            [truncated(ids, model.tokenizer.limit)],
            lambda batch: gradient_norms(model, batch[0], self._readout),
        )
        return list(zip(model.tokenizer.offsets(passage), norms[1:-1], strict=False))

    def _worst_passages(self, texts: list[str], progress: Progress) -> list["Passage"]:
        from .passages import needs_second_look, reconsidered, sentences_in

        encode = self._model.tokenizer.encode
        scored = self._scored([windows(ids, self._window) for ids in encode(texts)], progress)
        found = [self._located(text, scores) for text, scores in zip(texts, scored, strict=True)]
        doubtful = {
            (row, index): sentences_in(texts[row], passages[index].span)
            for row, passages in enumerate(found)
            for index in needs_second_look(passages)
        }
        sentences = [
            [truncated(ids, self._window) for ids in encode([texts[row][a:b] for a, b in spans])]
            for (row, _), spans in doubtful.items()
        ]
        closer = self._scored(sentences, progress, "Looking closer at long messages")
        for ((row, index), spans), scores in zip(doubtful.items(), closer, strict=True):
            found[row][index] = reconsidered(found[row][index], spans, scores)
        return [max(passages, key=lambda passage: passage.score) for passages in found]

    def _located(self, text: str, scores: Floats) -> list["Passage"]:
        """Each window's place in `text`, with its score."""
        from .passages import Passage

        spans = [(0, len(text))]
        if len(scores) > 1:
            tokens = self._model.tokenizer.offsets(text)
            spans = [
                (tokens[a][0], tokens[b - 1][1]) for a, b in window_spans(len(tokens), self._window)
            ]
        return list(map(Passage, spans, scores.tolist()))

    def _scored(
        self, groups: list[list[TokenIds]], progress: Progress, stage: str = "Scoring"
    ) -> list[Floats]:
        """The scores of each group's passages. A passage that recurs is run once."""
        scores = dict.fromkeys(chain.from_iterable(groups), np.nan)
        passages, done, total = list(scores), 0, sum(map(len, scores))
        for batch, found in self._model.batcher.run(passages, self._score_passages):
            for position, score in zip(batch, found, strict=True):
                scores[passages[position]] = score
                done += len(passages[position])
            progress(stage, done, total)
        return [np.array([scores[passage] for passage in group]) for group in groups]

    def _score_passages(self, passages: list[TokenIds]) -> Floats:
        logits = finite(self._model.logits(passages).float().cpu().numpy(), self.name)
        return self._readout.scores(logits.astype(np.float64))


def _as_text(cell: object) -> str:
    import pandas as pd

    return "" if pd.isna(cell) is True else str(cell).strip()
