#!/usr/bin/env bash
# usage: pack.sh BUILD ARCHIVE [PYTHON_BUILD]
# Packs what a GPU machine with no Halide and no network needs to test and time the kernels.
set -euo pipefail
root=$(dirname "$0")/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/saltern-gpu

mkdir -p "$bundle/peers"
install --strip "$1/bin/saltern" "$1/bin/saltern_tests" "$bundle"
cp "$root/tools/gpu_bundle/run.sh" "$root/workloads.txt" "$root/workloads-training.txt" "$bundle"
cp "$root"/apps/peers/*.py "$bundle/peers"
if [[ -d ${3:-$1}/python ]]; then
    cp --recursive --dereference "${3:-$1}/python" "$bundle"
    cp "$root/tests/python/test_cuda.py" "$bundle/python"
fi
tar --exclude __pycache__ --exclude libsaltern_onnxruntime.so -C "$work" -czf "$work/archive" saltern-gpu
mv "$work/archive" "$2"
