"""From sentences to a calibrated head."""

from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag

from ...arrays import Floats, Integers, Vectors
from ...languages import UNDETERMINED
from ...progress import Progress, silent
from ..cleaning import SCRIPTS, letters_by_script
from ..head import Head, Tokens, Vocabulary
from .data import CALIBRATION, TRAINING, Fragments

_LEAST_SCRIPT_SHARE = 0.08
_SCORED_AT_ONCE = 2048
_WHITENING_SAMPLE = 30_000


@dataclass(frozen=True)
class Settings:
    fragments: int = 1_600_000
    calibration_fragments: int = 40_000
    token_features: int = 256
    pair_features: int = 128
    steps: int = 2400
    batch_size: int = 1024
    learning_rate: float = 5e-3
    weight_decay: float = 0.1
    blur: float = 0.4
    seed: int = 0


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


class Network(nn.Module):
    def __init__(self, width: int, languages: int, settings: Settings) -> None:
        super().__init__()
        self.token = nn.Linear(width, settings.token_features)
        self.pair = nn.Linear(settings.token_features, 2 * settings.pair_features)
        self.output = nn.Linear(settings.token_features + settings.pair_features, languages)

    def forward(self, vectors: Tensor, own: Tensor, before: Tensor, starts: Tensor) -> Tensor:
        single = self.token(vectors).relu()
        first, second = self.pair(single).chunk(2, dim=1)
        pairs = (first.index_select(0, before) + second.index_select(0, own)).relu()
        sums = [
            embedding_bag(own, single, starts, mode="sum"),
            embedding_bag(torch.arange(len(own)), pairs, starts, mode="sum"),
        ]
        lengths = starts.diff(append=torch.tensor([len(own)]))
        scores: Tensor = self.output(torch.cat(sums, dim=1) / lengths.sqrt()[:, None])
        return scores


def fit(
    tokens: Tokens,
    labels: Integers,
    shares: Floats,
    vectors: Vectors,
    settings: Settings,
    progress: Progress,
) -> dict[str, Vectors]:
    """The head's tensors. `shares` says how often each language is among the labels."""
    torch.manual_seed(settings.seed)
    chance = np.random.default_rng(settings.seed)
    seen, renumbered = np.unique(tokens.ids, return_inverse=True)
    tokens, inputs = Tokens(renumbered, tokens.lengths), torch.from_numpy(vectors[seen])
    mean, whitening = _whitening(inputs[torch.randperm(len(inputs))[:_WHITENING_SAMPLE]])
    inputs = inputs.sub_(mean) @ whitening
    # Blurred vectors teach it about a token's neighbours, which is where unseen words lie.
    blur = settings.blur * torch.randn_like(inputs)

    network = Network(inputs.shape[1], len(shares), settings)
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=settings.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.learning_rate, settings.steps, pct_start=0.05, anneal_strategy="linear"
    )
    # With the shares added here, the scores themselves hold only the evidence.
    offsets, waiting = torch.tensor(np.log(shares), dtype=torch.float32), np.empty(0, np.int64)
    for step in range(settings.steps):
        progress("Training", step, settings.steps)
        if len(waiting) < settings.batch_size:
            waiting = chance.permutation(len(labels))
        rows, waiting = np.split(waiting, [settings.batch_size])
        batch = tokens.take(rows)
        ids, own, before, starts = map(torch.from_numpy, (*batch.distinct(), batch.starts))
        blurred = inputs.index_select(0, ids)
        blurred += blur[chance.integers(len(blur) - len(ids) + 1) :][: len(ids)]
        scores = network(blurred, own, before, starts)
        optimiser.zero_grad()
        cross_entropy(scores + offsets, torch.from_numpy(labels[rows])).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()

    tensors = network.state_dict()
    tensors["token.weight"] = tensors["token.weight"] @ whitening.T
    tensors["token.bias"] = tensors["token.bias"] - tensors["token.weight"] @ mean
    return {name: tensor.numpy() for name, tensor in tensors.items()}


def _whitening(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """Only the strongest directions are damped: many of them are the languages themselves."""
    variances, directions = torch.linalg.eigh(vectors.T.cov())
    return vectors.mean(dim=0), directions / (variances + 4 * variances.mean()).sqrt() * 5**0.5
