"""Saving a run so that the same command can resume it."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import torch

from ..errors import BabelscopeError
from ..files import atomic_path

FILE = "checkpoint.pt"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str
    """A digest of the examples and settings. Only the same run may resume."""
    optimizer: torch.optim.Optimizer

    def save(self, step: int) -> None:
        state = {
            "format_version": FORMAT_VERSION,
            "run": self.run,
            "step": step,
            "parameters": [value.detach() for value in self._parameters()],
            "optimizer": self.optimizer.state_dict(),
        }
        with atomic_path(self.path) as scratch, scratch.open("wb") as file:
            torch.save(state, file)

    def restore(self) -> int:
        """Returns how many steps are already done."""
        if not self.path.exists():
            return 0
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise BabelscopeError(f"{self.path} is damaged. Delete it to start over.") from error
        if (state["format_version"], state["run"]) != (FORMAT_VERSION, self.run):
            raise BabelscopeError(
                f"{self.path} is from a run with other data or settings. Repeat that command to "
                "resume it, choose another --output, or delete the file."
            )
        with torch.no_grad():
            for value, saved in zip(self._parameters(), state["parameters"], strict=True):
                value.copy_(saved)
        self.optimizer.load_state_dict(state["optimizer"])
        return int(state["step"])

    def _parameters(self) -> list[torch.Tensor]:
        return [value for group in self.optimizer.param_groups for value in group["params"]]
