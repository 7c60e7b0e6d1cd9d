#!/usr/bin/env bash
# usage: install_onednn.sh FOLDER
# Installs conda-forge's OpenMP build of oneDNN, which is far newer than Debian's, and builds FOLDER/onednn-peer.
set -euo pipefail
folder=$(realpath -m "$1")

if [[ ! -d $folder/prefix/include/oneapi ]]; then
    command -v micromamba >/dev/null || { echo "Timing oneDNN needs micromamba: see mamba.readthedocs.io" && exit 1; }
    micromamba create --quiet --yes --prefix "$folder/prefix" --channel conda-forge 'onednn=3.13.*=omp*'
fi
cmake -S "$(dirname "$0")/onednn" -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_PREFIX_PATH="$folder/prefix" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING
cmake --build "$folder"
