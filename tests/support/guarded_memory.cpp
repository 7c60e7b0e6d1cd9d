#include "tests/support/guarded_memory.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace saltern::test {

std::shared_ptr<char> guarded_memory(size_t bytes, Edge edge) {
    const auto page = static_cast<size_t>(getpagesize());
    const size_t open = (bytes + page - 1) / page * page;
    // qemu's x86 reads the lanes that a load has masked off, however far away. No processor does.
    static const bool readable = std::getenv("SALTERN_READABLE_GUARDS") != nullptr;
    const size_t guard = readable ? 256 * page : page;
    const size_t whole = open + 2 * guard;
    void* mapping =
        mmap(nullptr, whole, readable ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char* storage = static_cast<char*>(mapping) + guard;
    mprotect(storage, open, PROT_READ | PROT_WRITE);
    return {storage + (edge == Edge::last ? open - bytes : 0), [=](char*) { munmap(mapping, whole); }};
}

Allocator GuardedScratch::allocator() {
    const auto allocate = [](void* user, size_t bytes, size_t alignment) -> void* {
        auto& self = *static_cast<GuardedScratch*>(user);
        const std::scoped_lock lock(self.mutex_);
        EXPECT_EQ(bytes % alignment, 0);
        if (self.until_failure_-- == 0) {
            return nullptr;
        }
        const std::shared_ptr<char> piece = guarded_memory(bytes, self.edge_);
        return self.pieces_.emplace(piece.get(), piece).first->first;
    };
    const auto release = [](void* user, void* memory) {
        auto& self = *static_cast<GuardedScratch*>(user);
        const std::scoped_lock lock(self.mutex_);
        EXPECT_EQ(self.pieces_.erase(memory), 1);
    };
    return {allocate, release, this};
}

}  // namespace saltern::test
