"""The rules of docs/architecture.md that the source's own text can show."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FAMILIES = re.search(r"set\(families (.*)\)", (ROOT / "CMakeLists.txt").read_text())[1].split()
TARGETS = ["x86", "arm", "cuda", "opencl"]
SOURCES = {
    str(file.relative_to(ROOT)): file.read_text()
    for folder in ("apps", "autoscheduler", "generators", "reference", "runtime", "schedules", "tests")
    for pattern in ("*.h", "*.cpp", "*.c")
    for file in (ROOT / folder).rglob(pattern)
}

PUBLIC = "runtime/include/"
SHARED = f"{PUBLIC}|runtime/(problem|contract)/"
# A family may also include the same layer of the kernels that families share.
SAMPLING = r"runtime/sampling/(contract|images)\.h"
METHODS = rf"{SHARED}|{SAMPLING}|generators/(common|lowering|sampling)/|runtime/{{family}}/contract\.h"
SCHEDULES = SHARED + r"|generators/lowering/|schedules/(cpu/|gpu/|\w+\.h)"
# For the first pattern that a file's path matches, what it may include beside its own folder.
LAYERS = {
    PUBLIC: "",
    "runtime/problem/": PUBLIC,
    "runtime/(contract|device)/": f"{PUBLIC}|runtime/problem/",
    r"runtime/(?P<family>\w+)/contract\.h": f"{SHARED}|{SAMPLING}|runtime/{{family}}/",
    "runtime/core/": rf"{SHARED}|runtime/device/|runtime/repack/contract\.h",
    r"runtime/(c_api/|operators\.cpp)": f"{SHARED}|runtime/(core|c_api)/",
    r"runtime/(?P<family>\w+)/": f"{SHARED}|runtime/(core|sampling|{{family}})/",
    "generators/lowering/": SHARED,
    "generators/common/": f"{SHARED}|generators/lowering/",
    # Only a family's generators know both its methods and its schedules.
    r"generators/(?P<family>\w+)/\w*generator\.cpp": METHODS + r"|schedules/{family}\.h",
    r"generators/(?P<family>\w+)/": METHODS,
    r"schedules/(\w+/)?(directives|work_group)\.h": r"generators/lowering/|schedules/directives\.h",
    r"schedules/(\w+/)?(?P<family>[^_.]+)": SCHEDULES + r"|generators/{family}/stages\.h",
    "reference/": PUBLIC,
    "autoscheduler/": f"{PUBLIC}|runtime/problem/",
    "apps/onnxruntime/": f"{SHARED}|runtime/glue/glue\\.h|apps/(adapter|onnxruntime)/",
    "apps/": f"{PUBLIC}|runtime/(problem|c_api)/|autoscheduler/|reference/|apps/adapter/",
    "tests/": ".",
}


def includes_of(name):
    paths = re.findall(r'^#include ["<](.*)[">]', SOURCES[name], re.MULTILINE)
    paths = [PUBLIC + path if path.startswith("saltern/") else path for path in paths]
    return [path for path in paths if path in SOURCES]


def may_include(name, included):
    layer, allowed = next(
        (found, allowed) for pattern, allowed in LAYERS.items() if (found := re.match(pattern, name))
    )
    in_own_folder = Path(included).parent == Path(name).parent
    return in_own_folder or bool(allowed and re.match(allowed.format(**layer.groupdict()), included))


def test_includes_run_one_way():
    includes = {name: includes_of(name) for name in SOURCES}
    assert "runtime/lrn/contract.h" in includes["generators/lrn/stages.h"]
    assert [(name, each) for name in SOURCES for each in includes[name] if not may_include(name, each)] == []
    TopologicalSorter(includes).prepare()


@pytest.mark.parametrize(
    ("name", "included"),
    [
        ("generators/lrn/generator.cpp", "runtime/lrn/launcher.h"),
        ("generators/lrn/generator.cpp", "runtime/vol2col/contract.h"),
        ("generators/lrn/sliding_window.cpp", "schedules/lrn.h"),
        ("schedules/cpu/lrn.cpp", "generators/lrn/sliding_window.h"),
        ("runtime/lookup/forward.cpp", "runtime/deformable/columns.h"),
        ("generators/lookup/windows.cpp", "runtime/sampling/windows.h"),
        ("runtime/core/plan.cpp", "runtime/lrn/contract.h"),
        ("runtime/device/device.h", "runtime/core/run.h"),
        ("reference/lrn.cpp", "runtime/lrn/spec.h"),
        ("apps/cli/check.cpp", "tests/support/support.h"),
    ],
)
def test_an_include_the_other_way_would_be_noticed(name, included):
    assert not may_include(name, included)


def files_with(pattern, folder=""):
    return [name for name, text in SOURCES.items() if re.match(folder, name) and re.search(pattern, text)]


def test_halides_internals_are_used_in_one_folder():
    assert {str(Path(name).parent) for name in files_with(r"\bInternal\b")} == {"generators/lowering"}


def test_no_generator_or_schedule_tests_a_targets_name():
    assert files_with(r"target(\.|->)(name|schedules) *[=!]=", "generators|schedules") == []
    assert files_with(r"\bIsa\b", "schedules/(cpu|gpu)") == []


def test_each_class_has_a_saved_schedule_for_each_target():
    saved = ROOT / "schedules/auto"
    lines = [line for file in saved.glob("classes/*.txt") for line in file.read_text().splitlines()]
    operators = sorted(line.split()[0] for line in lines if not line.startswith("#"))
    for target in TARGETS:
        assert sorted(file.stem for file in (saved / target).iterdir()) == operators != []


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_has_a_definition_a_contract_and_a_schedule_for_each_target(family):
    wanted = [f"generators/{family}/definition.cpp", f"runtime/{family}/contract.h"]
    wanted += [f"schedules/{target}/{family}.cpp" for target in TARGETS]
    assert [name for name in wanted if name not in SOURCES] == []
    assert (
        files_with(r"Variant|TargetInfo|Layout|\.vectorize", rf"generators/{family}/\w*definition\.cpp") == []
    )
