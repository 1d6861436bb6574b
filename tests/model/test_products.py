import pytest
import torch

from babelscope.core.model import products


@pytest.mark.parametrize("always_prepack", [False, True])
@pytest.mark.parametrize("tokens", [1, 96, 97, 700])
def test_every_way_gives_the_layers_own_product(tokens, always_prepack, monkeypatch):
    monkeypatch.setattr(products, "_ALWAYS_PREPACK", always_prepack)
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(48, 80), torch.randn(tokens, 48)
    with torch.inference_mode():
        torch.testing.assert_close(products.dense(layer, states), layer(states))
