#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "apps/onnxruntime/binding.h"

namespace saltern::onnx {

/// Connected nodes that Saltern runs, which ONNX Runtime sees as one.
class Stretch : public OrtNodeComputeInfo {
public:
    Stretch(Program program, Resources& resources);

private:
    using Key = std::vector<int64_t>;
    using Copies = std::list<std::vector<std::byte>>;

    static constexpr size_t most_bindings = 8;

    void run(OrtKernelContext* node);
    std::vector<void*> place_constants(const Ort::KernelContext& node);
    [[nodiscard]] Key key_of(const Ort::KernelContext& node) const;
    [[nodiscard]] std::shared_ptr<const Binding> bind(const Ort::KernelContext& node) const;

    const Program program_;
    Resources& resources_;
    const Ort::MemoryInfo cpu_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    std::once_flag has_constants_;
    std::vector<void*> constants_;  // For each value that is one, where it lies.
    Copies realigned_;
    Recent<Key, std::shared_ptr<const Binding>> bindings_{most_bindings};
};

}  // namespace saltern::onnx
