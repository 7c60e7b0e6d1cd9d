"""Opens ONNX Runtime's sessions with Saltern as their first provider."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import saltern

if TYPE_CHECKING:
    import onnxruntime

PROVIDER = "SalternExecutionProvider"
#: The first whose Python API takes a plug-in by its name, and so leaves the session's options as they were.
_OLDEST = (1, 25)
_registering = threading.Lock()


def library_path() -> str:
    """The shared library, for ONNX Runtime in other languages."""
    return str(Path(saltern.__file__).with_name("libsaltern_onnxruntime.so"))


def session(
    model: str | os.PathLike[str] | bytes,
    sess_options: "onnxruntime.SessionOptions | None" = None,
    *,
    take: str = "faster",
    report: str | os.PathLike[str] | None = None,
) -> "onnxruntime.InferenceSession":
    """An ordinary session, in which Saltern runs the layers that it is faster at.

    With `take="all"` it runs every layer that it can. `report` names a CSV file to list the layers in.
    """
    import onnxruntime  # noqa: PLC0415 - The library's path is of use without it.

    if tuple(map(int, onnxruntime.__version__.split(".")[:2])) < _OLDEST:
        raise ImportError(
            f"saltern.onnx needs onnxruntime 1.25 or later, and this is {onnxruntime.__version__}"
        )
    with _registering:
        if all(device.ep_name != PROVIDER for device in onnxruntime.get_ep_devices()):
            onnxruntime.register_execution_provider_library(PROVIDER, library_path())

    # ONNX Runtime does not tell a provider how many threads its session has.
    options = {"threads": str(max(sess_options.intra_op_num_threads, 0) if sess_options else 0), "take": take}
    if report is not None:
        options["report"] = os.fspath(report)
    providers = [(PROVIDER, options), "CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model, sess_options, providers, enable_fallback=False)
