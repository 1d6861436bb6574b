"""What is imported when. Who may import whom is checked by `lint-imports`."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_heavy_libraries_load_only_when_they_are_needed():
    """In a fresh process, so that it also sees what other libraries import."""
    script = """
import ast, pathlib, sys

def check(what, *unwanted):
    assert not (loaded := set(unwanted) & set(sys.modules)), f"{what} imports {loaded}"

import babelscope.core.cli
check("the command", "pandas", "streamlit", "torch", "transformers")
for page in [pathlib.Path("app.py"), *pathlib.Path("pages").glob("*/page.py")]:
    body = ast.parse(page.read_bytes()).body
    imports = [line for line in body if isinstance(line, (ast.Import, ast.ImportFrom))]
    exec(compile(ast.Module(imports, []), page, "exec"), {})
    check(page, "torch", "transformers")
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
