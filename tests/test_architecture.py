"""Which part may import which, by any route and even inside a function."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = ("streamlit", "pages", "app")
# Plain torch is arithmetic, which a ranking uses on a GPU. The last test keeps its import lazy.
MODELS = ("torch.nn", "transformers", "peft", "huggingface_hub", "sentencepiece", "safetensors")
OUR_MODELS = ("core.model", "core.language", "core.moderation")


def is_in(module, packages):
    return any(module == package or module.startswith(f"{package}.") for package in packages)


def import_graph(root):
    """From each module of `core` to the modules that it names, ours or not."""
    files = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for file in (root / "core").rglob("*.py")
    }

    def imported(file):
        package = file.relative_to(root).parts[:-1]
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                start = package[: len(package) + 1 - node.level] if node.level else ()
                source = ".".join(filter(None, (*start, node.module)))
                for alias in node.names:
                    inner = f"{source}.{alias.name}"
                    yield source if source in files and inner not in files else inner

    graph = {module: set(imported(file)) for module, file in files.items()}
    for module, names in graph.items():
        # Importing a module runs its package too. `core` itself only offers the public names.
        names |= {module.rpartition(".")[0]} - {"", "core"}
    return graph


def route(graph, start, forbidden):
    """The shortest chain of imports from the package `start` to a forbidden one, if any."""
    routes = [[module] for module in sorted(graph) if is_in(module, [start])]
    assert routes, f"{start} has no modules"
    seen = {module for [module] in routes}
    for chain in routes:
        if is_in(chain[-1], forbidden):
            return " → ".join(chain)
        further = graph.get(chain[-1], set()) - seen
        seen |= further
        routes += [[*chain, module] for module in sorted(further)]
    return None


@pytest.fixture(scope="module")
def graph():
    return import_graph(ROOT)


def test_core_imports_no_streamlit_and_no_page(graph):
    assert route(graph, "core", PAGES) is None


def test_analyses_import_no_model_file_or_chart(graph):
    assert route(graph, "core.analysis", (*MODELS, *OUR_MODELS, "core.data", "plotly")) is None


def test_reading_and_writing_files_imports_no_model(graph):
    assert route(graph, "core.data", ("torch", *MODELS, *OUR_MODELS)) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("import numpy", None),
        ("from .. import arrays", None),
        ("def later():\n    import torch.nn", "torch.nn"),
        ("from torch import nn", "torch.nn"),
        ("from ..helper import load", "core.helper → core.model.loading"),
        ("from .. import helper", "core.helper → core.model.loading"),
        ("from .. import Encoder", "core → core.model.loading"),
        ("from ..kit.plain import x", "core.kit.plain → core.kit → transformers"),
    ],
)
def test_a_forbidden_import_is_found_however_it_is_reached(tmp_path, line, expected):
    files = {
        "__init__": "from .model.loading import Encoder",
        "arrays": "",
        "helper": "def load():\n    from .model import loading",
        "kit/__init__": "import transformers",
        "kit/plain": "",
        "model/loading": "",
        "analysis/pure": line,
    }
    for name, source in files.items():
        (file := tmp_path / "core" / f"{name}.py").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source)
    found = route(import_graph(tmp_path), "core.analysis", (*MODELS, *OUR_MODELS))
    assert found == (expected and f"core.analysis.pure → {expected}")


def test_core_names_itself_only_relatively():
    """Installed, it is `babelscope.core`, and a second copy would have its own models and cache."""
    for file in (ROOT / "core").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                name = getattr(node, "module", node.names[0].name)
                assert not is_in(name, ("core", "babelscope")), f"{file}:{node.lineno}"


def test_heavy_libraries_load_only_when_they_are_needed():
    """In a fresh process, so that it also sees what other libraries import."""
    script = """
import ast, importlib, pathlib, sys

def check(what, *unwanted):
    assert not (loaded := set(unwanted) & set(sys.modules)), f"{what} imports {loaded}"

import core.cli
check("the command", "pandas", "streamlit", "torch", "transformers")
for file in pathlib.Path("core/analysis").glob("[!_]*.py"):
    importlib.import_module(f"core.analysis.{file.stem}")
    check(file, "streamlit", "torch", "transformers")
for page in [pathlib.Path("app.py"), *pathlib.Path("pages").glob("*.py")]:
    body = ast.parse(page.read_bytes()).body
    imports = [line for line in body if isinstance(line, (ast.Import, ast.ImportFrom))]
    exec(compile(ast.Module(imports, []), page, "exec"))
    check(page, "torch", "transformers")
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
