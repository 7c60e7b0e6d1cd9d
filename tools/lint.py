"""Check all the code we write. `./dev lint` installs the tools and runs this from the project's root."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The build compiles neither of these.
FLAGS = {
    "apps/example-c/main.c": ["-std=c99", "-Iruntime/include"],
    "apps/peers/onednn/main.cpp": ["-std=c++20", "-isystem", ".venv/include"],
}
# The build's precompiled header is g++'s, which clang cannot read.
PRECOMPILED = re.compile(r" -Winvalid-pch -include \S+")
INCLUDED = re.compile(r'#include "(.*)"')


def passes(*command: str) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout, flush=True)
    return done.returncode == 0


def sources(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return [name for name in subprocess.check_output(command, text=True).splitlines() if Path(name).exists()]


def files_in(unit: str) -> set[str]:
    """A unity build's unit includes its sources by their full paths."""
    included = INCLUDED.findall(Path(unit).read_text()) if "/Unity/" in unit else [unit]
    return {os.path.relpath(file) for file in included}


def tidy_commands(files: list[str]) -> list[list[str]]:
    """Sources are checked as the build compiles them, several at once, and headers through them."""
    entries = {
        entry["file"]: entry | {"command": PRECOMPILED.sub("", entry["command"])}
        for entry in json.loads(Path("build/compile_commands.json").read_text())
    }
    database = Path("build/lint/compile_commands.json")
    database.parent.mkdir(exist_ok=True)
    database.write_text(json.dumps(list(entries.values())))
    unit_of = {file: unit for unit in entries for file in files_in(unit)}
    return [
        ["clang-tidy", "--quiet", "-p", "build/lint", unit, *(["--", *FLAGS[unit]] if unit in FLAGS else [])]
        for unit in sorted({unit_of.get(file, file) for file in files})
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat first")
    parser.add_argument("files", nargs="*", help="give clang-tidy only these, since it takes minutes")
    options = parser.parse_args()
    results = [
        passes(
            "clang-format", "-i" if options.fix else "--dry-run", "--Werror", *sources("*.cpp", "*.c", "*.h")
        ),
        passes("ruff", "format", "--quiet" if options.fix else "--diff"),
        passes("ruff", "check", "--fix" if options.fix else "--no-fix"),
    ]
    slow = [["mypy"], *tidy_commands(options.files or sources("*.cpp", "*.c"))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results += pool.map(lambda command: passes(*command), slow)
    print("Lint passed." if all(results) else "Lint failed.")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
