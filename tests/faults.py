"""Disks that really refuse, and processes that really die."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

resource = pytest.importorskip("resource", reason="needs POSIX limits on a process")

ROOT = Path(__file__).parents[1]
NOBODY = 65534
ROOM_BYTES = 2000
# Python ignores the signal that the kernel sends for a write past the limit. By default it kills.
DIE_IN_THE_NEXT_WRITE = f"""
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({ROOM_BYTES}, {ROOM_BYTES}))
"""


@pytest.fixture
def public_folder():
    """Unlike pytest's own folders, one that any user may enter."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    shutil.rmtree(folder)


@contextmanager
def _full(folder):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM_BYTES, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def _read_only(folder):
    user = os.geteuid()
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    os.seteuid(user or NOBODY)  # permissions do not bind root
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.fixture(params=[_full, _read_only], ids=["full", "read-only"])
def unwritable(request, public_folder):
    """A context in which the kernel refuses to store a file in `public_folder`."""
    return lambda: request.param(public_folder)


@pytest.fixture
def start_python():
    started = []

    def start(*arguments, **environment):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command, environment = [sys.executable, "-B", *arguments], os.environ | environment
        started.append(subprocess.Popen(command, cwd=ROOT, env=environment, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def killed_while_writing(start_python):
    def run(preparation, writing):
        process = start_python("-c", preparation + DIE_IN_THE_NEXT_WRITE + writing)
        assert process.wait(120) == -signal.SIGXFSZ, process.stderr.read()

    return run
