import os
import platform

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86 build")

# Emulation makes the float64 reference slow, so the sweeps and large problems are left to the native run.
# qemu cannot start a thread after a fork, and keeps a record of each page that is mapped.
LEFT_OUT = (
    "*opencl*:Opencl.*:*cuda*:*TileEdge*:*RandomProblems*:*BitForBit*:*AnyStrides*:*EveryType*auto*:*Adjoint*"
    ":*Accurate*:*CarriesNan*:*InnerLoop*:*Fork*:Concurrency.*:CApi.RunsEvery*:EachOperatorsScratch.*"
    ":AtExtremes.*:EmptyBatch.*:Overlap.*"
)

# qemu reads the lanes that a load has masked off, so no buffer may end near a page that faults. With these,
# the guards are readable, and everything else comes from one heap with a gigabyte to spare.
ROOM_TO_READ = (
    "SALTERN_READABLE_GUARDS=1,MALLOC_ARENA_MAX=1,MALLOC_MMAP_MAX_=0"
    f",MALLOC_TOP_PAD_={1 << 30},MALLOC_TRIM_THRESHOLD_={1 << 32}"
)


@pytest.mark.parametrize(("cpu", "beyond"), [("Haswell", ["avx512"]), ("qemu64", ["avx512", "avx2"])])
def test_an_older_processor_gets_only_code_that_it_can_run(gtest, tool, cpu, beyond):
    covered_by_the_oldest = ":*/x86_baseline*" if cpu == "Haswell" else ""
    qemu = [tool("qemu-x86_64"), "-cpu", cpu, "-U", "LD_PRELOAD", "-E", ROOM_TO_READ]
    output = gtest(f"EachKernel*:Context.*-{LEFT_OUT}{covered_by_the_oldest}", *qemu)
    every_seventh_test = (
        ["-E", "GTEST_TOTAL_SHARDS=7,GTEST_SHARD_INDEX=0"] if "SALTERN_SAMPLE" in os.environ else []
    )
    gtest(f"-EachKernel*:Context.*:{LEFT_OUT}{covered_by_the_oldest}", *qemu, *every_seventh_test)
    assert [isa for isa in ("avx512", "avx2", "baseline") if f"cannot run x86-{isa}" in output] == beyond
