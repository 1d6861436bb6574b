"""The Makefile's check of the platform, which runs before pip does."""

import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

MAKEFILE = (Path(__file__).parents[1] / "Makefile").read_text()
[CHECK] = re.findall(r"define CHECK_PLATFORM\n(.*?)endef", MAKEFILE, re.DOTALL)


@pytest.mark.parametrize(
    ("system", "machine", "differences", "cause"),
    [
        ("Linux", "x86_64", {}, None),
        ("Linux", "x86_64", {"python": 10}, "3.11 to 3.14"),
        ("Linux", "x86_64", {"python": 15}, "3.11 to 3.14"),
        ("Linux", "x86_64", {"libc": ""}, "glibc"),
        ("Linux", "aarch64", {"compiler": "/usr/bin/c++"}, None),
        ("Linux", "aarch64", {}, "compiler"),
        ("Darwin", "arm64", {}, None),
        ("Darwin", "arm64", {"macos": "13.6"}, "macOS 14"),
        ("Darwin", "x86_64", {}, "Intel"),
        ("Windows", "AMD64", {}, None),
        ("Windows", "ARM64", {}, "arm64"),
    ],
)
def test_only_a_platform_without_wheels_is_refused(system, machine, differences, cause):
    here = {"python": 14, "libc": "glibc", "macos": "15.1", "compiler": None} | differences
    refusal = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "version_info", (3, here["python"], 1))
        patch.setattr(platform, "system", lambda: system)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(platform, "libc_ver", lambda: (here["libc"], ""))
        patch.setattr(platform, "mac_ver", lambda: (here["macos"],))
        patch.setattr(shutil, "which", lambda _: here["compiler"])
        try:
            exec(CHECK, {})
        except SystemExit as error:
            refusal = error.code
    assert cause in refusal if cause else refusal is None
