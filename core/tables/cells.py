"""Typed values from Excel, JSON and Parquet, as the text that a user would have seen."""

import datetime
import json
import math
import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case str() if value.isascii() or not _SURROGATE.search(value):
            return value
        case str():
            # JSON can hold half an emoji, which nothing downstream can encode.
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case bytes():
            return value.decode("utf-8", "replace")
        case float() if math.isnan(value):
            return ""
        case datetime.datetime() if value.time() == datetime.time() and not value.tzinfo:
            return value.date().isoformat()
        case bool() | list() | dict():
            return cell_text(json.dumps(value, ensure_ascii=False, default=cell_text))
        case _:
            return str(value)
