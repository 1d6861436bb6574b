"""Editing a detector's head, so that it learns new labels and holds its outputs elsewhere.

Everything here works on BOS vectors, [passage, dimension]. The edit has two steps: what the labels
have in common goes into the output layer, and each one that is still wrong gets a hidden unit.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, optimize
from scipy.special import expit

from ..arrays import Booleans, Floats, Integers

# What a change costs: its mean square on replayed text, in logits, against one label's loss.
_STIFFNESS = 500
# Shares of the mean variance that are added in every direction, also where replay has none.
_STEP_SHRINKAGE, _KEY_SHRINKAGE, _PRUNING_SHRINKAGE = 0.2, 0.02, 0.01
_LABELLED_WEIGHT = 0.005  # of each labelled row in a key's regression, where all replay weighs 1
_EDGE = 0.65  # a unit is half on at this likeness to its message, whose own likeness is 1
_STEEPNESS = 5.5
_DAMPING = 0.03  # so that two look-alikes with opposite labels do not get huge weights


@dataclass(frozen=True, eq=False)
class HeadWeights:
    """A dense layer, a tanh and an output layer, whose first logit is rudeness."""

    dense: Floats
    dense_bias: Floats
    out: Floats
    out_bias: Floats
    memories: tuple[int, ...] = ()
    """The hidden units that each remember one passage."""

    @property
    def room(self) -> int:
        """How many more it can remember. Half of the units are enough to carry the outputs."""
        return len(self.dense) // 2 - len(self.memories)

    def hidden(self, vectors: Floats) -> Floats:
        return np.tanh(vectors @ self.dense.T + self.dense_bias)

    def logits(self, vectors: Floats) -> Floats:
        return self.hidden(vectors) @ self.out.T + self.out_bias

    def stepped(self, step: Floats) -> "HeadWeights":
        """With `step` added to the weights of rudeness, and its last value to the bias."""
        out, out_bias = self.out.copy(), self.out_bias.copy()
        out[0] += step[:-1]
        out_bias[0] += step[-1]
        return replace(self, out=out, out_bias=out_bias)


def general_step(head: HeadWeights, vectors: Floats, rude: Booleans, replay: Floats) -> Floats:
    """Logistic regression from the present scores, penalised for moving those of `replay`.

    Corrections are no fair sample: most have one label, and the higher the score, the more often
    they are harmless. An offset and a slope absorb that during the fit, and are then thrown away.
    """
    hidden, replayed = (np.c_[head.hidden(v), np.ones(len(v))] for v in (vectors, replay))
    root = linalg.cholesky(_STIFFNESS * _moments(replayed, _STEP_SHRINKAGE))
    logits = head.logits(vectors)[:, 0]
    # In these coordinates the penalty is a plain sum of squares.
    whitened = linalg.solve_triangular(root, hidden.T, trans="T").T
    features = np.c_[whitened, np.ones(len(logits)), logits]

    def loss(weights: Floats) -> tuple[float, Floats]:
        moved = logits + features @ weights
        value = (np.logaddexp(0, moved) - rude * moved).sum() + weights @ weights / 2
        return value, features.T @ (expit(moved) - rude) + weights

    fitted = optimize.minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B")
    return np.asarray(linalg.solve_triangular(root, fitted.x[:-2]))


def remembering(
    head: HeadWeights, vectors: Floats, chosen: Integers, goals: Floats, replay: Floats
) -> HeadWeights:
    """Gives each `chosen` row of `vectors` a unit that takes it, and near copies, to its goal."""
    if not len(chosen):
        return head
    head, units = _with_free_units(head, len(chosen), np.r_[replay, vectors])

    # A key is the ridge regression that tells one row from the other labelled and replayed ones.
    centre = replay.mean(axis=0)
    centred = vectors - centre
    moments = _moments(replay - centre, _KEY_SHRINKAGE) + _LABELLED_WEIGHT * centred.T @ centred
    keys = linalg.solve(moments, centred[chosen].T, assume_a="pos").T
    keys /= (keys * centred[chosen]).sum(axis=1, keepdims=True)
    dense, dense_bias = head.dense.copy(), head.dense_bias.copy()
    dense[units], dense_bias[units] = _STEEPNESS * keys, -_STEEPNESS * (keys @ centre + _EDGE)
    head = replace(head, dense=dense, dense_bias=dense_bias, memories=(*head.memories, *units))

    # A unit that is off gives -1, which the bias cancels.
    on = 1 + head.hidden(vectors[chosen])[:, units]
    lacking = goals - head.logits(vectors[chosen])[:, 0]
    pushes = linalg.solve(on.T @ on + _DAMPING * np.eye(len(units)), on.T @ lacking)
    step = np.zeros(len(dense) + 1)
    step[units], step[-1] = pushes, pushes.sum()
    return head.stepped(step)


def _with_free_units(
    head: HeadWeights, count: int, vectors: Floats
) -> tuple[HeadWeights, list[int]]:
    """Optimal brain surgeon: frees the units that matter least, and the others take over."""
    ordinary = np.setdiff1d(np.arange(len(head.dense)), head.memories)
    hidden = head.hidden(vectors)
    mean = hidden.mean(axis=0)
    inverse = linalg.inv(_moments((hidden - mean)[:, ordinary], _PRUNING_SHRINKAGE))
    weights, free = head.out[:, ordinary], np.zeros(len(ordinary), dtype=bool)
    for _ in range(count):
        kept = np.flatnonzero(~free)
        unit = kept[np.argmin((weights[:, kept] ** 2).sum(axis=0) / inverse[kept, kept])]
        shares = inverse[unit] / inverse[unit, unit]
        weights -= np.outer(weights[:, unit], shares)
        inverse -= np.outer(inverse[unit], shares)
        free[unit] = True
    out = head.out.copy()
    out[:, ordinary] = weights * ~free
    pruned = replace(head, out=out, out_bias=head.out_bias + (head.out - out) @ mean)
    return pruned, ordinary[free].tolist()


def _moments(rows: Floats, shrinkage: float) -> Floats:
    moments = rows.T @ rows / len(rows)
    return np.asarray(moments + shrinkage * moments.diagonal().mean() * np.eye(len(moments)))
