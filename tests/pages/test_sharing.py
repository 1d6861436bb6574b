"""Which models a visitor may use, and what they are told."""

import os
import shutil
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from babelscope.core import BabelscopeError
from babelscope.core.corpora.downloads import published_files
from babelscope.core.errors import on_shared_server
from babelscope.core.model.names import listed_models
from babelscope.core.progress import silent

PICK = """
from babelscope.pages.widgets import model
model.exploring_model(), model.second_model_picker("versus", default="xlm-r")
"""
LOAD = """
import streamlit as st
from babelscope.core import BabelscopeError
from babelscope.pages.widgets import model
try:
    st.text(model.load_encoders(st.query_params["name"])[0].name)
except BabelscopeError as error:
    st.error(error)
"""


@pytest.fixture
def visitor(monkeypatch):
    monkeypatch.setattr(type(st.context), "cookies", {})


def visit(script, **link):
    page = AppTest.from_string(script, default_timeout=120)
    page.query_params.update(link)
    while page.run().get("progress"):
        pass
    assert not page.exception
    return page


def test_the_owner_may_name_any_model():
    assert visit(PICK, model="/my/model").selectbox("model").value == "/my/model"


def test_a_visitors_link_cannot_name_another_model(visitor):
    page = visit(PICK, model="/my/model", versus="mbert")
    ours = ["detector", "xlm-r-toxic", "xlm-r"]
    assert [(box.value, box.options) for box in page.selectbox] == [
        ("xlm-r-toxic", ours),
        ("xlm-r", ["none", *ours]),
    ]
    assert "does not offer" in page.toast[0].value


def test_the_list_holds_for_the_owner_too_and_hides_where_its_models_are(tiny, monkeypatch):
    monkeypatch.setenv("BABELSCOPE_MODELS", f"ours={tiny}, minilm")
    assert [box.value for box in visit(PICK).selectbox] == ["ours", "none"]
    assert visit(LOAD, name="ours").text[0].value == "ours"
    for name in (tiny, "detector"):
        assert visit(LOAD, name=name).error[0].value.endswith("Choose one of: ours, minilm.")


@pytest.mark.parametrize(
    "spoil", [shutil.rmtree, lambda folder: Path(folder, "model.safetensors").write_text("oops")]
)
def test_a_broken_model_is_explained_in_the_log_and_not_to_the_visitor(
    visitor, make_model, tmp_path, monkeypatch, caplog, spoil
):
    monkeypatch.setenv("BABELSCOPE_MODELS", f"ours={make_model(folder=tmp_path / 'secret')}")
    spoil(tmp_path / "secret")
    told = visit(LOAD, name="ours").error[0].value
    assert told.startswith("Could not load ours")
    assert "secret" not in told
    assert "secret" in caplog.text


def test_a_visitor_does_not_learn_where_the_mirror_is(cache, caplog):
    before = on_shared_server.set(True)
    with pytest.raises(BabelscopeError, match="tell whoever runs this server") as refusal:
        published_files("ntrex")["fr"][0].read(silent)
    on_shared_server.reset(before)
    assert "/" not in str(refusal.value)
    assert os.environ["BABELSCOPE_MIRROR"] in caplog.text


def test_a_listed_folder_goes_by_its_last_name(monkeypatch, tmp_path):
    (tmp_path / "runs" / "v2").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BABELSCOPE_MODELS", "mbert, org/model,/srv/lr=3/v1/,runs/v2,b = org/b,")
    assert list(listed_models()) == ["mbert", "org/model", "v1", "v2", "b"]


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ("/no/such/folder", "is not a folder"),
        ("xlm-r=org/other", "cannot call org/other 'xlm-r'"),
        ("/a/v1,/b/v1", "cannot call /b/v1 'v1'"),
        (",", "empty list"),
    ],
)
def test_a_wrong_list_stops_the_server_from_starting(babelscope, monkeypatch, models, message):
    monkeypatch.setenv("BABELSCOPE_MODELS", "")
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("it started"))
    result = babelscope("app", "--models", models)
    assert result.code == 1
    assert message in result.err
