import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

FLOW = "correlation shape=1x8x16x64 max_displacement=2 pad_size=2"

PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include "forward/forward.h"
#include "other/other.h"

static float x[2 * 9], taps[3 * 2 * 3], bias[3] = {1, 2, 3}, y[3 * 7], y_again[3 * 7];
static float a[8 * 1024], out[25 * 1024];

int main(void) {
    for (int i = 0; i < 8 * 1024; ++i) a[i] = 3;
    forward_plan* first = forward_create(2, NULL, NULL);
    other_plan* second = other_create(0, NULL, NULL);
    for (int i = 0; i < 18; ++i) x[i] = taps[i] = i;
    if (forward_run(first, a, a, out) || other_run(second, x, taps, bias, y)) return 1;
    other_weights* packed = other_pack(second, taps);
    memset(taps, 0, sizeof taps);
    if (other_run_packed(second, x, packed, bias, y_again) || memcmp(y, y_again, sizeof y)) return 2;
    printf("%g %g %g\n", out[0], out[12 * 1024], y[7]);
    if (other_run_packed(second, x, NULL, bias, y)) puts(other_error());
    other_weights_destroy(packed);
    if (forward_run(first, a, NULL, out)) puts(forward_error());
    forward_destroy(first);
    other_destroy(second);
}
"""


def run(folder, *words):
    return subprocess.check_output(words, cwd=folder, text=True)


def joined_launchers(folder):
    """One source for each of the runtime's folders saves time. The tutorial's test compiles them apart."""
    for source in list(folder.glob("*/launcher/*.cpp")):
        with open(source.with_name(source.stem.split("_")[0] + ".cc"), "a") as unit:
            print(f'#include "{source.name}"', file=unit)
    return list(folder.glob("*/launcher/*.cc"))


def test_two_emitted_libraries_link_into_one_c_program(saltern, tool, tmp_path):
    saltern("emit", FLOW, "--target", "arm", "-o", "forward")
    saltern(
        "emit",
        "convolution shape=1x2x9 out_channels=3 kernel=3 bias=true",
        "--target",
        "arm-64-linux-arm_dot_prod",
        "-o",
        "other/",
    )
    (tmp_path / "main.c").write_text(PROGRAM)
    compiler = tool("aarch64-linux-gnu-g++")
    sources = joined_launchers(tmp_path)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda source: run(source.parent, compiler, "-std=c++20", "-c", source), sources))
    run(tmp_path, tool("aarch64-linux-gnu-gcc"), "-std=c99", "-Wall", "-Werror", "-c", "main.c")
    run(
        tmp_path,
        compiler,
        "-static",
        "main.o",
        *tmp_path.glob("*/launcher/*.o"),
        "forward/libforward.a",
        "other/libother.a",
    )
    values, no_weights, message = run(tmp_path, tool("qemu-aarch64"), "a.out").splitlines()
    assert values == f"0 9 {2 + sum(x * w for x, w in zip([0, 1, 2, 9, 10, 11], range(6, 12), strict=True))}"
    assert "weights are a null pointer" in no_weights
    assert "tensor b is a null pointer" in message


LOOKUP_PROGRAM = r"""
#include <stdio.h>
#include "look/look.h"

int main(void) {
    const float a[] = {1, 2}, b[] = {10, 20}, coords[] = {0.5f, 0.25f};
    float out[2];
    if (look_run(look_create(1, NULL, NULL), a, b, coords, out)) return 1;
    printf("%g %g", out[0], out[1]);
}
"""


def test_a_library_brings_the_code_that_its_family_shares(saltern, tool, tmp_path):
    saltern("emit", "correlation_lookup shape=1x1x1x2 axes=1 radius=0 levels=1", "-o", "look")
    (tmp_path / "main.cpp").write_text(LOOKUP_PROGRAM)
    sources = joined_launchers(tmp_path)
    run(tmp_path, tool("c++"), "-std=c++20", "main.cpp", *sources, "look/liblook.a", "-pthread")
    assert run(tmp_path, "./a.out") == "15 25"


@pytest.mark.parametrize("target", ["x86-avx2", "x86-avx512", "cuda", "opencl"])
def test_an_emitted_library_has_only_its_own_names(saltern, tmp_path, target):
    saltern("emit", FLOW, "--target", target, "--name", "mine", "-o", "out-folder")
    symbols = [line.split() for line in run(tmp_path, "nm", "-gP", "out-folder/libmine.a").splitlines()]
    defined = {name for name, kind, *_ in (each for each in symbols if len(each) > 1) if kind != "U"}
    assert [name for name in defined if "mine_" not in name] == []
    names = (tmp_path / "out-folder/launcher/names.h").read_text().split()
    assert [name for name, *_ in symbols if "halide_" in name and name not in {*defined, *names}] == []


@pytest.fixture
def record(root):
    """As format 1 was first written. It must open in every later version."""
    return root / "tests/lab/record-1.json"


def test_a_record_rebuilds_its_winner(saltern, record, tmp_path):
    saltern("emit", FLOW, "--target", "x86-avx2", "--record", record, "-o", "tuned")
    winner = json.loads(record.read_text())["entries"][0]["schedule"]["recipe"]
    assert f'"{winner.replace(" tile_x=1", "")}"' in (tmp_path / "tuned/launcher/tuned_kernel.h").read_text()


def test_calls_that_another_release_recorded_only_cost_their_constants(saltern, record, tmp_path):
    content = json.loads(record.read_text())
    content["entries"][0]["schedule"]["calls"] = "0:1,_,3 7:2"
    (tmp_path / "old.json").write_text(json.dumps(content))
    saltern("emit", FLOW, "--target", "x86-avx2", "--record", "old.json", "-o", "old")
    assert "tile_u=2 tile_v=5" in (tmp_path / "old/launcher/old_kernel.h").read_text()


@pytest.mark.parametrize(
    ("problem", "old", "new"),
    [
        (
            "winograd_convolution shape=1x8x8x8 out_channels=8",
            "product tile_m=5 tile=2",
            "winograd tile_m=5 tile=2",
        ),
        (
            "winograd_filter shape=8x8x3x3 tile=4",
            "depthwise tile=4 cache_kb=64",
            "winograd cache_kb=64 tile=4",
        ),
    ],
)
def test_a_record_that_names_winograds_old_methods_still_applies(
    saltern, record, tmp_path, problem, old, new
):
    content = json.loads(record.read_text())
    content["entries"][0]["problem"] = problem
    content["entries"][0]["schedule"]["recipe"] = old
    (tmp_path / "old.json").write_text(json.dumps(content))
    saltern("emit", problem, "--target", "x86-avx2", "--record", "old.json", "-o", "old")
    assert f'"{new}"' in (tmp_path / "old/launcher/old_kernel.h").read_text()


@pytest.mark.parametrize(
    "outdated",
    [
        {"recipe": "banded unroll_more=2"},
        {"autoscheduler": "Li2018", "source": f"// problem: {FLOW}\n// constants: all\n// algorithm: 1\n"},
    ],
)
def test_a_schedule_that_no_longer_applies_gives_way_to_the_default(build, record, tmp_path, outdated):
    content = json.loads(record.read_text())
    content["entries"][0]["schedule"].update(outdated)
    (tmp_path / "old.json").write_text(json.dumps(content))
    words = [build / "bin/saltern", "emit", FLOW, "--target", "x86-avx2", "--record", "old.json", "-o", "old"]
    assert (
        "no longer applies"
        in subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    )
    assert '"manual"' in (tmp_path / "old/launcher/old_kernel.h").read_text()


COPY = "vol2col shape=1x1x9 kernel=1"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_any_folder_name_gives_a_library(saltern, tmp_path):
    saltern("emit", COPY, "-o", "2 [é];$x-v2")
    assert (tmp_path / "2 [é];$x-v2/libkernel_2_x_v2.a").exists()


def test_only_files_that_are_as_it_wrote_them_are_replaced(saltern, tmp_path):
    folder = tmp_path / "repack"  # One of the launcher's own headers starts with this name.
    saltern("emit", COPY, "-o", folder)
    (folder / "launcher/notes.txt").write_text("mine")
    saltern("emit", "winograd_filter shape=1x1x3x3", "-o", folder)
    assert (folder / "launcher/notes.txt").exists()
    assert not (folder / "launcher/vol2col_launcher.cpp").exists()
    run(folder / "launcher", "c++", "-std=c++20", "-fsyntax-only", "interface.cpp", "core_staging.cpp")

    with open(folder / "repack.h", "a") as header:
        header.write("/* Mine too. */")
    before = contents(folder)
    assert "repack.h is not as emit wrote it" in saltern("emit", COPY, "-o", folder, status=2)
    assert contents(folder) == before


def test_refusals_leave_no_folder(saltern, record, tmp_path):
    assert "tuned for x86-avx2, not arm" in saltern(
        "emit", FLOW, "--target", "arm", "--record", record, "-o", "o", status=2
    )
    assert "no entry" in saltern("emit", FLOW + " dtype=f16", "--record", record, "-o", "o", status=2)
    assert "identifier" in saltern("emit", FLOW, "--name", "my-kernels", "-o", "o", status=2)
    assert "tile_v=0" in saltern("emit", FLOW, "--set", "tile_v=0", "-o", "o/p", status=2)
    assert list(tmp_path.iterdir()) == []
