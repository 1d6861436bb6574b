"""Where the arithmetic runs."""

import torch

from .. import settings
from ..errors import BabelscopeError


def choose_device(wanted: str | None = None) -> torch.device:
    """The device asked for, here or in the settings; else CUDA, then Apple's MPS, then the CPU."""
    wanted = (wanted or settings.device()).lower()
    present = _present_devices()
    name = present[0] if wanted == "auto" else {"cuda": "cuda:0"}.get(wanted, wanted)
    if name not in present:
        raise BabelscopeError(
            f"This machine has no device '{wanted}'. Use one of: auto, {', '.join(present)}."
        )
    return torch.device(name)


def choose_dtype(device: torch.device, half: bool | None = None) -> torch.dtype:
    """Float32, unless half precision is asked for, here or in the settings."""
    if not (settings.half_precision() if half is None else half):
        return torch.float32
    if device.type == "cpu":
        raise BabelscopeError(
            "Half precision needs a GPU, and this runs on the CPU. Unset BABELSCOPE_HALF, "
            "or leave out half=True."
        )
    return torch.float16


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (CUDA)"
    return "Apple GPU (MPS)" if device.type == "mps" else "CPU"


def is_out_of_memory(error: RuntimeError) -> bool:
    # MPS raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error).lower()


def _present_devices() -> list[str]:
    cuda = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    mps = ["mps"] if torch.backends.mps.is_available() else []
    return [*(f"cuda:{index}" for index in cuda), *mps, "cpu"]
