#include "saltern/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/core/engine.h"
#include "runtime/problem/arithmetic.h"
#include "runtime/problem/text.h"

namespace saltern {

using namespace detail;

namespace {

/// A model reads all its weights on each run, and huge pages spare most of that stream's misses in the TLB.
void* allocate_on_host(int64_t bytes) {
    constexpr int64_t line = 64;
    constexpr int64_t huge_page = 2 << 20;
    void* memory = nullptr;
    if (posix_memalign(&memory, bytes < huge_page ? line : huge_page, round_up(bytes, line)) == 0 &&
        bytes >= huge_page) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

}  // namespace

Buffer::Buffer(Context context, DataType type, const Dims& shape)
    : context_(std::move(context)), view_{.type = type, .shape = shape, .backend = context_.backend()} {
    if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }) ||
        shape.elements() > max_elements) {
        refuse("a buffer's shape=", shape, " must have from 0 to 2^48 elements");
    }
    if (bytes() == 0) {
        return;
    }
    Device* device = context_.engine().device();
    memory_ = device != nullptr ? device->allocate(bytes())
                                : DeviceMemory(allocate_on_host(static_cast<int64_t>(bytes())), std::free);
    if (!memory_) {
        fail(ErrorKind::out_of_memory, "cannot allocate ", bytes(), " bytes");
    }
    view_.data = memory_.get();
}

size_t Buffer::bytes() const {
    return view_.shape.elements() * size_of(view_.type);
}

bool Buffer::has_bytes_for(const void* host) const {
    if (memory_ && host == nullptr) {
        refuse("a buffer cannot be copied to or from a null pointer");
    }
    return memory_ != nullptr;
}

void Buffer::upload(const void* host) const {
    if (!has_bytes_for(host)) {
        return;
    }
    if (const Device* device = context_.engine().device()) {
        device->upload(memory_.get(), host, bytes());
    } else {
        std::memcpy(memory_.get(), host, bytes());
    }
}

void Buffer::download(void* host) const {
    if (!has_bytes_for(host)) {
        return;
    }
    if (const Device* device = context_.engine().device()) {
        device->download(host, memory_.get(), bytes());
    } else {
        std::memcpy(host, memory_.get(), bytes());
    }
}

}  // namespace saltern
