"""Report how each workload would run on an H100, from its launches and its sm_90 machine code.

The figures are static: the launches go to a stand-in driver, and no kernel runs.
"""

import argparse
import os
import re
import subprocess
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NVDISASM = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/bin/nvdisasm"
SEARCH_PATH = f"{os.environ['PATH']}:/usr/local/cuda/bin"
GRADIENTS = {
    "correlation": ["correlation_backward_data1", "correlation_backward_data2"],
    "convolution": ["convolution_backward_data", "convolution_backward_weights"],
    "deconvolution": ["deconvolution_backward_data", "deconvolution_backward_weights"],
    "correlation_lookup": ["correlation_lookup_backward"],
    "deformable_convolution": ["deformable_convolution_backward"],
    "lrn": ["lrn_backward"],
    "vol2col": ["col2vol"],
}


@dataclass(frozen=True)
class Loop:
    opcodes: tuple[str, ...]

    def count(self, pattern: str) -> int:
        return sum(bool(re.match(pattern, opcode)) for opcode in self.opcodes)

    def mix(self) -> str:
        kinds = Counter(
            opcode if opcode.startswith("LDS") else opcode.split(".")[0] for opcode in self.opcodes
        )
        named = [
            f"{kinds[kind]} {kind}" for kind in sorted(kinds) if re.match("FFMA|LD[SG]|ST[SG]|BAR", kind)
        ]
        return ", ".join([f"{len(self.opcodes)} in all", *named])


@dataclass(frozen=True)
class Kernel:
    registers: int
    inner: Loop  # The shortest loop that loads and then sums or stores, or else the whole kernel.
    fetches_ahead: bool  # Whether the next slice's loads and this one's sums lie between the same barriers.


@dataclass(frozen=True)
class Launch:
    kernel: Kernel
    blocks: int
    threads: int
    shared_bytes: int


@dataclass
class Run:
    implementation: str
    flops: float
    launches: list[Launch] = field(default_factory=list)

    @property
    def main(self) -> Launch:
        """The product if there is one. A join or a copy needs fewer registers than any other kernel."""
        return max(self.launches, key=lambda launch: (launch.kernel.fetches_ahead, launch.kernel.registers))


def loops_in(listing: str) -> list[range]:
    """The runs of instructions that end in a branch back to their start."""
    labels: dict[str, int] = {}
    loops = []
    count = 0
    for line in listing.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = count
        elif re.match(r"\s+/\*[0-9a-f]+\*/", line):
            count += 1
            if (target := re.search(r"BRA\b.*(\.L\w+)", line)) and target[1] in labels:
                loops.append(range(labels[target[1]], count))
    return loops


def read_kernel(listing: str, report: str) -> Kernel:
    opcodes = tuple(re.findall(r"^\s+/\*[0-9a-f]+\*/\s+(?:@\S+ )?([\w.]+)", listing, re.MULTILINE))
    loops = [Loop(opcodes[loop.start : loop.stop]) for loop in loops_in(listing)]
    sums = [loop for loop in loops if loop.count("FFMA|FADD|STG") and loop.count("LD[SG]")]
    slices = [loop for loop in sums if loop.count("BAR")]
    # A slice's loop is the shortest that has barriers, and its sums may be a loop of their own.
    slice_loop = min(slices, key=lambda loop: len(loop.opcodes), default=Loop(()))
    within = [loop for loop in sums if " ".join(loop.opcodes) in " ".join(slice_loop.opcodes)]
    inner = min(within or sums, key=lambda loop: len(loop.opcodes), default=Loop(opcodes))
    stretches = [Loop(tuple(part.split())) for part in " ".join(slice_loop.opcodes).split("BAR")]
    return Kernel(
        registers=int(re.findall(r"Used (\d+) registers", report)[0]),
        inner=inner,
        fetches_ahead=any(
            part.count("LDG") and part.count("FFMA") and not part.count("STS") for part in stretches
        ),
    )


@cache
def assembled(ptx: Path, entry: str) -> Kernel:
    """The file's name ends with the cap on registers that Saltern loaded it with."""
    cubin = ptx.with_suffix(".cubin")
    words: list[str | Path] = [
        "ptxas",
        "-v",
        "-arch=sm_90",
        f"--maxrregcount={ptx.suffixes[0][1:]}",
        "-e",
        entry,
        ptx,
        "-o",
        cubin,
    ]
    report = subprocess.run(
        words, capture_output=True, text=True, check=True, env={"PATH": SEARCH_PATH}
    ).stderr
    return read_kernel(subprocess.check_output([NVDISASM, "-c", cubin], text=True), report)


def runs_of(problems: Iterable[str], build: Path) -> dict[str, Run]:
    runs: dict[str, Run] = {}
    with tempfile.TemporaryDirectory() as folder:
        lines = subprocess.check_output(
            [build / "bin/saltern_launches"],
            input="\n".join(problems),
            text=True,
            env={"SALTERN_PTX": folder},
        )
        for line in lines.splitlines():
            problem, implementation, flops, ptx, entry, *sizes = line.split("\t")
            launch = Launch(assembled(Path(folder) / ptx, entry), *map(int, sizes))
            runs.setdefault(problem, Run(implementation, float(flops))).launches.append(launch)
    return runs


def passes_in(file: Path) -> dict[str, str]:
    """Each workload's problem and those of its gradients, with the workload's name."""
    names: dict[str, str] = {}
    for line in filter(None, (line.partition("#")[0].strip() for line in file.read_text().splitlines())):
        name, operator, keys = line.split(maxsplit=2)
        names |= {f"{each} {keys}": name for each in [operator, *GRADIENTS.get(operator, [])]}
    return names


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-loops", description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, default=ROOT / "workloads.txt", help="default: workloads.txt"
    )
    parser.add_argument("--keys", default="", help="more keys for each problem, such as layout=nhwc")
    options = parser.parse_args()
    names = {f"{problem} {options.keys}": name for problem, name in passes_in(options.file).items()}
    print(
        f"{'workload':17}{'operator':33}{'kernel':14}launches  blocks threads registers  shared  inner loop"
    )
    for problem, run in runs_of(names, ROOT / "build").items():
        launch = run.main
        print(
            f"{names[problem]:17}{problem.split()[0]:33}{run.implementation.removeprefix('cuda/'):14}"
            f"{len(run.launches):8}{launch.blocks:8}{launch.threads:8}{launch.kernel.registers:10}"
            f"{launch.shared_bytes:8}  {launch.kernel.inner.mix()}"
        )


if __name__ == "__main__":
    main()
