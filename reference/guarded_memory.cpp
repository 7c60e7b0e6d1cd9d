#include "reference/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "reference/trial.h"

namespace saltern::reference {

std::shared_ptr<char> guarded_memory(size_t bytes, Edge edge) {
    const auto page = static_cast<size_t>(getpagesize());
    const size_t open = (bytes + page - 1) / page * page;
    // qemu's x86 reads the lanes that a load has masked off, however far away. No processor does.
    static const bool readable = std::getenv("SALTERN_READABLE_GUARDS") != nullptr;
    const size_t guard = readable ? 256 * page : page;
    const size_t whole = open + 2 * guard;
    void* mapping =
        mmap(nullptr, whole, readable ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    char* storage = static_cast<char*>(mapping) + guard;
    mprotect(storage, open, PROT_READ | PROT_WRITE);
    return {storage + (edge == Edge::last ? open - bytes : 0), [=](char*) { munmap(mapping, whole); }};
}

Allocator GuardedScratch::allocator() {
    return {[](void* self, size_t bytes, size_t alignment) {
                return static_cast<GuardedScratch*>(self)->allocate(bytes, alignment);
            },
            [](void* self, void* memory) { static_cast<GuardedScratch*>(self)->release(memory); }, this};
}

void* GuardedScratch::allocate(size_t bytes, size_t alignment) {
    const std::scoped_lock lock(mutex_);
    if (bytes % alignment != 0) {
        std::abort();  // The library has broken its promise to an allocator, and would swallow an exception.
    }
    if (until_failure_-- == 0) {
        return nullptr;
    }
    const auto kept = kept_.extract(bytes);
    const std::shared_ptr<char> memory = kept ? kept.mapped() : guarded_memory(bytes, edge_);
    return pieces_.emplace(memory.get(), Piece{bytes, memory}).first->first;
}

void GuardedScratch::release(void* memory) {
    const std::scoped_lock lock(mutex_);
    const auto piece = pieces_.extract(memory);
    if (!piece) {
        std::abort();  // The library has released a piece twice.
    }
    if (released_ == Released::kept) {
        kept_.emplace(piece.mapped().bytes, piece.mapped().memory);
    }
}

std::vector<HostTensor> evaluate_guarded(const Plan& plan, std::span<const HostTensor> inputs, Edge edge) {
    std::vector<std::shared_ptr<char>> memory;
    const auto guarded_copy = [&](const HostTensor& tensor) {
        void* data = memory.emplace_back(guarded_memory(tensor.bytes(), edge)).get();
        std::copy_n(static_cast<const char*>(tensor.view().data), tensor.bytes(), static_cast<char*>(data));
        return View{.data = data, .type = tensor.type(), .shape = tensor.shape()};
    };
    std::vector<HostTensor> outputs = blank_outputs(plan.signature());
    std::vector<ConstView> input_views;
    std::vector<View> output_views;
    std::ranges::transform(inputs, std::back_inserter(input_views), guarded_copy);
    std::ranges::transform(outputs, std::back_inserter(output_views), guarded_copy);
    plan.run(input_views, output_views);
    for (size_t index = 0; index < outputs.size(); ++index) {
        std::copy_n(static_cast<const char*>(output_views[index].data), outputs[index].bytes(),
                    static_cast<char*>(outputs[index].view().data));
    }
    return outputs;
}

}  // namespace saltern::reference
