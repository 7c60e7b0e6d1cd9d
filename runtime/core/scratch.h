#pragma once

#include "runtime/core/run.h"

namespace saltern::detail {

/// A dense tensor in a run's scratch, which is given back on destruction.
class Scratch {
public:
    Scratch(Run& run, const Dims& shape, DataType type = DataType::f32)
        : run_(run), view_(run.scratch(type, shape)) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { run_.give_back(ScratchPlace::of(view_)); }

    [[nodiscard]] const View& view() const { return view_; }

private:
    Run& run_;
    View view_;
};

}  // namespace saltern::detail
