"""Whether installing this package holds back its usual neighbours, or replaces Colab's packages.

    python benchmarks/compatibility.py [--colab pip-freeze.txt]

Each neighbour is resolved alone and then with us; nothing is installed. Colab's list is
`pip-freeze.txt` in the googlecolab/backend-info repository. Exits with 1 if anything moves.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name
from uv import find_uv_bin

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
NEIGHBOURS = [
    "transformers",
    "sentence-transformers",
    "litellm",
    "mlflow",
    "langchain-openai",
    "arize-phoenix",
    "deepeval",
]


def versions_in(text):
    pins = (line.partition("==") for line in text.splitlines() if not line.startswith("#"))
    return {canonicalize_name(name): version for name, _, version in pins if version}


def resolve(python, *, neighbour="", with_us=True, installed=None):
    """`installed` versions are kept wherever they can be, as an installer would keep them."""
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        pins.write_text("".join(f"{n}=={v}\n" for n, v in (installed or {}).items()))
        command = [find_uv_bin(), "pip", "compile", "-", "--quiet", "--no-annotate", "--no-header"]
        command += ["--python-version", python, "--output-file", pins]
        command += [PYPROJECT, "--all-extras"] if with_us else []
        subprocess.run(command, input=neighbour, text=True, check=True, stdout=subprocess.DEVNULL)
        return versions_in(pins.read_text())


def moved(before, after):
    return [f"{n} {v} to {after[n]}" for n, v in before.items() if after.get(n, v) != v]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--colab", type=Path, help="Colab's pip-freeze.txt")
    parser.add_argument("--python", default="3.13")
    arguments = parser.parse_args()
    python, changes = arguments.python, {}
    for name in NEIGHBOURS:
        alone = resolve(python, neighbour=name, with_us=False)
        together = resolve(python, neighbour=name)
        changes[f"{name} {alone[name]}, installed with us"] = moved({name: alone[name]}, together)
        changes[f"{name} {alone[name]}, installed before us"] = moved(
            alone, resolve(python, installed=alone)
        )
    if arguments.colab:
        colab = versions_in(arguments.colab.read_text())
        changes[f"Colab's {len(colab)} packages"] = moved(colab, resolve(python, installed=colab))
    for case, changed in changes.items():
        print(f"{case}: {', '.join(changed) or 'nothing moves'}")
    return int(any(changes.values()))


if __name__ == "__main__":
    sys.exit(main())
