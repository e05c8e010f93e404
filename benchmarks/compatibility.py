"""Whether installing this package holds back its usual neighbours, or replaces Colab's packages.

    python benchmarks/compatibility.py [--colab pip-freeze.txt]

Each neighbour is resolved alone and then with us; nothing is installed. Colab's list is
`pip-freeze.txt` in the googlecolab/backend-info repository. Exits with 1 if a neighbour is held
back, or if any of Colab's packages would be replaced.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name
from uv import find_uv_bin

US = f"composite-widget[dask,otel] @ {Path(__file__).resolve().parents[1].as_uri()}"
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
        wanted = f"{US}\n{neighbour}" if with_us else neighbour
        subprocess.run(command, input=wanted, text=True, check=True, stdout=subprocess.DEVNULL)
        return versions_in(pins.read_text())


def moved(before, after):
    return [f"{n} {v} to {after[n]}" for n, v in before.items() if after.get(n, v) != v]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--colab", type=Path, help="Colab's pip-freeze.txt")
    parser.add_argument("--python", default="3.13")
    arguments = parser.parse_args()
    python, held_back = arguments.python, False
    for name in NEIGHBOURS:
        alone = resolve(python, neighbour=name, with_us=False)
        chosen = resolve(python, neighbour=name)[name]
        if chosen != alone[name]:
            held_back = True
            print(f"Beside us, uv picks {name} {chosen} in place of {alone[name]}")
        replaced = moved(alone, resolve(python, installed=alone))
        print(f"After {name} {alone[name]}, we replace: {', '.join(replaced) or 'nothing'}")
    if not arguments.colab:
        return int(held_back)
    colab = versions_in(arguments.colab.read_text())
    replaced = moved(colab, resolve(python, installed=colab))
    print(f"Of Colab's {len(colab)} packages, we replace: {', '.join(replaced) or 'nothing'}")
    return int(held_back or bool(replaced))


if __name__ == "__main__":
    sys.exit(main())
