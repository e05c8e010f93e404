import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "composite_widget"
LAYERS = [
    {"text"},
    {"scoring"},
    {"evals"},
    {"models"},
    {"values"},
    {"sources"},
    {"catalog"},
    {"engine"},
    {"library"},
    {"analysis"},
    {"report"},
    {"api", "examples"},
    {"widget", "cli", "otel"},
]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, _, rest = (prefix + alias.name).partition(".")
                if package == PACKAGE.name and rest != "__version__":
                    yield rest.partition(".")[0]


def test_imports_point_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {imported}"
        for path in PACKAGE.glob("*/**/*.py")
        for own in [path.relative_to(PACKAGE).parts[0]]
        for imported in imported_folders(path)
        if imported != own and HEIGHT.get(imported, len(LAYERS)) >= HEIGHT[own]
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("code", "also_absent"),
    [
        ("", {"pandas", "numpy"}),
        ("cw.Composite('c', ['is_json', 'one_line']).run([{'output': '{}'}]).to_frame()", set()),
        ("cw.Library().list()", set()),
    ],
)
def test_heavy_libraries_load_only_when_used(code, also_absent):
    script = f"import sys, composite_widget as cw\n{code}\nprint(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    heavy = {"openai", "anthropic", "xllamacpp", "matplotlib", "anywidget", "ipywidgets", "scipy"}
    assert not loaded & (heavy | {"onnxruntime", "sqlglot", "huggingface_hub"} | also_absent)
