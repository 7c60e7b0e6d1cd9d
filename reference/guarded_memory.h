#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "reference/host_tensor.h"
#include "saltern/plan.h"

namespace saltern::reference {

/// The end of some memory that touches a page which faults.
enum class Edge { first, last };

/// No sanitizer sees what a generated kernel reads and writes, but the processor does.
std::shared_ptr<char> guarded_memory(size_t bytes, Edge edge);

/// Scratch for a context, each piece of it guarded.
class GuardedScratch {
public:
    /// A piece that is unmapped faults if it is used later. Keeping it for the next is many times quicker.
    enum class Released { unmapped, kept };

    explicit GuardedScratch(Edge edge, Released released = Released::unmapped)
        : edge_(edge), released_(released) {}

    [[nodiscard]] Allocator allocator();
    [[nodiscard]] size_t pieces_out() const { return pieces_.size(); }

    /// Lets that many allocations through, and fails the next.
    void fail_after(int count) { until_failure_ = count; }
    [[nodiscard]] bool has_failed() const { return until_failure_ < 0; }

private:
    struct Piece {
        size_t bytes;
        std::shared_ptr<char> memory;
    };

    void* allocate(size_t bytes, size_t alignment);
    void release(void* memory);

    Edge edge_;
    Released released_;
    std::mutex mutex_;
    std::map<void*, Piece> pieces_;
    std::multimap<size_t, std::shared_ptr<char>> kept_;
    int64_t until_failure_ = INT64_MAX;
};

/// Runs a CPU's plan once on guarded copies of the tensors, and returns its outputs.
std::vector<HostTensor> evaluate_guarded(const Plan& plan, std::span<const HostTensor> inputs, Edge edge);

}  // namespace saltern::reference
