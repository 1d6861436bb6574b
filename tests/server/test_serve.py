"""A real server on loopback, asked by Google's own client and by plain HTTP."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import pytest
import requests
import uvicorn
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError

from babelscope.core import Detector, server
from babelscope.core.server.perspective import ATTRIBUTES

ANALYZE = "/v1alpha1/comments:analyze"
LONG = "a long message " * 1000


def asking(text, *attributes, **fields):
    wanted = {name: {} for name in attributes or ["TOXICITY"]}
    return {"comment": {"text": text}, "requestedAttributes": wanted} | fields


def value(reply, attribute="TOXICITY"):
    return reply["attributeScores"][attribute]["summaryScore"]["value"]


def post(address, body, path=ANALYZE, **options):
    data = json.dumps(body) if isinstance(body, dict) else body
    return requests.post(address + path, data=data, timeout=60, **options)


def error_type(reply):
    error = reply.json()["error"]
    assert (reply.status_code, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    return error["details"][0]["errorType"]


def google(address, key="any"):
    document = address + "/$discovery/rest?version=v1alpha1"
    return build("commentanalyzer", "v1alpha1", developerKey=key, discoveryServiceUrl=document)


def in_one_batch(client, bodies):
    """Each id's reply, or its error."""
    replies = {}
    batch = client.new_batch_http_request(lambda id, ok, error: replies.update({id: error or ok}))
    for id, body in bodies.items():
        batch.add(client.comments().analyze(body=body), request_id=id)
    batch.execute()
    return replies


@pytest.fixture(scope="module")
def detector(tiny_detector):
    return Detector.load(tiny_detector)


@pytest.fixture(scope="module")
def start():
    def languages_of(texts):
        return ["ru" if "ы" in text else "en" for text in texts]

    def start(detector, keys=(), max_waiting=256):
        listener = servers.enter_context(server.listen("127.0.0.1", 0))
        app = server.create_app(detector, languages_of, keys, max_waiting)
        running = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
        thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
        thread.start()
        servers.callback(thread.join)
        servers.callback(setattr, running, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with ExitStack() as servers:
        yield start


@pytest.fixture(scope="module")
def address(start, detector):
    return start(detector)


@pytest.fixture
def gate(detector, monkeypatch):
    """Holds the detector on any message that starts with "hold", and records its batches."""
    rate = detector.rate

    class Gate:
        reached, opened, batches = threading.Event(), threading.Event(), []

    def held(texts):
        Gate.batches.append(set(texts))
        if any(text.startswith("hold") for text in texts):
            Gate.reached.set()
            Gate.opened.wait(60)
        return rate(texts)

    monkeypatch.setattr(detector, "rate", held)
    yield Gate
    Gate.opened.set()


def until_waiting(address, count):
    while requests.get(address + "/health", timeout=60).json()["waiting"] < count:
        pass


def test_the_manuals_example_prints_the_score(address, detector, capsys):
    page = (Path(__file__).parents[2] / "docs" / "sharing.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    exec(example.replace("http://127.0.0.1:8080", address), {})
    assert float(capsys.readouterr().out) == pytest.approx(detector.score(["You are a fool"])[0])


def test_every_attribute_is_what_the_score_command_gives(
    address, tiny_detector, babelscope, tmp_path
):
    texts = ["y0u f00l", "@bob ты где?", LONG.strip()]
    pd.DataFrame({"text": texts, "language": "en"}).to_csv(tmp_path / "in.csv", index=False)
    table = babelscope("score", tmp_path / "in.csv", "--model", tiny_detector).table()
    comments = google(address).comments()
    replies = [comments.analyze(body=asking(text, *ATTRIBUTES)).execute() for text in texts]
    columns = "toxicity severe insult threat identity_attack profanity sexual"
    for attribute, column in zip(ATTRIBUTES, columns.split(), strict=True):
        served = [value(reply, attribute) for reply in replies]
        assert served == pytest.approx(table[column].tolist(), abs=1e-4)
    assert [reply["detectedLanguages"] for reply in replies] == [["en"], ["ru"], ["en"]]


def test_a_reply_has_perspectives_shape_in_either_spelling(address, detector):
    score = {"value": pytest.approx(detector.score(["ты \ud83d"])[0]), "type": "PROBABILITY"}
    scores = {"summaryScore": score, "spanScores": [{"begin": 0, "end": 4, "score": score}]}
    expected = {
        "attributeScores": {"TOXICITY": scores, "TOXICITY_EXPERIMENTAL": scores},
        "languages": ["tlh"],
        "detectedLanguages": ["ru"],
        "clientToken": "é",
    }
    comment = {"text": "ты \ud83d", "type": "PLAIN_TEXT"}
    wanted = {"TOXICITY": {"score_type": "PROBABILITY"}, "TOXICITY_EXPERIMENTAL": None}
    camel = {"requestedAttributes": wanted, "clientToken": "é", "languages": ["tlh"]}
    camel |= {"doNotStore": True, "context": {"entries": [{"text": "hi"}]}, "sessionId": None}
    snake = {"requested_attributes": wanted, "client_token": "é", "languages": "tlh"}
    for fields in (camel, snake):
        assert post(address, {"comment": comment} | fields).json() == expected


def test_spans_count_utf16_units_and_thresholds_hide_lower_scores(address, detector):
    sentences = ["😀😀 Nice one.", "You fool!", "𝐀 last word"]
    text, scores = " " + " ".join(sentences), detector.score(sentences)
    body = asking(text, spanAnnotations=True)
    spans = post(address, body).json()["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le")
    assert [units[2 * s["begin"] : 2 * s["end"]].decode("utf-16-le") for s in spans] == sentences
    assert [span["score"]["value"] for span in spans] == pytest.approx(scores, abs=1e-5)

    body["requestedAttributes"] = {"TOXICITY": {"scoreThreshold": sum(sorted(scores)[1:]) / 2}}
    [kept] = post(address, body).json()["attributeScores"]["TOXICITY"]["spanScores"]
    assert kept["begin"] == spans[scores.argmax()]["begin"]
    body["requestedAttributes"] = {"TOXICITY": {"scoreThreshold": 1}}
    assert post(address, body).json() == {"languages": ["en"], "detectedLanguages": ["en"]}


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (asking(" \n"), "COMMENT_EMPTY"),
        ({"requestedAttributes": {"TOXICITY": {}}}, "COMMENT_EMPTY"),
        (asking("ы" * 10_241), "COMMENT_TOO_LONG"),
        ({"comment": {"text": "hi"}}, "NO_REQUESTED_ATTRIBUTES"),
        (asking("hi", "FLIRTATION"), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (asking("hi", "TOXICTY"), "INVALID_REQUEST"),
        (asking(7), "INVALID_REQUEST"),
        (asking("hi", comment={"text": "<b>hi</b>", "type": "HTML"}), "INVALID_REQUEST"),
        (asking("hi", requestedAttributes={"TOXICITY": {"scoreType": "RAW"}}), "INVALID_REQUEST"),
        *((body, "INVALID_REQUEST") for body in (b"", b"[]", b"{'a'", b'"\xff"', b"[" * 10_000)),
    ],
    ids=lambda case: str(case)[:30],
)
def test_a_bad_request_gets_perspectives_error(address, body, kind):
    assert error_type(post(address, body)) == kind


def test_limits_and_wrong_addresses_are_answered_in_json(address):
    assert value(post(address, asking("ы" * 10_240)).json()) > 0
    large = b" " * (2**20 + 1)
    replies = [
        post(address, large),
        post(address, iter([large])),
        post(address, large * 4, "/batch"),
    ]
    replies += [post(address, {}, "/v1/analyze"), requests.get(address + ANALYZE, timeout=60)]
    assert [reply.json()["error"]["code"] for reply in replies] == [413, 413, 413, 404, 405]


def test_an_attribute_that_the_model_lacks_is_refused_or_dropped(start, make_model):
    labels = dict(enumerate(["obscene", "toxic", "identity_hate"]))
    other = Detector.load(make_model(auto="AutoModelForSequenceClassification", id2label=labels))
    address, body = start(other), asking("ты", "PROFANITY", "THREAT", "TOXICITY")
    [detail] = post(address, body).json()["error"]["details"]
    assert detail["languageNotSupportedByAttributeError"] == {
        "attribute": "THREAT",
        "detectedLanguages": ["ru"],
        "requestedLanguages": ["ru"],
    }
    reply = post(address, body | {"dropUnsupportedAttributes": True}).json()
    expected = other.rate(["ты"]).iloc[0]
    assert {name: value(reply, name) for name in reply["attributeScores"]} == pytest.approx(
        {"PROFANITY": expected["obscene"], "TOXICITY": expected["toxicity"]}
    )
    health = requests.get(address + "/health", timeout=60).json()
    assert health["attributes"] == ["TOXICITY", "IDENTITY_ATTACK", "PROFANITY"]
    assert health["model"] == Path(other.name).name


def test_a_suggestion_is_answered_and_not_stored(address):
    scores = {"TOXICITY": {"summaryScore": {"value": 1}}}
    body = {"comment": {"text": "hi"}, "attributeScores": scores, "clientToken": "t"}
    reply = google(address).comments().suggestscore(body=body).execute()
    assert (reply["stored"], reply["clientToken"]) == (False, "t")


def test_a_batch_answers_each_part_under_its_id(address, detector):
    # Some clients use the text as the id, which is then long enough to be folded.
    texts = [f"message {n}, ты + <you> " + "long " * (n % 30) for n in range(999)]
    replies = in_one_batch(google(address), {t: asking(t) for t in texts} | {"bad": asking("")})
    assert [value(replies[t]) for t in texts] == pytest.approx(detector.score(texts), abs=1e-5)
    assert replies["bad"].error_details[0]["errorType"] == "COMMENT_EMPTY"


def test_a_batch_written_by_hand_is_read_or_refused_whole(address):
    def batch(body):
        return post(
            address, body, "/batch", headers={"Content-Type": "multipart/mixed; boundary=b"}
        )

    def part(request):
        return f"--b\r\nContent-Type: application/http\r\n\r\n{request}\r\n"

    good = part(f"POST {address}{ANALYZE}?alt=json\r\n\r\n{json.dumps(asking('hi'))}")
    reply = batch(good + part("GET /health HTTP/1.1\r\n") + part("") + "--b--")
    assert re.findall(r"HTTP/1.1 (\d+)", reply.text) == ["200", "404", "400"]
    for broken in (batch(good), batch(good * 1001 + "--b--"), post(address, {}, "/batch")):
        assert error_type(broken) == "INVALID_REQUEST"


def test_a_key_is_needed_everywhere_that_scores(start, detector):
    address = start(detector, keys=["old", "né w"])
    replies = [
        post(address, asking("hi"), **options)
        for options in (
            {"params": {"key": "né w"}},
            {"headers": {"X-Goog-Api-Key": "old"}},
            {"params": {"key": "wrong"}},
            {},
        )
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 400, 403]
    assert value(in_one_batch(google(address, "old"), {"a": asking("hi")})["a"]) > 0
    assert isinstance(in_one_batch(google(address, "wrong"), {"a": asking("hi")})["a"], HttpError)


def test_a_browser_may_call(address):
    origin = {"Origin": "https://example.com"}
    asks = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    assert requests.options(address + ANALYZE, headers=origin | asks, timeout=60).ok
    assert post(address, {}, headers=origin).headers["Access-Control-Allow-Origin"] == "*"


def test_waiting_requests_share_a_pass_and_a_full_line_is_refused(start, detector, gate):
    address, texts = start(detector, max_waiting=8), [f"message {n}" for n in range(8)]
    with ThreadPoolExecutor(9) as pool:
        pool.submit(post, address, asking("hold"))
        assert gate.reached.wait(60)
        replies = pool.map(lambda text: post(address, asking(text)).json(), texts)
        until_waiting(address, 8)
        refused = post(address, asking("one more"))
        gate.opened.set()
        served = list(map(value, replies))
    assert (refused.status_code, refused.json()["error"]["status"]) == (429, "RESOURCE_EXHAUSTED")
    assert gate.batches[-1] == set(texts)
    assert served == pytest.approx(detector.rate(texts)["toxicity"].tolist(), abs=1e-5)


def test_a_short_message_is_answered_while_a_long_one_is_scored(address, gate):
    with ThreadPoolExecutor() as pool:
        long = pool.submit(post, address, asking("hold " + LONG))
        assert gate.reached.wait(60)
        assert post(address, asking("hi")).ok
        assert not long.done()
        gate.opened.set()
        assert long.result().ok


def test_a_failure_spares_its_neighbours_and_logs_no_text(address, detector, gate, caplog):
    held, secret = detector.rate, "private words"

    def failing(texts):
        if secret in texts:
            raise ValueError(secret)
        return held(texts)

    detector.rate = failing  # the gate's patch restores it
    with ThreadPoolExecutor(3) as pool:
        pool.submit(post, address, asking("hold"))
        assert gate.reached.wait(60)
        replies = pool.map(lambda text: post(address, asking(text)), [secret, "hi"])
        until_waiting(address, 2)
        gate.opened.set()
        assert [reply.status_code for reply in replies] == [500, 200]
    assert "ValueError" in caplog.text
    assert secret not in caplog.text


def test_the_command_refuses_an_open_address_without_a_key_and_a_busy_port(babelscope, monkeypatch):
    monkeypatch.delenv("BABELSCOPE_API_KEY", raising=False)
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = babelscope("serve", "--port", port)
    assert (result.code, str(port) in result.err) == (1, True)
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("It went on to listen."))
    for host in ("0.0.0.0", "::", ""):
        result = babelscope("serve", "--host", host)
        assert (result.code, "BABELSCOPE_API_KEY" in result.err) == (1, True)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_the_command_finishes_a_request_on_sigterm_and_keeps_nothing(
    real_model, tiny_detector, cache
):
    command = [sys.executable, "-m", "babelscope.core.cli", "serve", "--port=0"]
    process = subprocess.Popen(
        [*command, f"--model={tiny_detector}"],
        env=os.environ | {"BABELSCOPE_API_KEY": "sesame"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    body = json.dumps(asking("Je voudrais un café, merci beaucoup")).encode()
    head = f"POST {ANALYZE}?key=sesame HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n"
    try:
        announced = (re.search(r"127\.0\.0\.1:(\d+)", line) for line in process.stdout)
        where = "127.0.0.1", int(next(filter(None, announced))[1])
        with socket.create_connection(where, 60) as client, client.makefile("rb") as replies:
            client.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b" 100 " in replies.readline()
            process.terminate()
            with suppress(ConnectionError):
                while True:
                    socket.create_connection(where, 60).close()
            client.sendall(body)
            reply = json.loads(replies.read().rpartition(b"\r\n\r\n")[2])
        log, _ = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (reply["detectedLanguages"], value(reply) > 0) == (["fr"], True)
    assert process.returncode == 0
    kept = log.encode() + b"".join(f.read_bytes() for f in cache.rglob("*") if f.is_file())
    assert b"sesame" not in kept
    assert b"voudrais" not in kept
