#include "runtime/core/arena.h"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace saltern::detail {

void Arena::Free::operator()(void* memory) const {
    lender != nullptr ? lender->release(lender->user, memory) : std::free(memory);
}

Arena::Memory Arena::take(size_t bytes) const noexcept {
    if (lender_ == nullptr) {
        return Memory(std::aligned_alloc(alignment, bytes));
    }
    try {
        return {lender_->allocate(lender_->user, bytes, alignment), {lender_}};
    } catch (...) {
        return nullptr;  // The allocator may throw as `new` does, but nothing can unwind through a kernel.
    }
}

void* Arena::allocate(size_t bytes) noexcept {
    const size_t size = (bytes + 2 * alignment - 1) / alignment * alignment;
    const size_t begin = depth_ == 0 ? 0 : stack_[depth_ - 1].end;
    const size_t end = begin + size;
    Memory overflow = end > capacity_ ? take(size) : nullptr;
    void* pointer = end > capacity_ ? overflow.get() : static_cast<std::byte*>(block_.get()) + begin;
    if (pointer == nullptr || depth_ == stack_.size()) {
        return nullptr;
    }
    stack_[depth_++] = {pointer, end, std::move(overflow)};
    peak_ = std::max(peak_, end);
    return pointer;
}

void Arena::release(void* pointer) noexcept {
    for (Allocation& allocation : std::span(stack_).first(depth_)) {
        if (allocation.pointer == pointer) {
            allocation.pointer = nullptr;
        }
    }
    while (depth_ > 0 && stack_[depth_ - 1].pointer == nullptr) {
        stack_[--depth_] = {};
    }
}

void Arena::reset(size_t bytes) noexcept {
    while (depth_ > 0) {
        stack_[--depth_] = {};
    }
    peak_ = 0;
    if (bytes > capacity_ && lender_ == nullptr) {
        block_.reset();
        block_ = take(bytes);
        capacity_ = block_ ? bytes : 0;
    }
}

}  // namespace saltern::detail
