import threading
import time
from concurrent.futures import ThreadPoolExecutor

from babelscope.core import Encoder
from babelscope.core.runtime.jobs import TURNS, Job, Lane, Turns


def test_urgent_work_goes_ahead_of_work_that_waited_longer():
    turns, order = Turns(), []

    def work(name, urgent):
        with turns.take(urgent=urgent):
            order.append(name)

    with ThreadPoolExecutor(3) as pool, turns.take(urgent=False):
        for count, (name, urgent) in enumerate([("a", False), ("b", False), ("typed", True)], 1):
            pool.submit(work, name, urgent)
            while len(turns._waiting) < count:
                time.sleep(0.001)
    assert order == ["typed", "a", "b"]


def test_a_typed_sentence_does_not_wait_for_a_long_job(tiny, cache, passes):
    encoder, answered = Encoder.load(tiny), []

    def type_once(stage, done, total):
        if done and not answered:
            typist = threading.Thread(target=lambda: answered.append(encoder.embed(["typed"])))
            typist.start()
            typist.join(30)

    encoder.embed([f"sentence number {n}" for n in range(500)], progress=type_once)
    assert len(passes) > 3
    assert len(passes[1]) == 1


def test_a_long_job_gives_way_even_when_it_asks_for_little_at_a_time(tiny, cache, passes):
    encoder, started = Encoder.load(tiny), []
    with TURNS.take(urgent=False):
        for texts, long in [(["in", "portions"], True), (["typed"], False)]:
            started.append(Job(lambda _, t=texts: [encoder.embed(t)], Lane(1, 0, long=long)))
            while len(TURNS._waiting) < len(started):
                time.sleep(0.001)
    assert all(job.wait(30) for job in started)
    assert [len(batch) for batch in passes] == [1, 2]


def test_a_typed_sentence_gets_in_between_two_layers_of_a_batch(make_model, cache):
    encoder, layers = Encoder.load(make_model(seed=8)), []
    typist = threading.Thread(target=encoder.embed, args=[["typed"]])

    def note(*_):
        layers.append("typed" if threading.current_thread() is typist else "batch")
        if len(layers) == 1:
            typist.start()
            while not TURNS._waiting:
                time.sleep(0.001)

    for block in encoder._model.backbone.encoder.layer:
        block.output.LayerNorm.register_forward_hook(note)
    job = Job(lambda _: [encoder.embed(["one long job"])], Lane(1, 0, long=True))
    assert job.wait(30)
    assert layers == ["batch", "typed", "typed", "typed", "batch", "batch"]
