"""The tour and its report when a step fails, or the model changes under them."""

import shutil
import threading
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from babelscope.core import BabelscopeError
from babelscope.core.tour import STEPS, Subject, rehearsal
from babelscope.pages.tour import report


def settled(app, job):
    for each in app.run().session_state["job_slots"][job]._jobs.values():
        assert each.wait(60)
    assert not app.run().exception
    return app


def preparing(model):
    from babelscope.core.tour import STEPS
    from babelscope.pages.tour import preparation

    preparation.carry_on(preparation.rehearsal_for(model, STEPS[0]))


def top_bar():
    from babelscope.core.tour import STEPS
    from babelscope.pages.tour import frame

    frame.top_bar(STEPS[0])


def report_button(model):
    from babelscope.pages.tour.report import report_button

    report_button(model)


@pytest.fixture(autouse=True)
def on_own_machine(monkeypatch):
    monkeypatch.setattr(report.sharing, "note_visitor", lambda: False)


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


def test_the_label_goes_when_the_model_changes(monkeypatch):
    monkeypatch.setattr(Subject, "at_hand", lambda *_, **__: None)
    app = AppTest.from_function(top_bar, default_timeout=60)
    app.query_params["toxic_label"] = "LABEL_1"
    assert "toxic_label" in app.run().run().query_params
    assert "toxic_label" not in app.selectbox("model").select("minilm").run().query_params
    assert not app.exception


def test_a_folder_that_was_trained_into_again_gets_a_new_report(tiny, tmp_path, monkeypatch):
    folder, reported = str(shutil.copytree(tiny, tmp_path / "ours")), []
    monkeypatch.setattr(report, "findings", lambda subject, _: reported.append(subject.content))
    app = AppTest.from_function(report_button, args=[folder], default_timeout=60)
    app.session_state["report-awaited"] = True
    settled(app, "report")
    Path(folder, "model.safetensors").write_bytes(b"other weights")
    settled(app, "report")
    assert reported == [Subject.of(each).content for each in (tiny, folder)]
