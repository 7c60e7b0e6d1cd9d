#pragma once

#include <cstddef>
#include <memory>

#include "saltern/context.h"
#include "saltern/view.h"

namespace saltern {

/// A dense tensor in the memory of a context's back end, for callers who have no such memory of their own.
/// Copies share it.
class Buffer {
public:
    Buffer(Context context, DataType type, const Dims& shape);

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] const View& view() const { return view_; }
    [[nodiscard]] size_t bytes() const;

    /// These copy `bytes()` bytes after the context's earlier runs, and return when they are done.
    void upload(const void* host) const;
    void download(void* host) const;

private:
    [[nodiscard]] bool has_bytes_for(const void* host) const;

    Context context_;
    std::shared_ptr<void> memory_;
    View view_;
};

}  // namespace saltern
