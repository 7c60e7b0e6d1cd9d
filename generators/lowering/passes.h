#pragma once

// Steps that follow Halide's own lowering, each in the file that it names. Each has a test in tests/lowering
// that fails once Halide no longer needs it.

#include <Halide.h>

namespace saltern::generators {

/// Halide stores a guarded vector under a mask. Without AVX-512 that is slow even with every lane on: AMD's
/// AVX2 takes many cycles for one, and SSE moves the lanes one by one. Most masks are full, so this tests for
/// that first, and an algorithm that guards each element pays only at an edge. (whole_vectors.cpp)
void store_whole_vectors_unmasked(Halide::Pipeline& pipeline);

/// Sums must stay in registers while a work-group stages one slice of its inputs after another. So they are
/// computed at the group's level and stored in `MemoryType::Register`, where each thread touches only its
/// own. But Halide gives every thread room for the whole group's. This keeps just the thread's.
/// (thread_registers.cpp)
void keep_each_threads_own_registers(Halide::Pipeline& pipeline);

/// Halide checks a schedule's bounds in every thread, where a failure cannot be reported, and puts a barrier
/// after each check. This drops the checks, and every barrier that has no local memory access before it. It
/// also fences the barriers that only keep reads from later writes, as OpenCL's rules ask. (barriers.cpp)
void drop_needless_barriers(Halide::Pipeline& pipeline);

/// Carries out `fetching_ahead`, once the needless barriers are gone. (fetch_ahead.cpp)
void fetch_slices_ahead(Halide::Pipeline& pipeline);

/// CUDA refuses a grid of over 65535 blocks along y or z. This launches such a grid in parts.
/// (tall_grids.cpp)
void split_tall_grids(Halide::Pipeline& pipeline);

/// Halide names a work-group's local memory after all the stages in it. That name would be most of an OpenCL
/// kernel's source. (short_names.cpp)
void shorten_local_names(Halide::Pipeline& pipeline);

/// Halide's OpenCL kernels index a cl_mem from its start, but a view may start anywhere in it, and run
/// backwards from there. This sends each index through the macro `saltern_index(index, first, size)`, which
/// runtime/device/opencl_kernels.cpp defines with or without a bounds check. (opencl_views.cpp)
void index_opencl_views(Halide::Pipeline& pipeline);

/// Halide quietly computes a stage that lacks a GPU schedule on the host, which cannot reach the tensors. And
/// when a stage's size is not plainly bounded, it uses device memory, or has the host visit every block to
/// find the largest. This refuses the first, and in a hand-written schedule the second too.
/// An autoscheduler's `bound_extent` is only checked inside the kernel, where a failure cannot be reported,
/// so one that Halide cannot prove is refused as well. (gpu_stage_checks.cpp)
void refuse_unbounded_gpu_stages(Halide::Pipeline& pipeline, bool hand_written);

/// The files named above register their passes with this.
template <typename Pass, typename... Arguments>
void add_pass(Halide::Pipeline& pipeline, const Arguments&... arguments) {
    pipeline.add_custom_lowering_pass(new Pass(arguments...));  // The pipeline owns it.
}

}  // namespace saltern::generators
