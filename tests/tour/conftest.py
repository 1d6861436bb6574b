import pytest
import torch

from babelscope.core.model.adapter import Adapter, Card, Head
from babelscope.core.tour.subject import Subject


@pytest.fixture(scope="session")
def tuned(tiny, tmp_path_factory):
    """A detector whose base is a folder, and whose last layer alone has changed."""
    folder, layer = tmp_path_factory.mktemp("tuned"), "encoder.layer.2.output.dense"
    torch.manual_seed(0)
    tensors = {f"head.{name}": value for name, value in Head(32, 1).state_dict().items()}
    tensors |= {f"{layer}.lora_A": torch.randn(2, 64), f"{layer}.lora_B": torch.randn(32, 2)}
    Adapter(Card(tiny, None, 2, 1, 64, 0.5, {}), tensors).write(folder)
    return Subject.of(str(folder))
