"""Whether installing this package holds back its usual neighbours, or replaces Colab's packages.

    python -m benchmarks.compatibility [--colab pip-freeze.txt]

Each neighbour is resolved alone and then with us; nothing is installed. Colab's list is
`pip-freeze.txt` in the googlecolab/backend-info repository. Exits with 1 if a neighbour is held
back, or if any of Colab's packages would be replaced.
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from packaging.utils import canonicalize_name
from uv import find_uv_bin

from benchmarks.support import harness

EXTRAS = "azure,bedrock,dask,otel,vertex"
US = f"composite-widget[{EXTRAS}] @ {Path(__file__).resolve().parents[1].as_uri()}"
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


def resolve(options, *, neighbour="", with_us=True, installed=None):
    """`installed` versions are kept wherever they can be, as an installer would keep them."""
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        pins.write_text("".join(f"{n}=={v}\n" for n, v in (installed or {}).items()))
        command = [find_uv_bin(), "pip", "compile", "-", "--quiet", "--no-annotate", "--no-header"]
        command += [*options, "--output-file", pins]
        wanted = f"{US}\n{neighbour}" if with_us else neighbour
        subprocess.run(command, input=wanted, text=True, check=True, stdout=subprocess.DEVNULL)
        return versions_in(pins.read_text())


def moved(before, after):
    return [f"{n} {v} to {after[n]}" for n, v in before.items() if after.get(n, v) != v]


def without_an_index(folder):
    """uv's options to resolve from `folder` alone, which is given one made-up package."""
    with zipfile.ZipFile(Path(folder, "neighbour-1-py3-none-any.whl"), "w") as wheel:
        metadata = "Metadata-Version: 2.1\nName: neighbour\nVersion: 1\n"
        wheel.writestr("neighbour-1.dist-info/METADATA", metadata)
    return ["--offline", "--no-index", "--no-deps", "--find-links", folder]


def holds_back(options, name):
    alone = resolve(options, neighbour=name, with_us=False)
    chosen = resolve(options, neighbour=name)[name]
    if chosen != alone[name]:
        print(f"Beside us, uv picks {name} {chosen} in place of {alone[name]}")
    replaced = moved(alone, resolve(options, installed=alone))
    print(f"After {name} {alone[name]}, we replace: {', '.join(replaced) or 'nothing'}")
    return chosen != alone[name]


def replaces_colabs(options, freeze):
    colab = versions_in(freeze.read_text())
    replaced = moved(colab, resolve(options, installed=colab))
    print(f"Of Colab's {len(colab)} packages, we replace: {', '.join(replaced) or 'nothing'}")
    return bool(replaced)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--colab", type=Path, help="Colab's pip-freeze.txt")
    parser.add_argument("--python", default="3.13")
    arguments = parser.parse_args()
    size, options = arguments.size, ["--python-version", arguments.python]
    with tempfile.TemporaryDirectory() as folder:
        if size is harness.Size.TINY:
            options += without_an_index(folder)
        names = size.pick(full=NEIGHBOURS, quick=NEIGHBOURS[:1], tiny=["neighbour"])
        faults = [holds_back(options, name) for name in names]
        if arguments.colab:
            faults.append(replaces_colabs(options, arguments.colab))
    return size.exit_code(not any(faults))


if __name__ == "__main__":
    sys.exit(main())
