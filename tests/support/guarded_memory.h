#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "saltern/context.h"

namespace saltern::test {

/// The end of some memory that touches a page which faults.
enum class Edge { first, last };

/// No sanitizer sees what a generated kernel reads and writes, but the processor does.
std::shared_ptr<char> guarded_memory(size_t bytes, Edge edge);

/// Scratch for a context, each piece of it guarded.
class GuardedScratch {
public:
    explicit GuardedScratch(Edge edge) : edge_(edge) {}

    [[nodiscard]] Allocator allocator();
    [[nodiscard]] size_t pieces_out() const { return pieces_.size(); }

    /// Lets that many allocations through, and fails the next.
    void fail_after(int count) { until_failure_ = count; }
    [[nodiscard]] bool has_failed() const { return until_failure_ < 0; }

private:
    Edge edge_;
    std::mutex mutex_;
    std::map<void*, std::shared_ptr<char>> pieces_;
    int64_t until_failure_ = INT64_MAX;
};

}  // namespace saltern::test
