#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "saltern/context.h"

namespace saltern::detail {

/// One thread's scratch: a stack of allocations in a block that is kept from run to run.
class alignas(64) Arena {
public:
    /// This is Halide's alignment on every target, and also how far it may read past an allocation's end.
    static constexpr size_t alignment = 128;

    /// From now on each allocation is the lender's, and no block is kept. The lender outlives the arena.
    void borrow_from(const Allocator& lender) { lender_ = &lender; }

    /// Returns null when memory has run out.
    void* allocate(size_t bytes) noexcept;

    /// Halide does not always free in reverse order, so space is reused only once all above it is free.
    void release(void* pointer) noexcept;

    /// The most that was in use at once since `reset`.
    [[nodiscard]] size_t peak() const { return peak_; }

    /// Releases everything, and grows the block so that `bytes` will need no further allocation.
    void reset(size_t bytes) noexcept;

private:
    struct Free {
        const Allocator* lender;
        void operator()(void* memory) const;
    };
    using Memory = std::unique_ptr<void, Free>;

    struct Allocation {
        void* pointer = nullptr;  // Null once released.
        size_t end = 0;
        Memory overflow;  // Owns `pointer` if the block was too small.
    };

    [[nodiscard]] Memory take(size_t bytes) const noexcept;

    const Allocator* lender_ = nullptr;
    Memory block_;
    size_t capacity_ = 0;
    size_t peak_ = 0;
    std::array<Allocation, 32> stack_;  // No pipeline and launcher nest allocations deeper than this.
    size_t depth_ = 0;
};

}  // namespace saltern::detail
