"""The routes, the key and the limits. No message or key is logged or kept."""

import asyncio
import hashlib
import hmac
import json
import socket
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from ..errors import BabelscopeError
from ..toxicity.detector import Detector
from ..toxicity.kinds import kind_columns
from ..toxicity.passages import sentences_in
from . import perspective
from .batching import Batcher, LanguagesOf, internal_error
from .perspective import ATTRIBUTES, VERSION, ApiError, BatchPart, Json, plain_name

_MOST_BODY_BYTES, _MOST_BATCH_BYTES = 2**20, 4 * 2**20
_BODY_SECONDS = 30
_KEY_HEADER = "x-goog-api-key"
_KEEP_ALIVE_SECONDS = 75  # longer than load balancers keep an idle connection


def create_app(
    detector: Detector, languages_of: LanguagesOf, keys: Sequence[str], max_waiting: int
) -> Starlette:
    """The ASGI application.

    Args:
        detector: Scores the messages.
        languages_of: Gives a language code for each of some texts.
        keys: A request needs one of these. With none, any key or none will do.
        max_waiting: How many short messages may wait, and how many long ones.
    """
    api = _Api(detector, languages_of, keys, max_waiting)
    return Starlette(
        routes=[
            *(Route(path, api.single, methods=["POST"]) for path in api.methods),
            Route("/batch", api.batch, methods=["POST"]),
            Route("/$discovery/rest", api.discovery),
            Route("/health", api.health),
        ],
        # No cookie or other ambient credential is used, so any page may call.
        middleware=[
            Middleware(
                CORSMiddleware, allow_origins=["*"], allow_methods=["POST"], allow_headers=["*"]
            )
        ],
        exception_handlers={ApiError: _refused, HTTPException: _refused},
        lifespan=lambda _: api.batcher.running(),
    )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise BabelscopeError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another address or port."
        ) from error
    # Or a reply's body would wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: Starlette, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM, and then until the requests in flight are answered."""
    config = uvicorn.Config(
        app,
        access_log=False,  # it would hold each request's key
        log_level="warning",
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
    )
    uvicorn.Server(config).run([listener])


class _Api:
    def __init__(
        self, detector: Detector, languages_of: LanguagesOf, keys: Sequence[str], max_waiting: int
    ) -> None:
        self.batcher = Batcher(detector, languages_of, max_waiting)
        self.methods = {
            f"/{VERSION}/comments:analyze": self._analyze,
            f"/{VERSION}/comments:suggestscore": self._suggest_score,
        }
        self._keys = list(map(_digest, keys))
        self._parts_at_once = max(1, max_waiting // 4)
        self._document = perspective.discovery_document()

        # Also builds what reading and language detection need, before any client has to wait.
        languages_of(["good morning"])
        outputs = detector.rate(["g00d mоrning :smile:"])
        self._columns = _columns_by_attribute(outputs)
        self._about = {
            "status": "ok",
            "model": Path(detector.name).name if Path(detector.name).is_dir() else detector.name,
            "modelVersion": _digest(detector.fingerprint).hex()[:12],
            "version": version("babelscope"),
            "threshold": detector.threshold,
            "attributes": list(self._columns),
        }

    async def health(self, request: Request) -> Response:
        return _json(200, self._about | {"waiting": self.batcher.waiting})

    async def discovery(self, request: Request) -> Response:
        if request.query_params.get("version", VERSION) != VERSION:
            raise ApiError(f"The only version is {VERSION}.", 404)
        root = str(request.base_url)
        return _json(200, self._document | {"rootUrl": root, "baseUrl": root})

    async def single(self, request: Request) -> Response:
        self._check_key(_key_of(request))
        body = await _body_of(request, _MOST_BODY_BYTES)
        return _json(*await self._answer(request.scope["path"], body, in_bulk=False))

    async def batch(self, request: Request) -> Response:
        """A few parts at a time, so that a large batch neither fills the line nor blocks it."""
        body = await _body_of(request, _MOST_BATCH_BYTES)
        parts = perspective.batch_parts(request.headers.get("content-type", ""), body)
        key, replies = _key_of(request), list[tuple[int, Json]]()
        for start in range(0, len(parts), self._parts_at_once):
            if await request.is_disconnected():
                raise ApiError("The client has left.")
            some = parts[start : start + self._parts_at_once]
            replies += await asyncio.gather(*(self._answer_part(part, key) for part in some))
        content, content_type = perspective.batch_reply(parts, replies)
        return Response(content, media_type=content_type)

    async def _answer_part(self, part: BatchPart, batch_key: str) -> tuple[int, Json]:
        try:
            call = part.call()
            path, _, query = call.target.partition("?")
            path = "/" + "/".join(unquote(path).split("/")[-2:])  # it may be a whole URL
            self._check_key(QueryParams(query).get("key") or call.headers[_KEY_HEADER] or batch_key)
            if call.method != "POST" or path not in self.methods:
                raise ApiError(f"A batch can only POST to {' and '.join(self.methods)}.", 404)
        except ApiError as error:
            return error.code, error.body
        return await self._answer(path, call.body, in_bulk=True)

    async def _answer(self, path: str, body: bytes, *, in_bulk: bool) -> tuple[int, Json]:
        try:
            return 200, await self.methods[path](body, in_bulk)
        except ApiError as error:
            return error.code, error.body
        except Exception as error:
            return 500, internal_error(error).body

    async def _analyze(self, body: bytes, in_bulk: bool) -> Json:
        request = perspective.AnalyzeCommentRequest.parse(body)
        text = request.checked_text()
        if not (names := request.requested_attributes):
            raise ApiError("Must request at least one attribute.", kind="NO_REQUESTED_ATTRIBUTES")
        served = [name for name in names if plain_name(name) in self._columns]
        if len(served) < len(names) and not request.drop_unsupported_attributes:
            _, language = await self.batcher.rate(text, [], in_bulk=in_bulk)
            lacking = next(name for name in names if name not in served)
            raise request.refusal(lacking, self._columns, language)

        spans = [(0, len(text))]
        if request.span_annotations:
            spans = [(a, b) for a, b in sentences_in(text, spans[0]) if text[a:b].strip()]
        passages = [text, *(text[start:end] for start, end in spans)]
        scores, language = await self.batcher.rate(text, passages, in_bulk=in_bulk)
        by_name = {name: scores[:, self._columns[plain_name(name)]].tolist() for name in served}
        return request.reply(spans, by_name, language)

    async def _suggest_score(self, body: bytes, in_bulk: bool) -> Json:
        request = perspective.SuggestCommentScoreRequest.parse(body)
        _, language = await self.batcher.rate(request.checked_text(), [], in_bulk=in_bulk)
        return request.reply(language)

    def _check_key(self, key: str) -> None:
        if self._keys and not key:
            raise ApiError("This server needs a key. Add ?key= to the address.", 403)
        if self._keys and not any(hmac.compare_digest(_digest(key), ours) for ours in self._keys):
            raise ApiError("API key not valid. Pass the one that this server was started with.")


def _columns_by_attribute(outputs: pd.DataFrame) -> dict[str, int]:
    """Only for the attributes that this model has, under our name or its publisher's."""
    names = {"toxicity": "toxicity"} | kind_columns(outputs)
    return {
        attribute: list(outputs.columns).index(names[kind])
        for attribute, kind in ATTRIBUTES.items()
        if kind in names
    }


def _key_of(request: Request) -> str:
    return request.query_params.get("key") or request.headers.get(_KEY_HEADER, "")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


async def _body_of(request: Request, most: int) -> bytes:
    too_large = ApiError(f"The request is over the limit of {most} bytes.", 413)
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise ApiError(f"The request did not arrive within {_BODY_SECONDS} s.", 408) from None
    return bytes(body)


def _json(code: int, reply: Json) -> Response:
    headers = {"Retry-After": "1"} if code == 429 else None
    return Response(json.dumps(reply), code, headers, "application/json")


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        hint = f"{error.detail}. To score a message, POST to /{VERSION}/comments:analyze."
        error = ApiError(hint, error.status_code)
    assert isinstance(error, ApiError)
    return _json(error.code, error.body)
