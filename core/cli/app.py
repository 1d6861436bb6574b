"""`babelscope app`."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

_APP = Path(__file__).resolve().parents[2] / "app.py"


def app(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    host: Annotated[
        str | None, Option(help="The address to listen on. Default: this machine only.")
    ] = None,
) -> None:
    """Open the explorer."""
    chosen = {"server.port": port, "server.address": host}
    # -P keeps a `core` or `pages` folder in the working directory from shadowing ours.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(_APP)]
    command += [f"--{name}={value}" for name, value in chosen.items() if value]
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach the server itself
    raise Exit(subprocess.call(command))
