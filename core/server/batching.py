"""Concurrent requests, gathered into batches for the detector.

There are two lanes, each with a thread. The slow one takes long messages and the parts of a
`/batch` request, and gives way to the quick one between the model's layers.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..arrays import Floats
from ..errors import unexpected
from ..runtime.jobs import in_long_job
from ..toxicity.detector import Detector
from .perspective import ApiError

LanguagesOf = Callable[[list[str]], list[str]]

_SHORT_CHARACTERS = 1000
_BATCH_CHARACTERS = 6000  # about one forward pass on a CPU
_LINGER_SECONDS = 0.005


class Rated(NamedTuple):
    scores: Floats
    """[passage, output], in the order of `Detector.rate`'s columns."""
    language: str


class _Job(NamedTuple):
    text: str
    passages: list[str]
    answer: "asyncio.Future[Rated]"

    @property
    def size(self) -> int:
        return sum(map(len, {*self.passages})) or len(self.text)


class _Lane:
    def __init__(self, rate: Callable[[list[_Job]], list[Rated]], most: int, slow: bool) -> None:
        self.waiting = asyncio.Queue[_Job](most)
        self._rate = rate
        self._thread = ThreadPoolExecutor(1, initializer=in_long_job.set, initargs=(slow,))

    async def work(self) -> None:
        expected = 1
        with self._thread:
            while True:
                batch = await self._gather(expected)
                await self._answer(batch)
                expected = len(batch) + self.waiting.qsize()

    async def _gather(self, expected: int) -> list[_Job]:
        """Clients that were just answered tend to be back at once. A lone one never waits."""
        batch = [await self.waiting.get()]
        size = batch[0].size
        with suppress(TimeoutError):
            while size < _BATCH_CHARACTERS and (len(batch) < expected or self.waiting.qsize()):
                async with asyncio.timeout(_LINGER_SECONDS):
                    batch.append(await self.waiting.get())
                size += batch[-1].size
        return batch

    async def _answer(self, batch: list[_Job]) -> None:
        try:
            results = await asyncio.wrap_future(self._thread.submit(self._rate, batch))
        except Exception as error:
            if len(batch) > 1:  # so that one message's failure is not its neighbours'
                for job in batch:
                    await self._answer([job])
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(internal_error(error))
        else:
            for job, result in zip(batch, results, strict=True):
                if not job.answer.cancelled():
                    job.answer.set_result(result)


class Batcher:
    def __init__(self, detector: Detector, languages_of: LanguagesOf, max_waiting: int) -> None:
        self._detector, self._languages_of = detector, languages_of
        self._quick = _Lane(self._rate_together, max_waiting, slow=False)
        self._slow = _Lane(self._rate_together, max_waiting, slow=True)

    @property
    def waiting(self) -> int:
        return self._quick.waiting.qsize() + self._slow.waiting.qsize()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(lane.work()) for lane in (self._quick, self._slow)]
            yield
            for worker in workers:
                worker.cancel()

    async def rate(self, text: str, passages: list[str], *, in_bulk: bool) -> Rated:
        """The language of `text`, and the scores of `passages`."""
        job = _Job(text, passages, asyncio.get_running_loop().create_future())
        lane = self._slow if in_bulk or job.size > _SHORT_CHARACTERS else self._quick
        if lane.waiting.full():
            raise ApiError("Too many requests are waiting. Try again in a moment.", 429)
        lane.waiting.put_nowait(job)
        return await job.answer

    def _rate_together(self, jobs: list[_Job]) -> list[Rated]:
        languages = self._languages_of([job.text for job in jobs])
        scores = self._detector.rate([text for job in jobs for text in job.passages]).to_numpy()
        bounds = pairwise(accumulate((len(job.passages) for job in jobs), initial=0))
        return [
            Rated(scores[start:end], language)
            for (start, end), language in zip(bounds, languages, strict=True)
        ]


def internal_error(error: Exception) -> ApiError:
    """An error's own text may quote a message, so neither the log nor the client gets it."""
    unexpected(error)
    return ApiError("Something went wrong. The server's log says where.", 500)
