"""Schedules that users write: `show --starter`, and `--schedule`."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT

NORM = "lrn shape=2x6x9x37 size=3"
LAYER = "convolution shape=1x8x9x11 out_channels=20 kernel=3 padding=1"
TIMED = r"\d\.\d\dx  mine.cpp"

PROBLEMS = [
    line
    for file in sorted(ROOT.glob("tests/*/definitions.txt"))
    for line in file.read_text().splitlines()
    if not line.startswith("#")
]
TARGETS = ["host", "arm", "opencl", "cuda"]


def sampled(cases, step):
    """Each costs a few seconds of the C++ compiler, so only `./dev test --all` takes them all."""
    return cases[::step] if "SALTERN_SAMPLE" in os.environ else cases


def expect_right(saltern, problem, target, *options):
    """A target that cannot run here is checked through its stand-in."""
    report = saltern("try", problem, "--target", target, "--schedule", "mine.cpp", *options)
    assert re.search(rf"{TIMED}|as {target}-on-\w+ it matched the reference", report)


@pytest.fixture(scope="module")
def quick_compiler(tmp_path_factory):
    """Has Halide.h precompiled, which is half of a compilation. The tutorial's test uses the plain one."""
    folder = tmp_path_factory.mktemp("compiler")
    (folder / "first.h").write_text("#include <Halide.h>\n")
    halide = (BUILD / "tests/halide_headers.txt").read_text()
    subprocess.run(["c++", "-std=c++20", "-g1", "-isystem", halide, "first.h"], cwd=folder, check=True)
    compiler = folder / "c++"
    compiler.write_text('#!/bin/sh\nexec c++ -Werror=invalid-pch -include "${0%/*}/first.h" "$@"\n')
    compiler.chmod(0o755)
    yield compiler
    shutil.rmtree(folder)


@pytest.fixture
def mine(tmp_path, quick_compiler, monkeypatch):
    monkeypatch.setenv("SALTERN_CXX", str(quick_compiler))
    return tmp_path / "mine.cpp"


@pytest.mark.usefixtures("_opencl")
@pytest.mark.parametrize(
    ("problem", "target"), sampled([(problem, target) for problem in PROBLEMS for target in TARGETS], 13)
)
def test_the_starter_is_right(saltern, mine, problem, target):
    mine.write_text(saltern("show", problem, "--target", target, "--starter"))
    expect_right(saltern, problem, target)


# Users' files name these, so none may change. Each stage's axes follow it.
PROMISED_NAMES = {
    "convolution shape=1x2x5 out_channels=2 kernel=3": "output cgxyzn sums cgxyzn padded_x cgxyzn",
    "convolution_backward_data shape=1x2x5 out_channels=2 kernel=3": (
        "output cgxyzn sums cgxyzn padded_grad cgxyzn"
    ),
    "convolution_backward_weights shape=1x2x5 out_channels=2 kernel=3 bias=true": (
        "output cglijk sums cglijk padded_x cgxyzn grad_bias cg channel_sums cg"
    ),
    "correlation shape=1x2x5x5": "output xyvugn sums xyvugn padded_a xycgn padded_b xycgn",
    "correlation_backward_data1 shape=1x2x5x5 is_multiply=false": (
        "output xycgn sums xycgn covering xyvugn padded_grad xyvugn padded_a xycgn padded_b xycgn"
    ),
    "lrn_backward shape=1x2x5 size=3": (
        "output xyzcn shares xyzcn padded_share xyzcn share xyzcn own xyzcn omega xyzcn squares xyzcn "
        "padded_x xyzcn"
    ),
    "deformable_convolution shape=1x2x5x5 out_channels=2 kernel=2": "output xyogn sums xyogn columns xytcn",
    "correlation_lookup shape=1x2x5x5": "output xyvuln cells xyjiln pyramid xycln",
    "vol2col shape=1x2x5 kernel=2": "output xyzijkcn padded_vol xyzcn",
    "col2vol shape=1x2x5 kernel=2": "output xyzcn sums xyzcn padded_col xyzijkcn",
    "winograd_filter shape=2x2x3x3": "output coji transformed coji along_rows coji tiles coji",
}


@pytest.mark.parametrize("problem", PROMISED_NAMES)
def test_a_definitions_names_stay(saltern, problem):
    stages = re.findall(r"    // (\w+)\((.+?)\)", saltern("show", problem, "--starter"))
    words = PROMISED_NAMES[problem].split()
    found = {name: re.sub("[^a-z]", "", axes) for name, axes in stages}
    assert found == dict(zip(words[::2], words[1::2], strict=True))


METHODS = [
    (LAYER, "product"),
    ("convolution_backward_weights shape=1x8x9 out_channels=8 groups=8 kernel=3", "depthwise"),
    ("winograd_convolution shape=1x8x9x11 out_channels=8 tile=2", "winograd"),
    ("winograd_output out_channels=8 height=6 width=6", "winograd"),
    ("correlation shape=1x8x16x64 max_displacement=2 pad_size=2", "banded"),
    ("correlation_backward_data2 shape=1x4x9x20 kernel_size=3 pad_size=2", "windowed"),
    ("deformable_convolution shape=1x4x5x6 out_channels=3 kernel=2", "columns"),
    ("correlation_lookup shape=1x4x9x11 radius=3", "windows"),
    (NORM, "fused"),
    ("col2vol shape=1x2x5x7 kernel=2", "rows"),
]


@pytest.mark.usefixtures("_opencl")
@pytest.mark.parametrize(
    ("problem", "method", "target"), sampled([(*each, target) for each in METHODS for target in TARGETS], 13)
)
def test_a_methods_starter_is_right(saltern, mine, problem, method, target):
    mine.write_text(saltern("show", problem, "--target", target, "--starter", "--set", f"method={method}"))
    expect_right(saltern, problem, target)


def test_an_edit_to_a_methods_starter_takes_effect(saltern, mine):
    starter = saltern("show", LAYER, "--starter", "--set", "tile_m=5")
    mine.write_text(starter.replace(".parallel(each_task)", ""))
    loops = saltern("show", LAYER, "--schedule", mine, "--loops", "--set", "tile_n=2")
    assert "in [0, 4]" in loops
    assert "parallel" not in loops
    assert "replaces 'cpu/convolution.cpp'" in saltern("try", NORM, "--schedule", mine, status=2)

    mine.write_text(starter.replace(".bound_storage(pixel,", ".async().bound_storage(pixel,"))
    assert "pixel_offsets asks for async" in saltern("try", LAYER, "--schedule", mine, status=2)

    mine.write_text(starter.replace("void schedule_for_cpu(", "void schedule_for_cpus("))
    assert "schedule_for_cpus" in saltern("try", LAYER, "--schedule", mine, status=2)


def test_what_a_search_found_can_be_edited(saltern, mine):
    mine.write_text(saltern("show", LAYER, "--autoscheduler", "Mullapudi2016", "--starter"))
    searched = saltern("show", LAYER, "--autoscheduler", "Mullapudi2016", "--loops")
    assert saltern("show", LAYER, "--schedule", mine, "--loops") == searched


def test_a_saved_autoschedule_is_taken_as_it_is_or_as_cpp(saltern, mine):
    saved = (ROOT / "schedules/auto/x86/lrn.schedule").read_text()
    problem = "lrn shape=2x64x56x56 size=5"
    mine.write_bytes(b"\xef\xbb\xbf" + saved.replace("\n", "\r\n").encode())
    expect_right(saltern, problem, "host")
    mine.write_text(saltern("show", problem, "--schedule", mine, "--starter"))
    expect_right(saltern, problem, "host")

    lines = saved.splitlines()
    wrong = next(number for number, line in enumerate(lines, 1) if ".vectorize(" in line)
    mine.write_text(saved.replace(".vectorize(", ".vectorize(no_", 1))
    assert f"mine.cpp:{wrong}: " in saltern("try", problem, "--schedule", "mine.cpp", status=2)


def schedule(*lines):
    """The first of the lines is line 7."""
    head = [
        "#include <saltern/schedule.h>",
        "using namespace Halide;",
        "void saltern::schedule(const Stages& stages) {",
        '    const Var x("x"), y("y"), c("c"), xi("xi");',
        '    const RVar tap("window$w");',
        '    Func output = stages["output"], squares = stages["squares"], padded_x = stages["padded_x"];',
    ]
    return "\n".join([*head, *lines, "}\n"])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["output.parallel(c);", "output.vectorise(x, 8);"], r":8:\d+: error: .*vectorise"),
        (["output.parallel(c)", "    .reorder(x, 3);"], r":8:\d+: "),
        (['stages["sums"].compute_root();'], r":7: .*no stage 'sums'; it has .*squares"),
        (["output.parallel(c)", "    .unroll(xi);"], r":8: .*xi"),
        (
            ["squares.compute_root();", "padded_x.vectorize(x, 8)", "    .compute_at(output, y);"],
            r":9: .*invalid location",
        ),
        (["squares.compute_root();", "squares.update().atomic().parallel(tap);"], r":8: .*not repeat"),
        (["padded_x.compute_root().async();"], r":7: .*async"),
    ],
)
def test_an_error_names_its_file_and_line(saltern, mine, lines, expected):
    mine.write_text(schedule(*lines))
    message = saltern("try", NORM, "--schedule", "mine.cpp", status=2)
    assert re.match(rf"saltern: mine\.cpp{expected}", message), message


def test_all_of_the_compilers_messages_are_shown(tmp_path):
    name = "-my $(file) 'a'.cpp"
    (tmp_path / name).write_text(schedule("first();", "second();"))
    words = [BUILD / "bin/saltern", "try", NORM, f"--schedule={name}"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert f"{name}:8:" in done.stdout


# A method's stages can still be given updates, which stand here for a schedule's mistakes.
@pytest.mark.parametrize(
    ("mistake", "target", "cause"),
    [
        ("output(3, 2, 0, 0, 0) += 0.001F;", "host", r"WRONG: output 0 at \[0,2,0,3\]"),
        (
            "output(unsafe_promise_clamped(RDom(-1, 2).x, 0, 0), 0, 0, 0, 0) = 0.0F;",
            "arm",
            "outside its tensors",
        ),
        ("for (volatile int spin = 0; spin == 0;) {}", "host", "more than 10 s"),
    ],
)
def test_a_bad_schedule_is_never_emitted(saltern, mine, tmp_path, mistake, target, cause):
    large = "lrn shape=2x16x99x137 size=3"
    starter = saltern("show", large, "--target", target, "--starter", "--set", "method=staged")
    mine.write_text(
        starter.replace("const int lanes =", mistake + "output.update().unscheduled(); const int lanes =", 1)
    )
    words = ["emit", large, "--target", target, "--schedule", mine, "-o", "out"]
    words += ["--limit", 10] if "10 s" in cause else []
    assert re.search(cause, saltern(*words, status=1))
    assert not (tmp_path / "out").exists()


def test_a_stand_in_checks_the_directives_of_its_own_target(mine):
    race = "squares.compute_root().update().allow_race_conditions().vectorize(tap);"
    mine.write_text(schedule(f'if (stages.target == "arm") {race}'))
    words = [BUILD / "bin/saltern", "emit", NORM, "--target", "arm", "--schedule", mine, "-o", "out"]
    done = subprocess.run(words, cwd=mine.parent, capture_output=True, text=True, check=False)
    assert (done.returncode, "WRONG" in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", [], "neither defines"),
        (schedule().encode("utf-16"), [], "UTF-16"),
        (schedule().encode(), ["--set", "tile_y=2"], "no knobs"),
        (None, [], "cannot read"),
    ],
)
def test_a_file_that_is_no_schedule_is_refused(saltern, mine, content, options, cause):
    if content is not None:
        mine.write_bytes(content)
    assert cause in saltern("try", NORM, "--schedule", mine, *options, status=2)
