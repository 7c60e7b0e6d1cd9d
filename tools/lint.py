"""Check all the code we write. `./dev lint` installs the tools and runs this from the project's root."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILDS = ("build", ".venv-peers/onednn")
# The build's precompiled header is g++'s, which clang cannot read.
PRECOMPILED = re.compile(r" -Winvalid-pch -include \S+")


def passes(*command: str) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout, flush=True)
    return done.returncode == 0


def sources(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return [name for name in subprocess.check_output(command, text=True).splitlines() if Path(name).exists()]


def tidy(files: list[str]) -> bool:
    """Headers are checked through the files that include them."""
    entries = {
        entry["file"]: entry
        for folder in BUILDS
        for entry in json.loads(Path(folder, "compile_commands.json").read_text())
    }
    for entry in entries.values():
        entry["command"] = PRECOMPILED.sub("", entry["command"])
    database = Path("build/lint/compile_commands.json")
    database.parent.mkdir(exist_ok=True)
    database.write_text(json.dumps(list(entries.values())))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(
            pool.map(lambda file: passes("clang-tidy", "--quiet", "-p", "build/lint", file), files)
        )
    return all(results)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat first")
    parser.add_argument("files", nargs="*", help="give clang-tidy only these, since it takes minutes")
    options = parser.parse_args()
    results = [
        passes("clang-format", "-i" if options.fix else "--dry-run", "--Werror", *sources("*.cpp", "*.h")),
        passes("ruff", "format", "--quiet" if options.fix else "--diff"),
        passes("ruff", "check", "--fix" if options.fix else "--no-fix"),
        passes("mypy"),
        tidy(options.files or sources("*.cpp")),
    ]
    print("Lint passed." if all(results) else "Lint failed.")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
