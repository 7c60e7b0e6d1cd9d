#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "saltern/view.h"

namespace saltern {

/// Caps the x86 instruction set. Other processors ignore it.
enum class Isa { baseline, avx2, avx512 };

struct ContextOptions {
    Backend backend = Backend::cpu;
    /// Threads per run, the caller's included. Zero takes every CPU in the process's affinity mask.
    int threads = 0;
    Isa max_isa = Isa::avx512;
    /// For tests: fills scratch with NaN before each use, so that reading it unwritten shows.
    bool poison_scratch = false;
};

namespace detail {
class Engine;
}

/// Owns the threads and scratch memory that plans run on. Copies and plans share them and keep them alive.
class Context {
public:
    static constexpr int max_threads = 1024;

    explicit Context(const ContextOptions& options = {});

    [[nodiscard]] int threads() const;

    /// The most scratch that any one run has used.
    [[nodiscard]] size_t scratch_high_water() const;

    [[nodiscard]] detail::Engine& engine() const { return *engine_; }

private:
    std::shared_ptr<detail::Engine> engine_;
};

}  // namespace saltern
