import subprocess

import pytest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("RECORD notes.txt", "is damaged"),
        ("RECORD missing.json", "there is no record"),
        ("RECORD {root}/tests/lab/record-1.json TARGETS arm", "tuned for 'x86-avx2', not 'arm'"),
        ('PROBLEMS "correlation" SCHEDULE auto RECORD notes.txt', "usage"),
    ],
)
def test_saltern_add_library_names_what_is_wrong(root, tmp_path, arguments, cause):
    (tmp_path / "notes.txt").write_text("my notes")
    lines = [
        "cmake_minimum_required(VERSION 3.28)",
        f"include({root}/cmake/SalternAddLibrary.cmake)",
        f"saltern_add_library(kernels {arguments.format(root=root)})",
    ]
    (tmp_path / "script.cmake").write_text("\n".join(lines))
    done = subprocess.run(
        ["cmake", "-P", "script.cmake"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode != 0
    assert cause in " ".join(done.stderr.split())
