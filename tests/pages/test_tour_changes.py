"""The tour and its report when a step fails, or the model changes under them."""

import shutil
import threading
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from babelscope.core import BabelscopeError
from babelscope.core.tour import STEPS, Models, rehearsal
from babelscope.core.tour.subject import Subject
from babelscope.pages.tour import preparation
from babelscope.pages.widgets import sharing


def settled(app, job):
    for each in app.run().session_state["job_slots"][job]._jobs.values():
        assert each.wait(60)
    assert not app.run().exception
    return app


def preparing(model):
    from babelscope.core.tour import STEPS, Models
    from babelscope.pages.tour import preparation

    preparation.carry_on(preparation.rehearsal_for(Models.of(model), STEPS[0]))


def choosing():
    import streamlit as st

    from babelscope.pages.tour import frame

    st.session_state["chosen"] = frame.chosen_models()


def report_button(model):
    from babelscope.core.tour import STEPS, Models
    from babelscope.pages.tour import preparation

    preparation.report_button(preparation.rehearsal_for(Models.of(model), STEPS[0]))


@pytest.fixture(autouse=True)
def on_own_machine(monkeypatch):
    monkeypatch.setattr(sharing, "note_visitor", lambda: False)


@pytest.mark.parametrize(("cancel", "missing"), [(False, "6"), (True, "6, 7")])
def test_unready_steps_are_named_and_resumed(tiny, cache, monkeypatch, cancel, missing):
    reached, released = threading.Event(), threading.Event()

    def measure(step, subject, progress):
        if step == STEPS[5] and not reached.is_set():
            reached.set()
            released.wait(60)
            progress("Embedding", 1, 2)
            raise BabelscopeError("No luck.")
        return {}

    monkeypatch.setattr(rehearsal, "measured", measure)
    monkeypatch.setattr(rehearsal.Rehearsal, "_warm_up", lambda *_: None)
    app = AppTest.from_function(preparing, args=[tiny], default_timeout=60).run()
    assert reached.wait(60)
    if cancel:
        [job] = app.session_state["job_slots"]["tour"]._jobs.values()
        job.cancel()
    released.set()
    assert settled(app, "tour").caption[0].value == f"Steps not ready: {missing}"
    app.button("tour-resume").click()
    assert not settled(app, "tour").caption
    assert len(app.session_state["tour-rehearsal"].ready) == len(STEPS)


@pytest.mark.parametrize(
    ("listed", "scoring", "exploring"),
    [
        ("", "detector", "xlm-r-toxic"),
        ("detector,xlm-r-toxic", "detector", "xlm-r-toxic"),
        ("detector,xlm-r", "detector", "detector"),
        ("minilm,detector,xlm-r-toxic", "minilm", "minilm"),
    ],
)
def test_the_tour_opens_on_no_model_but_those_offered(monkeypatch, listed, scoring, exploring):
    monkeypatch.setenv("BABELSCOPE_MODELS", listed)
    monkeypatch.setattr(sharing, "note_visitor", lambda: bool(listed))
    app = AppTest.from_function(choosing, default_timeout=60).run()
    assert app.session_state["chosen"] == Models(scoring, exploring)


def test_a_links_model_serves_every_step_and_its_label_goes_with_it():
    app = AppTest.from_function(choosing, default_timeout=60)
    app.query_params.update(model="mbert", toxic_label="LABEL_1")
    assert app.run().run().session_state["chosen"] == Models("mbert", "mbert", "LABEL_1")
    app.selectbox[0].select("minilm").run()
    assert app.session_state["chosen"] == Models("minilm", "minilm", None)


def test_a_folder_that_was_trained_into_again_gets_a_new_report(tiny, tmp_path, monkeypatch):
    folder, reported = str(shutil.copytree(tiny, tmp_path / "ours")), []

    def findings(models, _):
        reported.append(models.subject(scores=True).content)

    monkeypatch.setattr(preparation, "findings", findings)
    app = AppTest.from_function(report_button, args=[folder], default_timeout=60)
    app.session_state["report-awaited"] = True
    settled(app, "report")
    Path(folder, "model.safetensors").write_bytes(b"other weights")
    settled(app, "report")
    assert reported == [Subject.of(each).content for each in (tiny, folder)]
