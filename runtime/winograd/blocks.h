#pragma once

#include "runtime/winograd/transforms.h"

namespace saltern::winograd {

/// Tiles pass through the transformed domain a block at a time. A block is one thread's, so that it stays in
/// that core's cache. Where that would leave threads idle, all work on the same block.
class Blocks {
public:
    /// `channels` are those in the domain at once.
    Blocks(const Transforms& transforms, const Implementation& row, int64_t channels, int threads);

    [[nodiscard]] bool shared() const { return shared_; }

    /// With copies of the images, where those are needed.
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

}  // namespace saltern::winograd
