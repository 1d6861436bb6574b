"""How likely a string is to be language, in any language, going by a tokenizer's vocabulary."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .scripts import folded, is_unspaced
from .targets import TARGETS

Options = Mapping[str, float]
"""What one typed character, or one gap, may stand for, each with a penalty."""

# Costs are negative log-probabilities. A common word costs about 7, and a rare one 14.
_UNKNOWN_CHARACTER = 18.0
_TARGET = 11.0
_INSIDE_A_WORD = 1.0  # favours whole words over strings of pieces
_BEAM = 32


class _Path(NamedTuple):
    cost: float
    choice: str
    before: "_Path | None"


class Lexicon:
    """`pieces` gives each piece's cost, with a space in front of those that begin a word.

    It is called on first need, as most messages raise no question.
    """

    def __init__(self, pieces: Callable[[], Iterable[tuple[str, float]]]) -> None:
        self._pieces = pieces

    def knows(self, word: str) -> bool:
        return f" {folded(word)}" in self._costs

    def cost(self, text: str) -> float:
        return self.cheapest([{character: 0} for character in folded(text)])[1]

    def cheapest(self, slots: Sequence[Options]) -> tuple[list[str], float]:
        """A choice for each slot, by Viterbi's algorithm. A state is an unfinished piece."""
        paths = self._advanced({"": _Path(0, "", None)}, " ")
        for options in slots:
            reached: dict[str, _Path] = {}
            for choice, penalty in options.items():
                branch = {
                    piece: _Path(path.cost + penalty, choice, path) for piece, path in paths.items()
                }
                for character in choice:
                    branch = self._advanced(branch, character)
                for piece, path in branch.items():
                    if piece not in reached or path.cost < reached[piece].cost:
                        reached[piece] = path
            if len(reached) > _BEAM:
                kept = sorted(reached, key=lambda piece: (bool(piece), reached[piece].cost))
                reached = {piece: reached[piece] for piece in kept[:_BEAM]}
            paths = reached
        path, choices = paths[""], []
        while path.before:
            choices.append(path.choice)
            path = path.before
        return choices[::-1], paths[""].cost

    def _advanced(self, paths: dict[str, _Path], character: str) -> dict[str, _Path]:
        costs, ordered = self._costs, self._ordered
        advanced, best, least = {}, paths[""], paths[""].cost + _UNKNOWN_CHARACTER
        for piece, path in paths.items():
            piece += character
            place = bisect_left(ordered, piece)
            if place < len(ordered) and ordered[place].startswith(piece):
                advanced[piece] = path
                if (cost := path.cost + costs.get(piece, math.inf)) < least:
                    best, least = path, cost
        advanced[""] = _Path(least, best.choice, best.before)
        return advanced

    @cached_property
    def _costs(self) -> dict[str, float]:
        costs = {" ": _UNKNOWN_CHARACTER / 4}
        targets = [(word if is_unspaced(word) else f" {word}", _TARGET) for word in TARGETS]
        for spelling, cost in (*self._pieces(), *targets):
            piece = folded(spelling)
            cost += _INSIDE_A_WORD * piece[:1].isalpha()
            costs[piece] = min(cost, costs.get(piece, cost))
        return costs

    @cached_property
    def _ordered(self) -> list[str]:
        return sorted(self._costs)


def plausible(cost: float, letters: int, *, leniently: bool = False) -> bool:
    """Whether a reading costs no more than real words of its length tend to."""
    return cost <= (14 + 3.5 * letters if leniently else 8 + 2.4 * letters)
