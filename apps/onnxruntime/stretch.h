#pragma once

#include <memory>

#include "apps/onnxruntime/binding.h"

namespace saltern::onnx {

/// Connected nodes that Saltern runs, which ONNX Runtime sees as one.
class Stretch : public OrtNodeComputeInfo {
public:
    Stretch(Program program, Resources& resources);

private:
    using Key = std::vector<int64_t>;

    static constexpr size_t most_bindings = 8;

    void run(OrtKernelContext* node);
    [[nodiscard]] std::shared_ptr<const Binding> bind(const Ort::KernelContext& node, Memory memory) const;

    const Program program_;
    Resources& resources_;
    const Ort::MemoryInfo cpu_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    Recent<Key, std::shared_ptr<const Binding>> bindings_{most_bindings};
};

}  // namespace saltern::onnx
