"""`babelscope app`."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from .. import settings
from ..errors import BabelscopeError
from ..model.names import location_of, looks_like_path, shared_models
from .console import say
from .options import words

_APP = Path(__file__).resolve().parents[2] / "app.py"


def app(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    host: Annotated[
        str | None, Option(help="The address to listen on. Default: this machine only.")
    ] = None,
    models: Annotated[
        str | None,
        Option(
            help="The only models on offer, such as detector,ours=/srv/ours. Default: "
            "BABELSCOPE_MODELS; else any for you, and detector,xlm-r-toxic,xlm-r for visitors."
        ),
    ] = None,
) -> None:
    """Open the explorer. The link that it prints makes a browser the owner's."""
    if models is not None:
        os.environ[settings.MODELS] = ",".join(words(models))
    _check_settings()
    if host and not settings.is_local(host):
        say(
            f"Whoever can reach {host} may use {', '.join(shared_models())}, with no login. "
            "docs/sharing.md says how to add one."
        )
    chosen = {"server.port": port, "server.address": host}
    # -P keeps a `babelscope` folder in the working directory from shadowing ours.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(_APP)]
    command += [f"--{name}={value}" for name, value in chosen.items() if value]
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach the server itself
    raise Exit(subprocess.call(command))


def _check_settings() -> None:
    """So that the operator meets a mistake before a visitor does."""
    settings.half_precision()
    settings.saves_reviews()
    settings.disk_cache_bytes()
    settings.memory_cache_bytes()
    settings.most_loaded_models()
    settings.most_running_jobs()
    settings.most_waiting_jobs()
    for name, model in shared_models().items():
        if looks_like_path(model) and not Path(location_of(name)).is_dir():
            raise BabelscopeError(f"The listed model {model} is not a folder. Check its path.")
