import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.model.forward import hidden_states, pack
from babelscope.core.model.loading import open_base
from babelscope.core.model.tokens import TransformersTokenizer
from babelscope.core.model.xlm_roberta import XlmRoberta
from babelscope.core.progress import silent

AWKWARD = [
    *("", " two  spaces\n", "ＦＵＬＬ ﬁ ½ 🙂", "<s> <pad> a <mask> </s>", "word " * 600),
    *("glued</s>together<mask>here", "＜unk＞word＜s＞word", "un𐍈𐍈known", "a▁marked▁word"),
    "Internationalisierungsbestrebungen opportunities responsabilidade",
]


def test_every_layer_equals_that_of_transformers(tiny):
    ids = (0, 40, 1, 75, 300, 2)  # a typed "<pad>" has no position of its own
    expected = transformers.AutoModel.from_pretrained(tiny)(
        torch.tensor([ids]), output_hidden_states=True
    )
    found = hidden_states(XlmRoberta(Path(tiny)), pack([ids], torch.device("cpu")))
    torch.testing.assert_close(torch.stack(list(found)), torch.cat(expected.hidden_states))


@pytest.mark.parametrize("name", ["xlm-r-toxic", "detector"])
def test_tokens_equal_those_of_transformers(name, real_model, request):
    if name == "detector":
        request.getfixturevalue("real_detector")
    base, folder, _ = open_base(name, silent)
    assert isinstance(base.backbone, XlmRoberta)
    ours = base.tokenizer
    theirs = TransformersTokenizer(transformers.AutoTokenizer.from_pretrained(folder), 512)
    texts = [*starter_sentences().head(40).to_numpy().ravel(), *AWKWARD]
    expected = theirs.encode(texts)
    assert [ours.encode([text])[0] for text in texts] == ours.encode(texts) == expected
    assert list(map(ours.offsets, texts)) == list(map(theirs.offsets, texts))
    assert list(map(ours.pieces, expected)) == list(map(theirs.pieces, expected))
    assert ours.limit == theirs.limit
    ours.encode(["enough text to index every piece " * 10_000])
    assert ours.encode(texts) == expected


def test_scoring_does_not_import_transformers(real_detector):
    program = (
        "import sys; from babelscope.core import Detector; Detector.load().score(['hello']); "
        "sys.exit('transformers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
