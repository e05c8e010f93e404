import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
START = f"""
import runpy
runtime = runpy.run_path({str(CHECKOUT / "composite_widget/models/local/onnx_runtime.py")!r})
runtime["onnx_runtime"]().SessionOptions()
"""


def test_the_runtime_keeps_no_device_id_or_telemetry_queue(tmp_path):
    environment = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "PATH": os.defpath}
    subprocess.run([sys.executable, "-c", START], env=environment, check=True)
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_nothing_else_imports_it():
    sources = (CHECKOUT / "composite_widget").rglob("*.py")
    importing = [path.name for path in sources if "import onnxruntime" in path.read_text("utf-8")]
    assert importing == ["onnx_runtime.py"]
