"""`babelscope serve`."""

import signal
import sys
from typing import Annotated

from typer import Option

from .. import settings
from ..errors import BabelscopeError
from ..model.names import SCORING_MODEL
from . import options
from .console import say, showing_progress


def serve(
    host: Annotated[
        str, Option(help="The address to listen on. Beyond this machine, set BABELSCOPE_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8080,
    model: options.Model = SCORING_MODEL,
    max_waiting: Annotated[
        int, Option(min=1, help="Answer 429 once this many short messages wait, or long ones.")
    ] = 256,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
) -> None:
    """Score messages over HTTP, in the format of Google's Perspective API."""
    keys = settings.api_keys()
    if not keys and not settings.is_local(host):
        raise BabelscopeError(
            f"Other machines can reach '{host}', so it needs a key. Set BABELSCOPE_API_KEY to a "
            "long random secret."
        )

    from ..language import LanguageDetector
    from ..server import create_app, listen, run
    from ..toxicity.detector import Detector

    def languages_of(texts: list[str]) -> list[str]:
        return LanguageDetector.load().detect(texts)["language"].tolist()

    with listen(host, port) as listener:
        with showing_progress() as progress:
            detector = Detector.load(
                model, device=device, toxic_label=toxic_label, progress=progress
            )
            progress("Getting ready", 0, 0)
            app = create_app(detector, languages_of, keys, max_waiting)
        address = f"[{host}]" if ":" in host else host
        say(f"Serving {model} at http://{address}:{listener.getsockname()[1]}. Ctrl+C stops it.")
        # Uvicorn answers what is in flight first, and then passes the signal on to this.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        run(app, listener)
