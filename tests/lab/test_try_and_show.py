import re
import subprocess

import pytest

FLOW = "correlation shape=1x8x16x64 max_displacement=2 pad_size=2"


def test_try_times_the_knobs_that_were_set_and_keeps_the_kernel(saltern, build):
    arguments = ("try", FLOW, "--set", "tile_v=3", "--set", "tile_u=2")
    assert re.search(r"\d\.\d\dx  banded .*tile_u=2 tile_v=3", saltern(*arguments))
    plugins = {path: path.stat().st_mtime_ns for path in build.glob("candidates/*/*.so")}
    saltern(*arguments)
    assert {path: path.stat().st_mtime_ns for path in build.glob("candidates/*/*.so")} == plugins


@pytest.mark.parametrize("name", ["Adams2019", "Mullapudi2016", "li2018"])
def test_try_runs_each_cpu_autoscheduler(saltern, name):
    assert re.search(rf"\d\.\d\dx  {name}", saltern("try", FLOW, "--autoscheduler", name))


@pytest.mark.usefixtures("_opencl")
@pytest.mark.parametrize(
    "how", [("--set", "group_y=2"), ("--autoscheduler", "Li2018"), ("--autoscheduler", "Anderson2021")]
)
def test_try_on_opencl(saltern, how):
    assert how[1] in saltern("try", FLOW, "--backend", "opencl", *how)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("--set", "tile_w=2"), 2, "tile_w"),
        (("--set", "tile_v=99"), 2, "at most 16"),
        (("--set", "tile_v"), 2, "key=value"),
        (("--set", "method=magic"), 2, "banded, windowed, direct"),
        (("--set", "tile_x=8", "--set", "tile_v=16"), 2, "registers"),
        (("--autoscheduler", "Anderson2021"), 2, "Adams2019"),
        (("--target", "sparc"), 2, "sparc"),
        (("--target", "arm-64-osx"), 2, "arm-64-linux"),
        (("--autoscheduler", "Adams2019", "--set", "beam_size=9999", "--limit", 1), 1, "1 s|out of time"),
        (("--runner", "no-such-emulator"), 1, "cannot start no-such-emulator"),
    ],
)
def test_try_names_what_is_wrong(saltern, arguments, status, cause):
    assert re.search(cause, saltern("try", FLOW, *arguments, status=status))


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("--knobs", r"tile_v +\d+ +1 to 16"),
        ("--loops", r"produce costs:"),
        ("--stmt", r"allocate a_packed"),
        ("--assembly", r"mul|fmadd"),
        ("--ptx", r"\.entry"),
        ("--opencl", r"__kernel"),
        ("--profile", r"a_packed: +[\d.]+ms"),
    ],
)
def test_show(saltern, view, expected):
    assert re.search(expected, saltern("show", FLOW, view))


def test_the_loops_are_of_the_kernel_that_the_knobs_shape(saltern):
    loops = saltern("show", "convolution shape=1x8x9 out_channels=8 kernel=3", "--loops", "--set", "tile_m=5")
    assert "produce sums" in loops
    assert "in [0, 4]" in loops


def test_an_empty_batch_ties(saltern):
    assert "1.00x  product" in saltern("try", "convolution shape=0x2x5 out_channels=2 kernel=3")


def test_the_knobs_include_choices(saltern):
    knobs = saltern("show", "deconvolution shape=1x8x9 out_channels=8 kernel=4 stride=2", "--knobs")
    assert re.search(r"form +cheapest +cheapest, phases, folded, overlap_add", knobs)


@pytest.mark.parametrize(
    ("problem", "argument"),
    [
        ("deconvolution shape=1x8x9x7 out_channels=5 kernel=3 stride=2 bias=true", "terms0_extent"),
        ("winograd_convolution shape=1x8x9x11 out_channels=8 tile=2", "terms0_extent"),
        ("lrn_backward shape=2x6x9x37 size=4", "width"),
        ("col2vol shape=1x8x12x12 kernel=3 padding=1", "geometry2_stride"),
    ],
)
def test_sizes_become_constants_in_every_family(saltern, problem, argument):
    assert re.search(rf"\b{argument}\b", saltern("show", problem, "--stmt", "--set", "constants=none"))
    # Only the first kernel counts, since the row's others may never be called.
    assert not re.search(rf"\b{argument}\b", saltern("show", problem, "--stmt").split("kernel_0_1")[0])
    assert re.search(r"\d\.\d\dx  (?!shipped)", saltern("try", problem, "--threads", 5))


def test_show_writes_halides_page(saltern, tmp_path):
    saltern("show", FLOW, "--html", "view.html")
    assert "a_packed" in (tmp_path / "view.html").read_text()


def test_a_stale_schedule_names_the_command_that_refreshes_it(root, build, tmp_path):
    saved = (root / "schedules/auto/x86/correlation.schedule").read_text()
    (tmp_path / "stale.schedule").write_text(re.sub(r"(// algorithm: )\w+", r"\g<1>1234", saved))
    generator = build / "libexec/saltern_correlation_x86_generator"
    words = [generator, "--target", "x86-avx2", "--schedule", "stale.schedule", "-o", "unit"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "./dev autoschedule" in done.stderr
