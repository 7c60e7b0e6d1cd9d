"""Saltern as a new user gets it: outside the checkout, with only the system's own tools on the PATH."""

import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

CMAKE = shutil.which("cmake")
SYSTEM_LIBRARIES = {"libstdc++", "libm", "libgcc_s", "libc", "ld-linux-x86-64", "ld-linux-aarch64"}
BASELINE = "arm" if platform.machine() == "aarch64" else "x86-baseline"
FAMILIES = {"correlation", "convolution", "winograd", "deformable", "lookup", "lrn", "vol2col"}


def sh(*words, cwd=None, **variables):
    environment = {"PATH": os.defpath, **variables}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """From the archive, so at a place that the build never saw."""
    folder = tmp_path_factory.mktemp("archive")
    subprocess.run(["cpack", "-B", folder], cwd=BUILD, check=True)
    sh("tar", "-xf", *folder.glob("*.tar.gz"), "--strip-components=1", "--one-top-level=saltern", cwd=folder)
    yield folder / "saltern"
    shutil.rmtree(folder)


def configured(example, folder, prefix, *options):
    shutil.copytree(ROOT / "apps" / example, folder, dirs_exist_ok=True)
    return sh(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *options, cwd=folder)


def built(example, folder, prefix, *options):
    configured(example, folder, prefix, *options)
    sh(CMAKE, "--build", "build", cwd=folder)
    return folder / "build" / example


def cached(variable):
    return re.search(rf"^{variable}:PATH=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def needed(program):
    return set(re.findall(r"NEEDED.*\[(.*)\.so", sh("readelf", "-d", program)))


def families_in(program):
    symbols = sh("nm", program)
    return {
        family
        for family in FAMILIES
        if f"saltern_{family}_" in symbols or f"{len(family)}{family}" in symbols
    }


def test_nothing_refers_to_the_build(prefix):
    for file in [*prefix.glob("lib/cmake/*/*"), *prefix.glob("lib/pkgconfig/*")]:
        assert str(ROOT) not in file.read_text()
    for file in [*prefix.glob("libexec/*/*"), *prefix.glob("bin/*")]:
        assert str(ROOT) not in sh("readelf", "-d", file)
    assert (prefix / "share/doc/saltern/notices/Halide.txt").exists()


def test_the_example_carries_one_operator_and_needs_only_the_system(prefix, tmp_path):
    example = built("example", tmp_path / "my example", prefix)
    assert sh(example) == "moved 2 down and 3 right\n"
    assert needed(example) <= SYSTEM_LIBRARIES
    assert families_in(example) == {"correlation"}


def test_a_c_program_builds_with_pkg_config(prefix, tmp_path, tool):
    flags = sh(tool("pkg-config"), "--cflags", "--libs", "saltern", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    sh("cc", *strict, ROOT / "apps/example-c/main.c", *flags.split(), cwd=tmp_path)
    assert sh(tmp_path / "a.out") == "the last patch is 3 4\n"
    assert families_in(tmp_path / "a.out") == {"vol2col"}


@pytest.mark.skipif(
    not (BUILD / "lib/libsaltern_onnxruntime.so").exists(), reason="SALTERN_ONNXRUNTIME is off"
)
def test_the_onnx_runtime_example_runs_a_model_through_the_library(prefix, tmp_path, oldest_onnxruntime):
    """It links the library in the oldest ONNX Runtime's wheel, whose name lacks the usual links."""
    import onnx  # noqa: PLC0415

    (tmp_path / "runtime/lib").mkdir(parents=True)
    (library,) = oldest_onnxruntime("c").glob("onnxruntime/capi/libonnxruntime.so.1.24.*")
    for name in ("libonnxruntime.so", "libonnxruntime.so.1"):
        (tmp_path / "runtime/lib" / name).symlink_to(library)
    (tmp_path / "runtime/include").symlink_to(cached("SALTERN_ONNXRUNTIME_HEADERS"))
    example = built("example-onnxruntime", tmp_path, f"{prefix};{tmp_path / 'runtime'}")

    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["" : 19]>
        up (float[1, 1, 200, 200] x) => (float[1, 16, 400, 400] y) <int64[4] shape = {1, 16, 2, 2}> {
            weights = ConstantOfShape <value = float[1] {0.25}> (shape)
            y = ConvTranspose <strides = [2, 2]> (x, weights)
        }""")
    onnx.save(model, tmp_path / "model.onnx")
    done = subprocess.run(
        [example, tmp_path / "model.onnx"],
        env={"SALTERN_VERBOSE": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "y has 2560000 values, whose sum is 640000\n"
    assert "saltern: run | deconvolution" in done.stderr
    assert needed(prefix / "lib/libsaltern_onnxruntime.so") <= SYSTEM_LIBRARIES


def tuned_recipe(target):
    entries = json.loads((ROOT / "apps/example-tuned/tuned.json").read_text())["entries"]
    recipe = next(entry["schedule"]["recipe"] for entry in entries if entry["target"] == target)
    return recipe.replace(" tile_x=1", "")  # A row's recipe leaves out knobs that are at their defaults.


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86 build")
def test_the_tuned_example_compiles_its_own_kernel(prefix, tmp_path):
    example = built("example-tuned", tmp_path, prefix)
    assert sh(example) == f"6 by x86-avx2/fixed: {tuned_recipe('x86-avx2')}\n"
    assert "saltern_saltern_correlation" not in sh("nm", example)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86 build")
def test_the_tuned_example_cross_compiles(prefix, tmp_path, tool):
    if not (BUILD / "arm").exists():
        (pytest.fail if "CI" in os.environ else pytest.skip)("there is no ARM build: ./dev test makes one")
    toolchain = ["--toolchain", prefix / "share/saltern/cmake/aarch64.cmake"]
    with pytest.raises(AssertionError, match="not aarch64"):
        configured("example-tuned", tmp_path / "too early", prefix, *toolchain)
    sh(CMAKE, "--install", BUILD / "arm", "--prefix", prefix)
    example = built("example-tuned", tmp_path, prefix, *toolchain)
    output = sh(tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", example)
    assert output == f"6 by arm/fixed: {tuned_recipe('arm')}\n"


def test_the_installed_command_line_compiles(prefix, tmp_path):
    def saltern(*words):
        path = f"{os.defpath}:{os.path.dirname(CMAKE)}"
        return sh(prefix / "bin/saltern", *words, cwd=tmp_path, HOME=tmp_path, PATH=path)

    assert "Li2018" in saltern("try", "correlation shape=1x4x9x40 pad_size=1", "--autoscheduler", "Li2018")
    assert list(tmp_path.glob(".cache/saltern/*/kernel.so"))
    norm = "lrn shape=1x4x9 size=3"
    (tmp_path / "mine.cpp").write_text(saltern("show", norm, "--starter", "--set", "method=fused"))
    saltern("emit", norm, "--schedule", "mine.cpp", "-o", "norm")
    assert (tmp_path / "norm/launcher/HalideRuntime.h").exists()


def test_a_users_schedule_is_checked_and_linked(prefix, tmp_path):
    """The example's record gives way to a schedule of the same layer."""
    shutil.copytree(ROOT / "apps/example-tuned", tmp_path, dirs_exist_ok=True)
    problem = json.loads((tmp_path / "tuned.json").read_text())["entries"][0]["problem"]
    starter = sh(prefix / "bin/saltern", "show", problem, "--starter")
    (tmp_path / "my schedule.cpp").write_text(starter.replace(".parallel(", ".parallel(no_", 1))
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(example CXX)
        find_package(saltern REQUIRED)
        saltern_add_library(flow_kernels PROBLEMS "{problem}" TARGETS {BASELINE} SCHEDULE "my schedule.cpp")
        add_executable(example main.cpp)
        target_link_libraries(example PRIVATE flow_kernels)""")
    sh(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    with pytest.raises(AssertionError, match=r"my schedule\.cpp:\d+:\d+: error"):
        sh(CMAKE, "--build", "build", cwd=tmp_path, HOME=tmp_path)

    (tmp_path / "my schedule.cpp").write_text(starter)
    sh(CMAKE, "--build", "build", cwd=tmp_path, HOME=tmp_path)
    assert f"{BASELINE}/fixed" in sh(tmp_path / "build/example")


def test_a_full_disk_stops_a_search_and_counts_against_no_candidate(prefix, tmp_path):
    """In a build folder, bringing the generator up to date would fail first."""
    done = subprocess.run(
        [prefix / "bin/saltern", "tune", "vol2col shape=1x1x9 kernel=3", "-o", "r.json"],
        cwd=tmp_path,
        env={"HOME": tmp_path, "PATH": os.defpath},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "disk is full" in done.stderr) == (1, True), done.stderr
    assert json.loads((tmp_path / "r.json").read_text())["entries"][0]["candidates"] == []


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """Of the working tree as it is now."""
    snapshot = tmp_path_factory.mktemp("saltern")
    for name in sh("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (snapshot / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, snapshot / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        sh("git", *words, cwd=snapshot)
    return snapshot.as_uri()


def installed_pythons():
    """By their minor versions, from the PATH and from pyenv."""
    folders = [*map(Path, os.get_exec_path()), *Path.home().glob(".pyenv/versions/*/bin")]
    found = [
        python for folder in folders if folder.name != "shims" for python in folder.glob("python3.[0-9][0-9]")
    ]
    return {int(python.suffix[1:]): python for python in found}


PYTHONS = installed_pythons()
STABLE_ABI_PYTHONS = [python for minor, python in sorted(PYTHONS.items()) if minor >= 12]


def wheel_from(git_url, python, folder):
    """With this build's kernels and unoptimised, to spare minutes."""
    quick = [f"-Ccmake.define.SALTERN_HOST_BUILD={BUILD}", "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0"]
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", python]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-cache-dir", *quick, f"git+{git_url}"], cwd=folder, check=True
    )
    (wheel,) = folder.glob("*.whl")
    return wheel


def assert_serves(wheel, interpreter, folder):
    python = folder / "bin/python"
    sh(interpreter, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", python]
    # A build's package on PYTHONPATH would pass for an installed one.
    subprocess.run([*pip, "install", "--no-compile", "--ignore-installed", wheel], check=True)

    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    assert sh(python, "-c", example + "print(costs.shape)", cwd=folder, PATH="") == "(1, 81, 28, 64)\n"
    (package,) = folder.glob("lib/*/site-packages/saltern")
    assert {each.name.split("-")[0] for each in package.parent.glob("*-info")} == {"numpy", "saltern"}
    assert needed(*package.glob("_core*.so")) <= SYSTEM_LIBRARIES
    library = sh(python, "-c", "import saltern.onnx; print(saltern.onnx.library_path(), end='')", PATH="")
    assert needed(library) <= SYSTEM_LIBRARIES
    assert {"py.typed", "_core.pyi", "torch"} <= {each.name for each in package.iterdir()}
    (entry_points,) = package.parent.glob("saltern-*/entry_points.txt")
    assert (
        entry_points.read_text().split()
        == (BUILD / "python/saltern.dist-info/entry_points.txt").read_text().split()
    )


@pytest.mark.skipif(not STABLE_ABI_PYTHONS, reason="no Python from 3.12 on is installed")
def test_one_wheel_from_a_git_url_serves_every_python_from_3_12(git_url, tmp_path):
    wheel = wheel_from(git_url, STABLE_ABI_PYTHONS[-1], tmp_path)
    assert "-cp312-abi3-" in wheel.name
    for python in STABLE_ABI_PYTHONS:
        assert_serves(wheel, python, tmp_path / python.name)
    # From version 2.34 on, the C library gives that version to its functions for threads.
    audit = " ".join(sh(sys.executable, "-m", "auditwheel", "show", wheel).split())
    assert int(re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)', audit)[1]) <= 34


@pytest.mark.skipif(11 not in PYTHONS, reason="Python 3.11 is not installed")
@pytest.mark.skipif(
    "SALTERN_SAMPLE" in os.environ and bool(STABLE_ABI_PYTHONS),
    reason="./dev test --all builds this second wheel",
)
def test_python_3_11_builds_a_wheel_of_its_own(git_url, tmp_path):
    assert_serves(wheel_from(git_url, PYTHONS[11], tmp_path), PYTHONS[11], tmp_path / "venv")


def test_fetchcontent_builds_from_a_git_url(git_url, tmp_path):
    block = re.search(
        r"```cmake\n(include\(FetchContent.*?)```", (ROOT / "docs/cmake.md").read_text(), re.DOTALL
    )[1]
    head = "cmake_minimum_required(VERSION 3.28)\nproject(app C CXX)\nadd_executable(app main.c)\n"
    (tmp_path / "CMakeLists.txt").write_text(head + block.replace("<url>", git_url))
    shutil.copy(ROOT / "apps/example-c/main.c", tmp_path)
    halide = Path(cached("Halide_DIR")).parent
    target = "x86-baseline" if platform.machine() == "x86_64" else "arm"
    least = ["-DSALTERN_FAMILIES=vol2col", f"-DSALTERN_TARGETS={target}", "-DSALTERN_SCHEDULES=manual"]
    sh(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={halide}", *least, cwd=tmp_path)
    if "SALTERN_SAMPLE" in os.environ:
        pytest.skip("it configures; ./dev test --all also builds it, which takes minutes")
    sh(CMAKE, "--build", "build", "--parallel", "2", cwd=tmp_path)
    assert sh(tmp_path / "build/app") == "the last patch is 3 4\n"
