"""What decides a training run, apart from its examples."""

from dataclasses import dataclass

from ..errors import BabelscopeError
from ..model.names import BASE_MODEL
from ..settings import MAX_SEED

_POSITIVE = ("epochs", "batch_size", "learning_rate", "rank", "layers", "max_tokens", "held_out")


@dataclass(frozen=True)
class TrainingSettings:
    model: str = BASE_MODEL
    """An encoder to start from, or a detector to go on from, which keeps its rank and layers."""
    seed: int = 0
    epochs: float = 3
    """Passes over the rows. A fraction of one makes a short trial of a recipe."""
    batch_size: int = 16
    learning_rate: float = 5e-4
    rank: int = 16
    layers: int = 9
    """How many blocks learn, counted from the top."""
    word_rank: int = 0
    """Above 0, the word vectors learn too, which many rows or rare words call for."""
    max_tokens: int = 128
    held_out: float = 0.15
    """The share of rows kept for validation, calibration and the threshold."""
    bfloat16: bool = False
    """Learn in mixed precision, which is faster where the processor has bfloat16 instructions."""
    int8: bool = False
    """Multiply by the frozen weights in 8-bit integers, which is faster on any other x86 CPU."""

    def __post_init__(self) -> None:
        for name in _POSITIVE:
            if not (value := getattr(self, name)) > 0:
                raise BabelscopeError(f"{name} is {value}. Make it greater than 0.")
        if self.word_rank < 0:
            raise BabelscopeError(f"word_rank is {self.word_rank}. Make it 0 or more.")
        if not 0 <= self.seed <= MAX_SEED:
            raise BabelscopeError(f"seed is {self.seed}. Choose from 0 to {MAX_SEED}.")
        if self.batch_size < 4:
            raise BabelscopeError(f"batch_size is {self.batch_size}. Make it at least 4.")
        if self.held_out > 0.5:
            raise BabelscopeError(f"held_out is {self.held_out}. Make it at most 0.5.")
