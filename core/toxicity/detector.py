"""Messages in, rudeness scores out. Nothing about a message is cached or logged."""

import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import settings
from ..arrays import Floats
from ..errors import BabelscopeError
from ..model.folding import folded
from ..model.names import SCORING_MODEL
from ..model.tokens import TokenIds, Tokenizer, truncated, window_spans, windows
from ..progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from ..model.loading import LoadedModel
    from .disguises import Lexicon, Reading, Span
    from .labels import Readout
    from .passages import Passage

UNCALIBRATED_THRESHOLD = 0.5
_PLAIN_AS_TYPED = 0.95  # from this score in Latin letters, another script may not lower it
_NEAR = 0.03  # to the threshold; more than bfloat16 moves a score
_lexicons: "weakref.WeakKeyDictionary[Tokenizer, Lexicon]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    messages: int
    rude: int


@dataclass(frozen=True)
class HeldOut:
    """What scores meant on messages that a detector was not trained on."""

    bands: tuple[Band, ...]
    languages: Mapping[str, int]
    """How many of the messages were in each language."""

    @classmethod
    def recorded_in(cls, training: Mapping[str, Any]) -> "HeldOut | None":
        """None for a detector from before `babelscope train` kept this record."""
        record = training.get("held_out")
        if not isinstance(record, dict) or not record.get("bands"):
            return None
        bands = (Band(b["low"], b["high"], b["messages"], b["rude"]) for b in record["bands"])
        return cls(tuple(bands), record.get("languages", {}))

    @property
    def rude_share(self) -> float:
        return sum(b.rude for b in self.bands) / max(1, sum(b.messages for b in self.bands))

    def band_of(self, score: float) -> Band:
        return next((band for band in self.bands if score < band.high), self.bands[-1])


@dataclass(frozen=True)
class Check:
    reading: "Reading"
    score: float
    worst: "Span"
    """Where in `reading.text` the passage that gave the score lies."""
    kinds: dict[str, float]

    @property
    def long(self) -> bool:
        """Whether that passage is only a part of the message."""
        return self.worst != (0, len(self.reading.text))


class Detector:
    """Our detector, one from `babelscope train`, or any Hugging Face toxicity classifier."""

    def __init__(
        self,
        name: str,
        model: "LoadedModel",
        toxic_label: str | None = None,
        bfloat16: bool = False,
    ) -> None:
        from .labels import Readout, choose_readout

        if model.classifier is None:
            raise BabelscopeError(
                f"'{name}' has no trained classifier, so it cannot score messages. Use 'detector' "
                "or a toxicity classifier, or fine-tune this one with `babelscope train`."
            )
        self.name = name
        self._model, self._bfloat16 = model, bfloat16
        self.calibrated = model.card is not None
        """Whether scores and threshold were fitted to held-out messages by `babelscope train`."""
        self.held_out = HeldOut.recorded_in(model.card.training) if model.card else None
        self.learned = _learned(model.card.training if model.card else None)
        """The `text_hashes` of the messages that it was taught."""
        if model.card:
            self.threshold = model.card.threshold
            self._window = model.card.max_tokens
            self._readout = Readout(labels=("toxic", *model.card.kinds))
        else:
            config = model.classifier.config
            self.threshold = UNCALIBRATED_THRESHOLD
            self._window = model.tokenizer.limit
            self._readout = choose_readout(name, config.id2label, config.problem_type, toxic_label)
        self.kind_names = tuple(self._readout.kinds)
        """Our kinds of abuse, or another publisher's own labels. There may be none."""
        self.fingerprint = f"{model.fingerprint}:{self._window}:{self._readout.rude}"
        """Equal for two detectors that give the same scores."""

    @classmethod
    def load(
        cls,
        model: str | Path = SCORING_MODEL,
        *,
        device: str | None = None,
        half: bool | None = None,
        toxic_label: str | None = None,
        progress: Progress = silent,
    ) -> "Detector":
        """Open a detector, downloading its base model if need be.

        Args:
            model: A short name such as `detector`, a hub id or a folder.
            device: `cpu`, `cuda`, `cuda:N` or `mps`. By default, the best one there is.
            half: Whether to work in half precision; by default BABELSCOPE_HALF. If neither says,
                our detector uses bfloat16 on a processor that has it.
            toxic_label: The label that means rude, for a classifier whose names do not tell.
            progress: Called with `(stage, done, total)`. Raising from it stops the work.
        """
        progress("Starting PyTorch", 0, 0)
        from ..model.loading import load_model

        loaded = load_model(str(model), device, progress, half)
        unsaid = half is None and settings.half_precision() is None
        return cls(str(model), loaded, toxic_label, unsaid and loaded.scores_in_bfloat16)

    def rate(
        self, texts: Iterable[str | None], *, as_typed: bool = False, progress: Progress = silent
    ) -> "pd.DataFrame":
        """Score messages for rudeness and for each kind of abuse, in one pass.

        Args:
            texts: Messages of any length. A long one scores as its worst passage.
            as_typed: Score the text as it stands, and not as `read` gives it.
            progress: Called with `(stage, done, total)`. Raising from it stops the work.

        Returns:
            A row for each message: `toxicity`, then `kind_names`, each from 0 to 1. A blank
            message gets NaN.
        """
        import pandas as pd

        if isinstance(texts, str):
            raise BabelscopeError("Scoring takes a list of messages. Put the one in a list.")
        messages = ["" if pd.isna(text) is True else str(text).strip() for text in texts]
        distinct = list(dict.fromkeys(filter(None, messages)))
        read = [[message] for message in distinct]
        if not as_typed:
            for done, message in enumerate(distinct):
                if done % 1000 == 999:
                    progress("Reading", done, len(distinct))
                read[done] = [reading.text for reading in self._readings(message)]
        ratings = [[worst.score, *kinds] for _, worst, kinds in self._settled(read, progress)]
        table = pd.DataFrame(ratings, columns=["toxicity", *self.kind_names], dtype=float)
        # By number, since an index of strings cannot hold the lone surrogate of a cut emoji.
        rows = {message: row for row, message in enumerate(distinct)}
        return table.reindex([rows.get(text, -1) for text in messages]).reset_index(drop=True)

    def score(
        self, texts: Iterable[str | None], *, as_typed: bool = False, progress: Progress = silent
    ) -> Floats:
        """How rude each message is: the `toxicity` of `rate`.

        Args:
            texts: Messages of any length. A long one scores as its worst passage.
            as_typed: Score the text as it stands, and not as `read` gives it.
            progress: Called with `(stage, done, total)`. Raising from it stops the work.
        """
        ratings = self.rate(texts, as_typed=as_typed, progress=progress)
        return ratings["toxicity"].to_numpy(copy=True)

    def kinds(
        self, texts: Iterable[str | None], *, as_typed: bool = False, progress: Progress = silent
    ) -> "pd.DataFrame":
        """What kind of abuse each message is: the other columns of `rate`.

        Args:
            texts: Messages of any length. A long one scores as its worst passage.
            as_typed: Score the text as it stands, and not as `read` gives it.
            progress: Called with `(stage, done, total)`. Raising from it stops the work.
        """
        return self.rate(texts, as_typed=as_typed, progress=progress).drop(columns="toxicity")

    def read(self, message: str) -> "Reading":
        """The message with its disguises undone: spacing, look-alike letters and the like.

        Args:
            message: One message, as it was typed.
        """
        card = self._model.card  # format 1 scores as it did when it was trained
        return self._read(message, respell=not card or card.folds_typing)

    def check(self, message: str, *, progress: Progress = silent) -> Check:
        """One message's score, with how it was read and where it is worst.

        Args:
            message: One message, as it was typed.
            progress: Called with `(stage, done, total)`. Raising from it stops the work.
        """
        readings = self._readings(message)
        if not readings[0].text:
            raise BabelscopeError("The message is blank. Give some text to check.")
        [(chosen, worst, kinds)] = self._settled([[each.text for each in readings]], progress)
        named = dict(zip(self.kind_names, kinds.tolist(), strict=True))
        return Check(readings[chosen], worst.score, worst.span, named)

    def sensitivity(self, passage: str) -> list[tuple["Span", float]]:
        """Where each token lies, and how sharply the score turns on it."""
        model = self._model
        [ids] = self._encode([passage])
        [(_, norms)] = model.batcher.run(
            [truncated(ids, model.tokenizer.limit)],
            lambda batch: _gradient_norms(model, batch[0], self._readout),
        )
        return list(zip(self._offsets(passage), norms[1:-1], strict=False))

    def _read(self, message: str, *, respell: bool) -> "Reading":
        from .disguises import Lexicon, read

        tokenizer = self._model.tokenizer
        if tokenizer not in _lexicons:
            # Held weakly, so that the lexicon goes when its model is unloaded.
            weak = weakref.proxy(tokenizer)
            _lexicons[tokenizer] = Lexicon(lambda: weak.vocabulary(), self._model.fingerprint)
        return read(message.strip(), _lexicons[tokenizer], respell=respell)

    def _readings(self, message: str) -> list["Reading"]:
        """One that changed script has a second reading, which keeps its Latin letters."""
        from .disguises import Disguise

        reading = self.read(message)
        changed_script = Disguise.TRANSLITERATION in reading.disguises
        return [reading, self._read(message, respell=False)] if changed_script else [reading]

    def _settled(
        self, readings: list[list[str]], progress: Progress
    ) -> list[tuple[int, "Passage", Floats]]:
        """Which reading of each message counts, and how it is judged."""
        judged, settled = iter(self._judged(list(chain(*readings)), progress)), []
        for texts in readings:
            found = [(number, *next(judged)) for number in range(len(texts))]
            plain = (each for each in found[1:] if each[1].score >= _PLAIN_AS_TYPED)
            settled.append(max([found[0], *plain], key=lambda each: each[1].score))
        return settled

    def _judged(self, texts: list[str], progress: Progress) -> list[tuple["Passage", Floats]]:
        """Each text's worst passage, and each kind's highest score in any of its windows."""
        from .passages import needs_second_look, reconsidered, sentences_in

        rated = self._rated([windows(ids, self._window) for ids in self._encode(texts)], progress)
        if self._model.card and self._model.card.folds_typing:  # format 1 gets no such look
            rated = self._undiluted(texts, rated, progress)
        found = [self._located(text, each[:, 0]) for text, each in zip(texts, rated, strict=True)]
        doubtful = {
            (row, index): sentences_in(texts[row], passages[index].span)
            for row, passages in enumerate(found)
            for index in needs_second_look(passages)
        }
        sentences = [[texts[row][a:b] for a, b in spans] for (row, _), spans in doubtful.items()]
        closer = self._rated_alone(sentences, progress)
        for ((row, index), spans), each in zip(doubtful.items(), closer, strict=True):
            found[row][index] = reconsidered(found[row][index], spans, each[:, 0])
        return [
            (max(passages, key=lambda passage: passage.score), each[:, 1:].max(axis=0))
            for passages, each in zip(found, rated, strict=True)
        ]

    def _undiluted(self, texts: list[str], rated: list[Floats], progress: Progress) -> list[Floats]:
        """A short message that passed takes on the ratings of its sentences that would not."""
        from .passages import NOTHING_HIDDEN, few_sentences

        sentences = [
            few_sentences(text)
            if len(each) == 1 and NOTHING_HIDDEN <= each[0, 0] < self.threshold
            else []
            for text, each in zip(texts, rated, strict=True)
        ]
        closer = self._rated_alone(sentences, progress)
        return [
            np.maximum(each, parts[parts[:, 0] >= self.threshold].max(axis=0, initial=0))
            for each, parts in zip(rated, closer, strict=True)
        ]

    def _rated_alone(self, sentences: list[list[str]], progress: Progress) -> list[Floats]:
        """The ratings of each passage's sentences."""
        ids = iter(self._encode(chain.from_iterable(sentences)))
        groups = [[truncated(next(ids), self._window) for _ in group] for group in sentences]
        return self._rated(groups, progress, "Looking closer")

    def _located(self, text: str, scores: Floats) -> list["Passage"]:
        """Each window's place in `text`, with its score."""
        from .passages import Passage

        spans = [(0, len(text))]
        if len(scores) > 1:
            tokens = self._offsets(text)
            spans = [
                (tokens[a][0], tokens[b - 1][1]) for a, b in window_spans(len(tokens), self._window)
            ]
        return list(map(Passage, spans, scores.tolist()))

    def _offsets(self, text: str) -> list["Span"]:
        """Where in `text` each token lies."""
        from .disguises import with_gestures_spelt

        spans = self._model.tokenizer.offsets(self._as_seen(text))
        return list(map(with_gestures_spelt(text).typed_span, spans))

    def _as_seen(self, text: str) -> str:
        from .disguises import with_gestures_spelt

        text = with_gestures_spelt(text).text
        return folded(text) if self._model.card and self._model.card.folds_typing else text

    def _encode(self, texts: Iterable[str]) -> list[TokenIds]:
        return self._model.tokenizer.encode(list(map(self._as_seen, texts)))

    def _rated(
        self, groups: list[list[TokenIds]], progress: Progress, stage: str = "Scoring"
    ) -> list[Floats]:
        """Each group's [passage, output] ratings."""
        rate = self._rate_passages
        ratings = self._run(
            chain.from_iterable(groups), partial(rate, self._bfloat16), progress, stage
        )
        if self._bfloat16:  # its rounding depends on the batch, and must not decide a verdict
            near = (ids for ids, each in ratings.items() if abs(each[0] - self.threshold) < _NEAR)
            ratings |= self._run(near, partial(rate, False), progress, "Looking closer")
        outputs = 1 + len(self.kind_names)
        return [np.reshape([ratings[ids] for ids in group], (-1, outputs)) for group in groups]

    def _run(
        self,
        passages: Iterable[TokenIds],
        compute: Callable[[list[TokenIds]], Floats],
        progress: Progress,
        stage: str,
    ) -> dict[TokenIds, Floats]:
        """What `compute` gives for each passage, in batches. One that recurs is run once."""
        distinct = list(dict.fromkeys(passages))
        results, done, total = {}, 0, sum(map(len, distinct))
        for batch, found in self._model.batcher.run(distinct, compute):
            for position, result in zip(batch, found, strict=True):
                results[distinct[position]] = result
                done += len(distinct[position])
            progress(stage, done, total)
        return results

    def _outputs(self, passages: list[TokenIds], bfloat16: bool = False) -> Floats:
        found = self._model.on_host(self._model.logits(passages, bfloat16), self.name)
        return found.astype(np.float64)

    def _rate_passages(self, bfloat16: bool, passages: list[TokenIds]) -> Floats:
        return self._readout.ratings(self._outputs(passages, bfloat16))


def _learned(training: Mapping[str, Any] | None) -> frozenset[str]:
    """In this run, and in those that it came after."""
    if not training:
        return frozenset()
    return _learned(training.get("after")).union(training.get("learned", ()))


def _gradient_norms(model: "LoadedModel", ids: TokenIds, readout: "Readout") -> list[float]:
    """The length of the rude logit's gradient at each token of layer 0."""
    import torch

    from ..model.forward import final_bos, pack

    assert model.classifier is not None
    with torch.inference_mode(False), torch.enable_grad():
        if model.card:
            batch = pack([ids], model.device)
            embedded = batch.embedded(model.backbone.embeddings).requires_grad_()
            [logits] = model.classifier(final_bos(model.backbone, batch, embedded))
        else:
            words = model.backbone.get_input_embeddings()(torch.tensor([ids], device=model.device))
            found = model.classifier(
                inputs_embeds=words.requires_grad_(), output_hidden_states=True
            )
            [logits], embedded = found.logits, found.hidden_states[0]
        rude = logits[list(readout.rude)].max() - (logits.mean() if readout.exclusive else 0)
        [gradient] = torch.autograd.grad(rude, embedded)
    norms: list[float] = gradient.float().norm(dim=-1).flatten().tolist()
    return norms
