"""Fetching a corpus file once, and checking it every time.

Not with pooch, which cannot do without a writable cache, and whose client ignores the system's
certificates.
"""

import csv
import functools
import hashlib
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .. import settings
from ..errors import BabelscopeError, first_line, operators_concern
from ..progress import Progress
from ..runtime.files import atomic_path, sweep

FOLDER = "corpora"
STALL_SECONDS = 30.0
_CHUNK_BYTES = 1 << 16
_GITHUB = "https://raw.githubusercontent.com"
_ROOTS = {
    "tatoeba": f"{_GITHUB}/facebookresearch/LASER/74bc6ae7ffb7cba670fe0f428d0ede9f666fb821"
    "/data/tatoeba/v1",
    "ntrex": f"{_GITHUB}/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf"
    "/NTREX-128",
    "ted2013": "https://object.pouta.csc.fi/OPUS-TED2013/v1.1/moses",
    "books": "https://object.pouta.csc.fi/OPUS-Books/v1/moses",
}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int | None
    sha256: str | None
    """Without it, the URL must name a commit, so that its content cannot change."""
    instead: str | None = None
    """What to do if it cannot be had, where the advice for a corpus does not apply."""

    @property
    def path(self) -> Path:
        key = self.sha256 or hashlib.sha256(self.url.encode()).hexdigest()
        return settings.cache_folder() / FOLDER / f"{key[:12]}-{Path(self.url).name}"

    def read(self, progress: Progress) -> bytes:
        """Its checked content. A download reaches the disk only once it is whole."""
        with suppress(OSError):
            if self._matches(content := self.path.read_bytes()):
                return content
        with operators_concern(f"Could not download {Path(self.url).name}."):
            content = self._download(progress)
        sweep(self.path.parent)
        try:
            with atomic_path(self.path) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            _warn_unwritable(self.path.parent, _cause(error))
        return content

    def _matches(self, content: bytes) -> bool:
        return self.sha256 in (None, hashlib.sha256(content).hexdigest())

    def _download(self, progress: Progress) -> bytes:
        source, stage = _mirrored(self.url), f"Downloading {Path(self.url).name}"
        content = bytearray()
        progress(stage, 0, self.size or 0)
        try:
            for chunk in _chunks(source):
                content += chunk
                if self.size and len(content) > self.size:
                    break
                progress(stage, len(content), self.size or 0)
        except (OSError, ValueError) as error:  # the latter for a malformed mirror or proxy
            instead = self.instead or "use the starter corpus, which needs no download"
            raise BabelscopeError(
                f"Could not download {source}: {_cause(error)}. Try again, point BABELSCOPE_MIRROR "
                f"at a copy, or {instead}."
            ) from error
        if not self._matches(bytes(content)):
            instead = self.instead or "download it yourself and open it as your own file"
            raise BabelscopeError(
                f"{source} does not match its checksum: it was cut short, or has changed. "
                f"Try again, or {instead}."
            )
        return bytes(content)


@functools.cache
def published_files(corpus: str) -> dict[str, list[RemoteFile]]:
    """A corpus's files, by language."""
    files: dict[str, list[RemoteFile]] = {}
    with Path(__file__).with_name("checksums.tsv").open(encoding="utf-8") as listing:
        for row in csv.DictReader(listing, delimiter="\t"):
            if row["corpus"] == corpus:
                file = RemoteFile(
                    f"{_ROOTS[corpus]}/{row['file']}", int(row["size"]), row["sha256"]
                )
                files.setdefault(row["language"], []).append(file)
    return files


@functools.cache  # so that it is said once
def _warn_unwritable(folder: Path, cause: str) -> None:
    _log.warning(
        f"Cannot write to {folder} ({cause}), so corpora are downloaded anew each time. "
        "Free some space, or point BABELSCOPE_CACHE elsewhere."
    )


def _mirrored(url: str) -> str:
    mirror = settings.mirror()
    return f"{mirror.rstrip('/')}/{url.partition('://')[2]}" if mirror else url


def _chunks(source: str) -> Iterator[bytes]:
    address = urlsplit(source)
    if address.scheme in ("http", "https"):
        yield from _response_chunks(source)
    else:
        path = url2pathname(address.path) if address.scheme == "file" else source
        with Path(path).expanduser().open("rb") as file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


def _response_chunks(url: str) -> Iterator[bytes]:
    import httpx2

    try:
        with httpx2.stream("GET", url, timeout=STALL_SECONDS, follow_redirects=True) as response:
            if not response.is_success:
                raise OSError(f"the server answered {response.status_code}")
            yield from response.iter_bytes(_CHUNK_BYTES)
    except (httpx2.ConnectError, httpx2.ProxyError, httpx2.InvalidURL) as error:
        raise OSError(f"the connection failed ({first_line(error)})") from error
    except httpx2.HTTPError as error:
        raise OSError("the connection stalled or broke off") from error


def _cause(error: Exception) -> str:
    return (isinstance(error, OSError) and (error.strerror or "").lower()) or first_line(error)
