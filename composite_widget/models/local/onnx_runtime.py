"""The one place that imports onnxruntime."""

import os
from typing import Any


def onnx_runtime() -> Any:
    """The module, with its telemetry off. Its own builds report to Microsoft unless this variable
    is set before it starts."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime
