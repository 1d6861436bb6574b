"""`babelscope serve` on loopback, against calling the detector directly.

    python -m benchmarks.serving [--model NAME] [--requests N] [--seconds N]

The clients run on the server's machine, so their own work counts against it.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count
from random import Random
from statistics import median

import numpy as np
import psutil

from babelscope.core import Detector
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.languages import STARTER_LANGUAGES
from babelscope.core.model.names import SCORING_MODEL
from babelscope.core.server.perspective import MOST_TEXT_BYTES
from babelscope.core.settings import api_keys

CLIENTS, MESSAGES, TIMED_CALLS = 32, 800, 60


class Client(HTTPConnection):
    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port, timeout=120)

    def ask(self, text: str, token: str = "") -> None:
        body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
        headers = {"X-Goog-Api-Key": next(iter(api_keys()), "none")}
        content = json.dumps(body | {"clientToken": token}).encode()
        self.request("POST", "/v1alpha1/comments:analyze", content, headers)

    def answer(self) -> tuple[str, float]:
        """The token, and the score. A refusal gives NaN."""
        reply = json.load(self.getresponse())
        if "error" in reply:
            return "", np.nan
        score = reply["attributeScores"]["TOXICITY"]["summaryScore"]["value"]
        return reply.get("clientToken", ""), score

    def score(self, text: str, token: str = "") -> tuple[str, float]:
        self.ask(text, token)
        return self.answer()


@contextmanager
def serving(model: str) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "babelscope.core.cli", "serve", "--port=0", f"--model={model}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                if port := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                    yield int(port[1]), psutil.Process(server.pid)
                    return
                print(line, end="", file=sys.stderr)
            raise SystemExit("The server did not start.")
        finally:
            server.terminate()


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def latency(detector: Detector, port: int, texts: Sequence[str]) -> None:
    direct = median(seconds(detector.score, [text]) for text in texts)
    with closing(Client(port)) as client:
        served = median(seconds(client.score, text) for text in texts)
    print(
        f"One client: {1000 * served:.1f} ms, against {1000 * direct:.1f} ms directly "
        f"({served / direct:.2f} times)"
    )


def behind_a_long_message(port: int, texts: Sequence[str]) -> None:
    long = " ".join(texts).encode()[:MOST_TEXT_BYTES].decode(errors="ignore")
    with (
        closing(Client(port)) as slow,
        closing(Client(port)) as quick,
        ThreadPoolExecutor() as pool,
    ):
        alone = seconds(slow.score, long)
        slow.ask(long)
        answered, waits = pool.submit(slow.answer), list[float]()
        while not waits or (not answered.done() and len(waits) < TIMED_CALLS):
            waits.append(seconds(quick.score, texts[len(waits)]))
            time.sleep(0.02)
    print(
        f"Beside a 20 KB message, which takes {1000 * alone:.0f} ms alone, {len(waits)} short ones "
        f"took {1000 * median(waits):.0f} ms at the median and {1000 * max(waits):.0f} ms at most"
    )


def load(
    detector: Detector, port: int, server: psutil.Process, texts: list[str], most: int, limit: float
) -> bool:
    """Whether every reply came, and was the right one."""
    start = time.perf_counter()
    expected = detector.score(texts)
    direct_seconds = time.perf_counter() - start
    numbers, errors, memory = count(), list[float](), list[int]()

    def converse(_: int) -> None:
        with closing(Client(port)) as client:
            while (n := next(numbers)) < most and time.perf_counter() - start < limit:
                token, score = client.score(texts[n % len(texts)], str(n))
                errors.append(abs(score - expected[n % len(texts)]) if token == str(n) else np.nan)
                if n % 100 == 0:
                    memory.append(server.memory_info().rss)

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(converse, range(CLIENTS)))
    served = len(errors) / (time.perf_counter() - start)
    direct = 2 * len(texts) / (direct_seconds + seconds(detector.score, texts))
    print(
        f"{CLIENTS} clients: {served:.0f} messages a second, against {direct:.0f} directly "
        f"({served / direct:.0%})"
    )
    # Batches of another shape round differently, by far less than two messages differ.
    wrong = int((~(np.array(errors) < expected.std() / 10)).sum())
    print(
        f"{wrong} of {len(errors):,} replies were lost or swapped; "
        f"scores differ from direct ones by {np.nanmax(errors):.1e} at most"
    )
    quarters = [memory[(len(memory) - 1) * part // 4] / 1e6 for part in range(1, 5)]
    print("Server memory after each quarter:", ", ".join(f"{mb:.0f} MB" for mb in quarters))
    return not wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=SCORING_MODEL)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=90, help="send no more after this long")
    arguments = parser.parse_args()

    sentences = sorted(set(starter_sentences()[list(STARTER_LANGUAGES)].to_numpy().ravel()))
    texts = Random(0).sample(sentences, MESSAGES)
    with serving(arguments.model) as (port, server):
        detector = Detector.load(arguments.model)
        detector.score(["g00d mоrning", *texts[:CLIENTS]])  # the server has warmed up too
        latency(detector, port, texts[:TIMED_CALLS])
        right = load(detector, port, server, texts, arguments.requests, arguments.seconds)
        behind_a_long_message(port, texts)
    sys.exit(0 if right else 1)


if __name__ == "__main__":
    main()
