"""Saltern in ONNX Runtime. `python -m saltern.onnx MODEL.onnx` says what a model would gain."""

from saltern.onnx._session import library_path, session

__all__ = ["library_path", "session"]
