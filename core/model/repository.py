"""Talking to the Hugging Face hub, and saying in one line why that failed."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub as hub
from huggingface_hub import constants, errors
from tqdm import tqdm

from ..errors import BabelscopeError, first_line
from ..progress import Progress
from .names import NAMED_MODELS, location_of

CONFIG = "config.json"
# A login page in place of the hub's answer gives ValueError.
FAILURES = (httpx2.HTTPError, OSError, ValueError)
_MOST_RESTARTS = 3
_xet_settings: list[bool] = []  # a stack, so that the last download to end restores the user's


class Repository:
    """One commit on the hub. Files are asked for by name, as some mirrors serve no listing."""

    def __init__(self, name: str, commit: str | None, progress: Progress) -> None:
        progress(f"Looking up {name}", 0, 0)
        if not os.environ.get("HF_HUB_VERBOSITY"):
            hub.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        self.name, self._progress = name, progress
        self._revision = "main"
        self._token: bool | None = None  # None stands for the user's, if there is one
        self._etags: dict[str, str] = {}
        # Asked for as `main` where that is the same commit, since some mirrors serve no other.
        if commit not in (None, self._latest_commit()):
            self._revision = str(commit)

    def present(self, names: list[str]) -> list[str]:
        self._progress(f"Looking up {self.name}", 0, 0)
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(self._has, names))
        return [name for name, there in zip(names, found, strict=True) if there]

    def etag(self, name: str) -> str:
        if name not in self._etags:
            self._etags[name] = self._metadata(name).etag or ""
        return self._etags[name]

    def fetch(self, name: str, *, afresh: bool) -> Path:
        # Xet reports from threads of its own, where raising cannot stop it. Plain HTTP can stop.
        _xet_settings.append(constants.HF_HUB_DISABLE_XET)
        constants.HF_HUB_DISABLE_XET = True
        try:
            path = hub.hf_hub_download(
                self.name,
                name,
                revision=self._revision,
                token=self._token,
                force_download=afresh,
                tqdm_class=_reporting_bar(f"Downloading {self.name}", self._progress),
            )
        finally:
            constants.HF_HUB_DISABLE_XET = _xet_settings.pop()
        return Path(path)

    def _latest_commit(self) -> str | None:
        try:
            return self._metadata(CONFIG).commit_hash
        except errors.RemoteEntryNotFoundError as error:
            raise no_weights(self.name) from error
        except errors.HfHubHTTPError as error:
            if _refuses_token(error):  # a public model needs none
                self._token = False
                with suppress(errors.HfHubHTTPError):
                    return self._metadata(CONFIG).commit_hash
            raise

    def _has(self, name: str) -> bool:
        try:
            self.etag(name)
        except errors.HfHubHTTPError as error:
            if error.response.status_code != 404:
                raise
        return name in self._etags

    def _metadata(self, name: str) -> hub.HfFileMetadata:
        url = hub.hf_hub_url(self.name, name, revision=self._revision)
        return hub.get_hf_file_metadata(url, self._token, timeout=constants.HF_HUB_ETAG_TIMEOUT)


def _reporting_bar(stage: str, progress: Progress) -> Any:
    class ReportingBar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )
            self.restarts = 0

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            # From a server that breaks off and cannot resume, the client would start over forever.
            self.restarts += (n or 0) < 0
            if self.restarts > _MOST_RESTARTS:
                raise OSError("the connection keeps breaking off")
            if self.total:
                progress(f"{stage} ({self.total / 1e6:,.0f} MB)", self.n, self.total)

    return ReportingBar


def no_weights(repository: str) -> BabelscopeError:
    return BabelscopeError(
        f"{repository} holds no PyTorch weights with a {CONFIG}. Choose a transformers model."
    )


def download_error(model: str, error: Exception, damaged: bool) -> BabelscopeError:
    location = location_of(model)
    ours = any(location == named.location for named in NAMED_MODELS.values())
    if damaged:
        return BabelscopeError(
            f"The copy of {location} on this machine is damaged, and could not be downloaded "
            f"again ({_cause(error)}). Try again once the Hugging Face hub can be reached."
        )
    if _refuses_token(error):
        return BabelscopeError(
            f"The Hugging Face hub refused your token, and shows no {location} without one. "
            "Set HF_TOKEN to a current token, or run `hf auth login`."
        )
    if isinstance(error, errors.GatedRepoError):
        return BabelscopeError(
            f"{location} is gated. Accept its terms on its page of the Hugging Face hub, "
            "then set HF_TOKEN to a token of that account."
        )
    if not ours and _is_unknown(error):
        return BabelscopeError(
            f"'{location}' is neither a folder nor a model that the Hugging Face hub lets us read. "
            "Check the spelling, set HF_TOKEN for a private model, or use one of: "
            f"{', '.join(NAMED_MODELS)}."
        )
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return BabelscopeError(
            f"Could not store {location} in {constants.HF_HUB_CACHE} ({_cause(error)}). "
            "Free some space, or point HF_HOME at a folder that can be written to."
        )
    return BabelscopeError(
        f"Could not download {location} ({_cause(error)}). "
        f"Check {'' if ours else 'the spelling and '}the connection, then try again. Without a "
        "network, copy the Hugging Face cache folder (HF_HOME) from a machine that has the model."
    )


def _refuses_token(error: Exception) -> bool:
    if not isinstance(error, errors.HfHubHTTPError):
        return False
    return error.response.status_code == 401 and "authorization" in error.response.request.headers


def _is_unknown(error: Exception) -> bool:
    if isinstance(error, errors.HfHubHTTPError):
        # Any other file that is missing from a model that does exist is the hub's fault.
        first = error.response.url.path.endswith(f"/main/{CONFIG}")
        return first and error.response.status_code in (401, 403, 404)
    return isinstance(error, errors.HFValidationError)


def _cause(error: BaseException) -> str:
    if isinstance(error, errors.HfHubHTTPError):
        return f"the hub answered {error.response.status_code}"
    if isinstance(error, httpx2.TimeoutException):
        return "the connection stalled"
    if isinstance(error, httpx2.RemoteProtocolError | httpx2.ReadError):
        return "the connection broke off"
    if isinstance(error, httpx2.ConnectError):
        return f"the hub cannot be reached: {first_line(error)}"
    if error.__cause__:
        return _cause(error.__cause__)
    return (isinstance(error, OSError) and (error.strerror or "").lower()) or first_line(error)
