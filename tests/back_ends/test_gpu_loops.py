"""The limits that docs/back-ends.md gives for CUDA's launches and machine code."""

import sys

import pytest
from conftest import BUILD, ROOT

sys.path.insert(0, str(ROOT / "tools"))
import gpu_loops

MULTIPROCESSORS = 132
WAYS = ["", "layout=nhwc", "dtype=f16"]


@pytest.fixture(scope="module")
def runs():
    if not (BUILD / "bin/saltern_launches").exists():
        pytest.skip("this needs the CUDA toolkit's ptxas and cuda.h")
    files = [ROOT / "workloads.txt", ROOT / "workloads-training.txt"]
    problems = [f"{problem} {way}" for file in files for problem in gpu_loops.passes_in(file) for way in WAYS]
    return gpu_loops.runs_of(problems, BUILD)


def those(runs, test):
    chosen = {problem: run for problem, run in runs.items() if test(problem, run)}
    assert len(chosen) >= 5
    return chosen.items()


def is_in_one_launchs_reach(problem):
    """The others copy other types or layouts, or work in pieces."""
    if problem.startswith(("deformable", "correlation_lookup")):
        return False
    return "convolution" in problem or (problem.startswith("correlation") and "kernel_size" not in problem)


def test_a_pass_is_a_few_launches_in_any_type_or_layout(runs):
    def most(problem):
        return 1 if problem.startswith("correlation") else 3 if problem.startswith("winograd") else 2

    chosen = those(runs, lambda problem, _: is_in_one_launchs_reach(problem))
    assert [problem for problem, run in chosen if len(run.launches) > most(problem)] == []


def test_a_workload_of_100_mflop_has_a_block_for_each_multiprocessor(runs):
    chosen = those(runs, lambda _, run: run.flops > 1e8)
    assert {problem: run.main.blocks for problem, run in chosen if run.main.blocks < MULTIPROCESSORS} == {}


def test_a_product_fetches_the_next_slice_during_this_one(runs):
    chosen = those(
        runs, lambda problem, run: is_in_one_launchs_reach(problem) and "direct" not in run.implementation
    )
    assert [problem for problem, run in chosen if not run.main.kernel.fetches_ahead] == []


def test_a_large_layer_has_8_by_8_sums_and_loads_them_in_vectors(runs):
    large = ("shape=1x256x128x128", "shape=8x256x64x64", "shape=128x256x8x8", "shape=16x256x256")
    for problem, run in those(runs, lambda problem, _: any(shape in problem.split() for shape in large)):
        loop = run.main.kernel.inner
        assert run.implementation == "cuda/128x128", problem
        assert loop.count("FFMA") >= 8 * loop.count("LDS")
        assert loop.count(r"LDS\.128") >= 0.9 * loop.count("LDS")
        assert loop.count("BAR") == 2


def test_a_correlation_loads_adjacent_pixels_in_vectors(runs):
    chosen = those(
        runs, lambda problem, _: problem.startswith("correlation") and is_in_one_launchs_reach(problem)
    )
    for problem, run in chosen:
        loop = run.main.kernel.inner
        # A window of an odd length ends in a single word.
        assert loop.count(r"LDS\.(64|128)") >= 0.85 * loop.count("LDS") > 0, problem
        assert "backward" in problem or loop.count("FFMA") >= 7 * loop.count("LDS"), problem
