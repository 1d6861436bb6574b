"""From sentences to a calibrated head."""

from collections import Counter
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax

from ...arrays import Floats, Integers
from ...languages import UNDETERMINED
from ...progress import Progress, silent
from ..head import Head
from ..scripts import SCRIPTS, letters_by_script
from ..vocabulary import Tokens, Vocabulary
from .fragments import Fragments
from .network import fit
from .sentences import CALIBRATION, TRAINING
from .settings import Settings

_LEAST_SCRIPT_SHARE = 0.08
_SCORED_AT_ONCE = 2048


def train(
    sentences: pd.DataFrame,
    prior: dict[str, float],
    settings: Settings,
    progress: Progress = silent,
) -> Head:
    """`prior` names the languages, and ends with `und`. The test part is never read."""
    vocabulary = Vocabulary.shared(progress)
    progress("Cleaning sentences", 0, 0)
    training, held_out = (
        Fragments(sentences[sentences["part"] == part], settings.seed)
        for part in (TRAINING, CALIBRATION)
    )
    scripts = {code: _scripts(training, code) for code in prior}
    shares = _training_shares(prior, scripts)
    tokens, labels = _examples(training, prior, shares * settings.fragments, vocabulary, progress)
    tensors = fit(tokens, labels, shares, vocabulary.vectors, settings, progress)
    head = Head(scripts, list(prior.values()), [1.0, 0.0], asdict(settings), tensors)
    counts = np.array(head.prior) * settings.calibration_fragments
    return calibrated(head, *_examples(held_out, prior, counts, vocabulary, progress), vocabulary)


def calibrated(head: Head, tokens: Tokens, labels: Integers, vocabulary: Vocabulary) -> Head:
    """With the sharpness that makes these fragments' languages likeliest."""
    rows = np.arange(len(labels))
    batches = np.array_split(rows, -(-len(rows) // _SCORED_AT_ONCE))
    scores = np.vstack([head.scores(tokens.take(each), vocabulary.vectors) for each in batches])

    def loss(sharpness: Floats) -> float:
        logits = replace(head, sharpness=list(sharpness)).logits(scores, tokens.lengths)
        return float(-log_softmax(logits, axis=1)[rows, labels].mean())

    best = minimize(loss, [1.0, 0.0], method="L-BFGS-B", bounds=[(0.1, 3), (-0.5, 0.5)], tol=1e-5)
    record = head.training | {"held_out_log_loss": round(float(best.fun), 4)}
    return replace(head, sharpness=best.x.round(4).tolist(), training=record)


def _scripts(fragments: Fragments, code: str) -> list[str]:
    if code == UNDETERMINED:
        return ["Latin", "Cyrillic"]
    [letters] = letters_by_script([fragments.own_text(code)])
    return [SCRIPTS[n] for n in np.flatnonzero(letters > _LEAST_SCRIPT_SHARE * letters.sum())]


def _training_shares(prior: dict[str, float], scripts: dict[str, list[str]]) -> Floats:
    """Flatter than the prior, and small where the script alone gives the language away."""
    writers = Counter(script for used in scripts.values() for script in used)
    rivals = np.array([max(writers[script] for script in scripts[code]) for code in prior])
    weights = np.array(list(prior.values())) ** 0.4 * np.minimum(rivals, 5)
    shares: Floats = weights / weights.sum()
    return shares


def _examples(
    fragments: Fragments,
    prior: dict[str, float],
    counts: Floats,
    vocabulary: Vocabulary,
    progress: Progress,
) -> tuple[Tokens, Integers]:
    parts, sizes = [], np.ceil(counts).astype(int)
    for done, (code, size) in enumerate(zip(prior, sizes, strict=True)):
        progress("Cutting fragments", done, len(prior))
        parts.append(vocabulary.tokens(fragments.draw(code, size)))
    ids, lengths = zip(*((part.ids, part.lengths) for part in parts), strict=True)
    return Tokens(np.concatenate(ids), np.concatenate(lengths)), np.arange(len(sizes)).repeat(sizes)
