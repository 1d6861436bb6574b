"""The browser's half of a component, which lies beside its Python file."""

import functools
from pathlib import Path
from typing import Any


@functools.cache
def beside(module_file: str) -> dict[str, Any]:
    """The `html`, `css` and `js` that `st.components.v2.component` takes."""
    return {
        kind: Path(module_file).with_suffix(f".{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    }
