"""Estimate with llvm-mca how busy the ARM kernels' hot loops keep the floating-point pipes.

The figures are static: they assume that every load hits the level-1 cache.
"""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CORES = ["neoverse-n1", "neoverse-v1", "cortex-a72", "cortex-a710"]
IN_ORDER = "cortex-a55"  # Shown but not judged: the code is scheduled for cores that reorder it.
GOAL = 0.75
ARITHMETIC = re.compile(r"(fmla|fmul|fadd|fsub|fabd|fcm..|bsl|bit|bif)\s+v\d+\.(4s|16b)")
SPILL = re.compile(r"\b[qd]\d+, \[(sp|x29)\b")


@dataclass
class Loop:
    instructions: list[str]

    def count(self, pattern: re.Pattern[str]) -> int:
        return sum(bool(pattern.search(line)) for line in self.instructions)

    def cycles(self, core: str) -> float:
        words = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", "-iterations=1000"]
        report = subprocess.check_output(words, input="\n".join(self.instructions), text=True)
        return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / 1000


def innermost_loops(listing: str) -> list[Loop]:
    """Runs of instructions that end in a branch back to their start, and hold no other branch."""
    loops: list[Loop] = []
    run: dict[int, str] = {}
    for address, text in re.findall(r"^ *([0-9a-f]+):\s+([^<\n]*)", listing, re.MULTILINE):
        run[int(address, 16)] = text
        if re.match(r"(b|bl|br|ret|b\.\w+|cbn?z|tbn?z)\b", text):
            if (target := re.search(r"0x([0-9a-f]+) *$", text)) and int(target[1], 16) in run:
                body = [line for at, line in run.items() if at >= int(target[1], 16)]
                loops.append(Loop([*body[:-1], text.replace(target[0], "0")]))
            run = {}
    return loops


def hot_loops(kernels: Path) -> dict[str, Loop]:
    """For each implementation in an object, the loop with the most vector arithmetic."""
    listing = subprocess.check_output(["llvm-objdump-19", "-d", "--no-show-raw-insn", kernels], text=True)
    functions = re.findall(r"^[0-9a-f]+ <(\w+)>:\n(.*?)\n$", listing, re.MULTILINE | re.DOTALL)
    hottest = {}
    for row, (name, which) in enumerate(
        re.findall(r'{"arm/(.*?)", "(.*?)"', kernels.with_suffix(".h").read_text())
    ):
        own = [code for symbol, code in functions if f"{kernels.stem}_{row}_0" in symbol]
        loops = [loop for code in own for loop in innermost_loops(code) if is_sum(loop)]
        if loops:
            hottest[f"{which} {name}"] = max(loops, key=lambda loop: loop.count(ARITHMETIC))
    return hottest


def is_sum(loop: Loop) -> bool:
    """Not an activation or a copy: it loads, and adds into registers."""
    return loop.count(ARITHMETIC) >= 8 and not any(
        line.startswith(("fdiv", "frint")) for line in loop.instructions
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev arm-loops", description=__doc__)
    parser.add_argument("build", type=Path, help="the ARM build's folder")
    parser.add_argument("--show", action="store_true", help="also print each loop")
    options = parser.parse_args()

    cores = [*CORES, IN_ORDER]
    ideal = Loop([f"fmla v{register}.4s, v30.4s, v31.4s" for register in range(28)])
    peaks = [len(ideal.instructions) / ideal.cycles(core) for core in cores]
    print(f"{'kernel':36}{'arithmetic':>11}{'spills':>8}", *(f"{core:>12}" for core in cores))
    judged, short = 0, []
    for unit in ("correlation", "correlation_backward", "convolution", "winograd"):
        kernels = options.build / f"runtime/saltern_kernels/saltern_{unit}_arm.o"
        for name, loop in hot_loops(kernels).items():
            work, spills = loop.count(ARITHMETIC), loop.count(SPILL)
            busy = [work / loop.cycles(core) / peak for core, peak in zip(cores, peaks, strict=True)]
            # The other kernels load a vector for each multiply-add.
            compute_bound = "flow" in name or "product" in name
            judged += compute_bound
            if spills or (compute_bound and min(busy[:-1]) < GOAL):
                short.append(name)
            print(f"{name:36}{work:11}{spills:8}", *(f"{share:12.0%}" for share in busy))
            if options.show:
                print(*loop.instructions, sep="\n")
    if short or not judged:
        cause = ", ".join(short) or "no loop was found"
        sys.exit(f"Spills, or under {GOAL:.0%} in a compute-bound kernel: {cause}")


if __name__ == "__main__":
    main()
