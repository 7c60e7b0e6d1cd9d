#pragma once

#include "runtime/convolution/winograd/transforms.h"

namespace saltern::convolution::winograd {

/// Tiles pass through the transformed domain a block at a time. A block is one thread's, so that it stays in
/// that core's cache. Where that would leave threads idle, all work on the same block.
class Blocks {
public:
    /// `channels` counts those that are held in the transformed domain at once.
    Blocks(const detail::Setup<Variant>& setup, const Transforms& transforms, int64_t channels);

    [[nodiscard]] bool shared() const { return shared_; }

    /// This includes copies of the images, where those are needed.
    [[nodiscard]] size_t scratch_bytes() const { return scratch_bytes_; }

    /// Why a block is too large to index, or nothing.
    [[nodiscard]] const std::string& objection() const { return objection_; }

    template <typename Visit>
    void for_each(detail::Run& run, Visit visit) const {
        const auto block = [&](int64_t index) {
            visit(Range{index * size_, std::min(size_, tiles_ - index * size_)});
        };
        run.for_each(detail::ceil_div(tiles_, size_), !shared_, block);
    }

private:
    int64_t tiles_;
    int64_t size_ = 1;
    bool shared_ = true;
    size_t scratch_bytes_ = 0;
    std::string objection_;
};

}  // namespace saltern::convolution::winograd
