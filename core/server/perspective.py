"""Perspective's wire format: requests, replies, errors, batches and the discovery document."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException, parse_headers
from io import BytesIO
from itertools import accumulate
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic.json_schema import models_json_schema

from ..toxicity.disguises import Span

Json = dict[str, Any]

VERSION = "v1alpha1"
ATTRIBUTES = {
    "TOXICITY": "toxicity",
    "SEVERE_TOXICITY": "severe",
    "INSULT": "insult",
    "THREAT": "threat",
    "IDENTITY_ATTACK": "identity_attack",
    "PROFANITY": "profanity",
    "SEXUALLY_EXPLICIT": "sexual",
}
"""The detector's output behind each."""
_PERSPECTIVES_OTHERS = (
    "FLIRTATION TOXICITY_FAST ATTACK_ON_AUTHOR ATTACK_ON_COMMENTER INCOHERENT INFLAMMATORY "
    "LIKELY_TO_REJECT OBSCENE SPAM UNSUBSTANTIAL AFFINITY COMPASSION CURIOSITY NUANCE "
    "PERSONAL_STORY REASONING RESPECT"
)
MOST_TEXT_BYTES = 20_480
MOST_BATCH_PARTS = 1000

_ERROR_TYPE = f"type.googleapis.com/google.commentanalyzer.{VERSION}.Error"
_STATUSES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}


class ApiError(Exception):
    """Answered in Perspective's shape. Its message goes to the client, and never to a log."""

    def __init__(
        self, message: str, code: int = 400, kind: str = "INVALID_REQUEST", **details: Json
    ) -> None:
        super().__init__(message)
        self.code = code
        error = {
            "code": code,
            "message": message,
            "status": _STATUSES.get(code, "INVALID_ARGUMENT"),
        }
        if code == 400:
            error["details"] = [{"@type": _ERROR_TYPE, "errorType": kind, **details}]
        self.body: Json = {"error": error}


class _Fields(BaseModel):
    """As in Google's JSON, a field has two spellings, and null means its default."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_google_reads_it(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return {} if fields is None else fields
        given = {name: value for name, value in fields.items() if value is not None}
        if isinstance(given.get("languages"), str):
            given["languages"] = [given["languages"]]
        return given

    @classmethod
    def parse(cls, body: bytes) -> Self:
        try:
            # Pydantic's own parser refuses the lone surrogate that a cut emoji leaves.
            return cls.model_validate(json.loads(body))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "the request"
            cause = "Input should be an object" if first["type"] == "model_type" else first["msg"]
            raise ApiError(f"Invalid value at {field}. {cause}.") from None
        except (ValueError, RecursionError):
            raise ApiError("The request is not valid JSON in UTF-8.") from None

    def to_json(self) -> Json:
        return self.model_dump(by_alias=True, exclude_defaults=True)


class TextEntry(_Fields):
    text: str = ""
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] = "PLAIN_TEXT"


class AttributeParameters(_Fields):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] = "PROBABILITY"
    score_threshold: float = 0


class Score(_Fields):
    value: float
    type: str


class SpanScore(_Fields):
    begin: int
    end: int
    score: Score


class AttributeScores(_Fields):
    summary_score: Score | None = None
    span_scores: list[SpanScore] = []


class _CommentRequest(_Fields):
    comment: TextEntry = TextEntry()
    languages: list[str] = []
    client_token: str = ""

    def checked_text(self) -> str:
        text = self.comment.text
        if not text.strip():
            raise ApiError("Comment must be non-empty.", kind="COMMENT_EMPTY")
        if (size := len(text.encode(errors="surrogatepass"))) > MOST_TEXT_BYTES:
            raise ApiError(
                f"Comment text was too many bytes: {size}, and the limit is {MOST_TEXT_BYTES}.",
                kind="COMMENT_TOO_LONG",
            )
        return text


class AnalyzeCommentResponse(_Fields):
    attribute_scores: dict[str, AttributeScores] = {}
    languages: list[str]
    detected_languages: list[str]
    client_token: str = ""


class AnalyzeCommentRequest(_CommentRequest):
    requested_attributes: dict[str, AttributeParameters] = {}
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False

    def reply(
        self, spans: Sequence[Span], scores: Mapping[str, Sequence[float]], language: str
    ) -> Json:
        """`scores` has, for each attribute, the whole text's score and then each span's."""
        units = [0, *accumulate(2 if c > "\uffff" else 1 for c in self.comment.text)]
        attributes = {}
        for name, values in scores.items():
            least = self.requested_attributes[name].score_threshold
            whole, *parts = (
                Score(value=value, type="PROBABILITY") if value >= least else None
                for value in values
            )
            span_scores = [
                SpanScore(begin=units[start], end=units[end], score=score)
                for (start, end), score in zip(spans, parts, strict=True)
                if score
            ]
            if whole or span_scores:
                attributes[name] = AttributeScores(summary_score=whole, span_scores=span_scores)
        return AnalyzeCommentResponse(
            attribute_scores=attributes,
            languages=self.languages or [language],
            detected_languages=[language],
            client_token=self.client_token,
        ).to_json()

    def refusal(self, attribute: str, served: Iterable[str], language: str) -> ApiError:
        message = (
            f"Attribute {attribute} is not served here. Ask for {', '.join(served)}, or set "
            "dropUnsupportedAttributes."
        )
        if plain_name(attribute) not in (*ATTRIBUTES, *_PERSPECTIVES_OTHERS.split()):
            return ApiError(message)
        # On this error, clients drop the attribute and try again.
        detail = {
            "attribute": attribute,
            "detectedLanguages": [language],
            "requestedLanguages": self.languages or [language],
        }
        kind = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
        return ApiError(message, kind=kind, languageNotSupportedByAttributeError=detail)


class SuggestCommentScoreResponse(_Fields):
    stored: bool
    message: str
    detected_languages: list[str]
    requested_languages: list[str] = []
    client_token: str = ""


class SuggestCommentScoreRequest(_CommentRequest):
    attribute_scores: dict[str, dict[str, Any]] = Field(min_length=1)

    def reply(self, language: str) -> Json:
        return SuggestCommentScoreResponse(
            stored=False,
            message="Nothing is stored, and the detector does not learn from suggestions.",
            detected_languages=[language],
            requested_languages=self.languages,
            client_token=self.client_token,
        ).to_json()


def plain_name(attribute: str) -> str:
    return attribute.removesuffix("_EXPERIMENTAL")


class Call(NamedTuple):
    """One request of a batch."""

    method: str
    target: str
    headers: Message
    body: bytes


class BatchPart(NamedTuple):
    content_id: str
    request: bytes

    def call(self) -> Call:
        line, _, rest = self.request.partition(b"\n")
        if len(words := line.decode("latin-1").split()) < 2:
            raise ApiError("A part of a batch must hold an HTTP request.")
        return Call(words[0], words[1], *_split_head(rest))


def batch_parts(content_type: str, body: bytes) -> list[BatchPart]:
    """Split here, since `email` would follow parts nested without bound before any key is seen."""
    header = Message()
    header["Content-Type"] = content_type
    if header.get_content_type() != "multipart/mixed" or not (boundary := header.get_boundary()):
        raise ApiError("A batch must be multipart/mixed, with a boundary.")
    delimiter = re.escape(f"\n--{boundary}".encode())
    inside, *after = re.split(delimiter + rb"--\s", b"\n" + body + b"\n", maxsplit=1)
    _, *parts = re.split(delimiter + rb"[ \t\r]*\n", inside, maxsplit=MOST_BATCH_PARTS + 1)
    if not after or not 0 < len(parts) <= MOST_BATCH_PARTS:
        raise ApiError(f"A batch needs 1 to {MOST_BATCH_PARTS} parts, and its closing boundary.")
    # A long id arrives folded, and must go back on one line.
    return [
        BatchPart(" ".join(headers.get("Content-ID", "").split()).strip("<>"), request)
        for headers, request in map(_split_head, parts)
    ]


def _split_head(message: bytes) -> tuple[Message, bytes]:
    stream = BytesIO(message)
    try:
        return parse_headers(stream), stream.read()
    except HTTPException:
        raise ApiError("A part of the batch has too many headers, or too long a one.") from None


def batch_reply(parts: list[BatchPart], replies: list[tuple[int, Json]]) -> tuple[bytes, str]:
    """Its body, and its content type."""
    boundary, lines = f"batch_{secrets.token_hex(16)}", []
    for part, (code, reply) in zip(parts, replies, strict=True):
        content = json.dumps(reply)
        lines += [f"--{boundary}", "Content-Type: application/http"]
        if part.content_id:
            lines.append(f"Content-ID: <response-{part.content_id}>")
        lines += ["", f"HTTP/1.1 {code} {HTTPStatus(code).phrase}"]
        lines += ["Content-Type: application/json", f"Content-Length: {len(content)}", "", content]
    body = "\r\n".join([*lines, f"--{boundary}--", ""])
    return body.encode("latin-1"), f"multipart/mixed; boundary={boundary}"


_METHODS: dict[str, tuple[type[_Fields], type[_Fields]]] = {
    "analyze": (AnalyzeCommentRequest, AnalyzeCommentResponse),
    "suggestscore": (SuggestCommentScoreRequest, SuggestCommentScoreResponse),
}


def discovery_document() -> Json:
    """What Google's clients build themselves from. The caller adds `rootUrl`."""
    _, described = models_json_schema(
        [(model, "validation") for pair in _METHODS.values() for model in pair],
        ref_template="{model}",
    )
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": f"{VERSION}/comments:{name}",
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": request.__name__},
            "response": {"$ref": response.__name__},
        }
        for name, (request, response) in _METHODS.items()
    }
    parameters = {"key": "string", "alt": "string", "fields": "string", "quotaUser": "string"}
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "protocol": "rest",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "title": "Babelscope",
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {
            name: {"type": kind, "location": "query"}
            for name, kind in (parameters | {"prettyPrint": "boolean"}).items()
        },
        "schemas": {name: {"id": name} | _plain(each) for name, each in described["$defs"].items()},
        "resources": {"comments": {"methods": methods}},
    }


def _plain(schema: Json | bool) -> Json:
    """JSON Schema, cut down to the part that discovery documents use."""
    if isinstance(schema, bool):
        return {"type": "any"}
    schema = schema.get("anyOf", [schema])[0]
    plain = {key: schema[key] for key in ("$ref", "type", "enum") if key in schema}
    plain |= {
        key: _plain(schema[key]) for key in ("items", "additionalProperties") if key in schema
    }
    if "properties" in schema:
        plain["properties"] = {name: _plain(each) for name, each in schema["properties"].items()}
    return plain
