import threading
from types import SimpleNamespace

from core import BabelscopeError, progress
from core.jobs import Job, JobSlot
from core.progress import Meter


def endless(report):
    yield "partial"
    while True:
        report("Working", 1, 2)
        threading.Event().wait(0.001)


def test_cancelling_stops_the_work_and_keeps_its_partial_result():
    job = Job(endless)
    assert not job.wait(0.05)
    job.cancel()
    assert job.wait(10)
    assert (job.result, job.cancelled, job.error) == ("partial", True, None)


def test_failures_become_one_line():
    def refuse(_):
        raise BabelscopeError("No such corpus.")

    expected, unexpected = Job(refuse), Job(lambda _: [1 / 0])
    assert expected.wait(10)
    assert unexpected.wait(10)
    assert str(expected.error) == "No such corpus."
    assert "division by zero" in str(unexpected.error)


def test_a_slot_keeps_a_job_until_another_replaces_it():
    slot = JobSlot()
    done = slot.job_for("done", lambda _: [1])
    done.wait(10)
    running = slot.job_for("running", endless)
    assert slot.job_for("running", endless) is running
    assert slot.job_for("done", endless) is done
    assert running.wait(10)


def test_work_ends_when_its_owner_is_gone():
    orphan = JobSlot().job_for("orphan", endless)
    assert orphan.wait(10)


def test_the_time_left_follows_the_pace_of_the_stage(monkeypatch):
    clock = SimpleNamespace(monotonic=iter([100, 110, 111]).__next__)
    monkeypatch.setattr(progress, "time", clock)
    meter = Meter()
    meter.update("Embedding", 50, 100)
    meter.update("Embedding", 60, 100)
    assert meter.describe() == "Embedding · 60% · about 40 s left"
    meter.update("Ranking", 0, 0)
    assert meter.describe() == "Ranking"
