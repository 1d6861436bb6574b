"""Where the arithmetic runs, and batches that fit there."""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from .. import settings
from ..errors import BabelscopeError, first_line
from ..runtime.jobs import TURNS, in_long_job
from . import matmul
from .tokens import TokenIds

Result = TypeVar("Result")

# Larger batches gain little on a CPU, and their memory may be paged in anew for every layer.
_BATCH_TOKENS = {"cpu": 768, "mps": 4096, "cuda": 16384}
_LAST_BATCH_STRETCH = 1.25  # a few leftover tokens would cost a pass of their own
_TYPED_TOKENS = 2048  # about as much as anyone types or pastes at once
_working: set[str] = set()
_log = logging.getLogger(__name__)


def choose_device(wanted: str | None = None) -> torch.device:
    """The device asked for, here or in the settings; else the first GPU that works, or the CPU."""
    wanted, gpus = (wanted or settings.device()).lower(), _gpus()
    if wanted == "auto":
        return torch.device(_first_usable(gpus))
    name = {"cuda": "cuda:0"}.get(wanted, wanted)
    if name not in (*gpus, "cpu"):
        raise BabelscopeError(
            f"This machine has no device '{wanted}'. "
            f"Use one of: {', '.join(['auto', *gpus, 'cpu'])}."
        )
    if name in gpus and (fault := _fault_of(name)):
        raise BabelscopeError(
            f"This build of PyTorch cannot run on {name} ({fault}). "
            "Install one that supports the card, or set BABELSCOPE_DEVICE=cpu."
        )
    return torch.device(name)


def choose_dtype(device: torch.device, half: bool | None) -> torch.dtype:
    """What products are made in: float32, unless half precision is asked for."""
    if not half:
        return torch.float32
    if device.type == "cpu" and not matmul.has_bfloat16():
        raise BabelscopeError(
            "Half precision needs a GPU, or a processor with bfloat16. Unset BABELSCOPE_HALF, "
            "or leave out half=True."
        )
    return torch.bfloat16 if device.type == "cpu" else torch.float16


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (CUDA)"
    if device.type == "mps":
        return "Apple GPU (MPS)"
    passed_over = settings.device() == "auto" and _gpus() and _first_usable(_gpus()) == "cpu"
    return "CPU, as PyTorch cannot use this GPU" if passed_over else "CPU"


def is_out_of_memory(error: RuntimeError) -> bool:
    # MPS raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error).lower()


def _gpus() -> tuple[str, ...]:
    cuda = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    mps = ["mps"] if torch.backends.mps.is_available() else []
    return (*(f"cuda:{index}" for index in cuda), *mps)


@functools.cache  # so that it is said once
def _first_usable(gpus: tuple[str, ...]) -> str:
    for name in gpus:
        if (fault := _fault_of(name)) is None:
            return name
        _log.warning(
            f"This build of PyTorch cannot run on {name} ({fault}), so it is not used. "
            "Install one that supports the card."
        )
    return "cpu"


def _fault_of(gpu: str) -> str | None:
    """PyTorch lists every card that has a driver, also those that it has no kernels for."""
    if gpu not in _working:
        try:
            with TURNS.take(urgent=True):
                square = torch.ones(8, 8, device=gpu)
                (square @ square).sum().item()
        except RuntimeError as error:
            return first_line(error)
        _working.add(gpu)
    return None


class Batcher:
    def __init__(self, device: torch.device) -> None:
        self.batch_tokens = _BATCH_TOKENS[device.type]

    def run(
        self, sequences: Sequence[TokenIds], compute: Callable[[list[TokenIds]], Result]
    ) -> Iterator[tuple[list[int], Result]]:
        """Yield each batch's positions in `sequences` with its result, longest sequences first."""
        waiting = sorted(range(len(sequences)), key=lambda i: -len(sequences[i]))
        urgent = sum(map(len, sequences)) <= _TYPED_TOKENS and not in_long_job.get()
        start = 0
        while start < len(waiting):
            longest = len(sequences[waiting[start]])
            count = max(1, self.batch_tokens // longest)
            if len(waiting) - start <= count * _LAST_BATCH_STRETCH:
                count = len(waiting) - start
            batch = waiting[start : start + count]
            try:
                with TURNS.take(urgent=urgent), torch.inference_mode():
                    result = compute([sequences[i] for i in batch])
            except RuntimeError as error:
                self._shrink_after(error, len(batch), longest)
                continue
            start += len(batch)
            yield batch, result

    def _shrink_after(self, error: RuntimeError, count: int, longest: int) -> None:
        """Halve the batch that ran out of memory. Any other error is raised again."""
        if not is_out_of_memory(error):
            raise error
        if count == 1:
            raise BabelscopeError(
                "The GPU has no memory left for even one text. Close other programs that use it, "
                "lower the token limit, or set BABELSCOPE_DEVICE=cpu."
            ) from error
        self.batch_tokens = count * longest // 2
