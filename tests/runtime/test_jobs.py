import threading
import time
import weakref
from types import SimpleNamespace

import pytest

from babelscope.core import BabelscopeError, progress
from babelscope.core.errors import on_shared_server
from babelscope.core.progress import Meter
from babelscope.core.runtime import jobs
from babelscope.core.runtime.jobs import Job, JobSlot, Lane, Owner


def endless(report):
    yield "partial"
    while True:
        report("Working", 1, 2)
        threading.Event().wait(0.001)


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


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


@pytest.mark.parametrize("kind", [ValueError, type("Panic", (BaseException,), {})])
def test_what_a_failure_quotes_reaches_neither_the_log_nor_a_visitor(caplog, kind):
    private = "a private message in /srv/secret"

    def choke(_):
        try:
            raise KeyError(private)
        except KeyError as error:
            raise kind(private) from error

    before = on_shared_server.set(True)
    job = Job(choke)
    on_shared_server.reset(before)
    assert job.wait(10)
    assert f"went wrong ({kind.__name__})" in str(job.error)
    assert "in choke" in caplog.text
    assert "secret" not in caplog.text + str(job.error)


def test_a_failed_job_lets_go_of_what_it_worked_on():
    held = weakref.WeakSet()

    def refuse(_):
        held.add(large := threading.Event())
        raise BabelscopeError(f"No {type(large)}.")

    job = Job(refuse)
    until(lambda: job.error and not held)


def test_jobs_past_the_cap_wait_in_order_and_then_are_refused():
    lane = Lane(running=1, waiting=2)
    first, second, third, fourth = (Job(endless, lane) for _ in range(4))
    assert "server is busy" in str(fourth.error)
    until(lambda: first.result and "number 2 in line" in third.meter.describe())
    assert (second.result, third.result, third.running) == (None, None, True)

    first.cancel()
    until(lambda: second.result and "number 1 in line" in third.meter.describe())
    third.cancel()
    assert third.wait(10)
    assert third.result is None
    last = Job(lambda _: ["done"], lane)
    second.cancel()
    assert last.wait(10)
    assert last.result == "done"


def test_only_an_unbroken_absence_counts_as_leaving(monkeypatch):
    tab = SimpleNamespace(open=True, now=1)
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: tab.now))
    owner, left = Owner(lambda: tab.open, patience=30), []
    for tab.now, tab.open in [(1, False), (30, False), (40, True), (50, False), (80, False)]:
        left.append(owner.has_left())
    assert left == [False, False, False, False, True]


def test_running_and_waiting_jobs_end_when_their_owner_leaves():
    lane, gone = Lane(running=1, waiting=1), threading.Event()
    both = [Job(endless, lane, Owner(lambda: not gone.is_set(), 0)) for _ in range(2)]
    until(lambda: both[0].result)
    gone.set()
    assert all(job.wait(10) and job.cancelled for job in both)
    assert both[1].result is None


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
