#!/usr/bin/env bash
# usage: install_sampler.sh VENV
# Builds spatial-correlation-sampler for the CPU. As published it needs CUDA, and a C++ older than PyTorch's.
set -euo pipefail
PATH="$(realpath "$1")/bin:$PATH"
pip show --quiet spatial-correlation-sampler 2>/dev/null && exit

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
pip download --quiet --no-deps --no-build-isolation --no-binary :all: spatial-correlation-sampler==0.5.0
tar -xf ./*.tar.gz --strip-components=1
sed -i 's/^CPU_ONLY = .*/CPU_ONLY = True/; s/c++17/c++20/' setup.py
# PyTorch's headers take most of the time, so they are compiled once, and without debugging information.
sed -i "s/'correlation.cpp', //" setup.py
echo '#include "correlation.cpp"' >>Correlation_Module/correlation_sampler.cpp
CXXFLAGS=-g0 pip install --quiet --no-deps --no-build-isolation .
