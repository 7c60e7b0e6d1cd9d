#pragma once

#include "apps/onnxruntime/launch.h"

namespace saltern::onnx {

/// A program, made ready for one set of shapes. Immutable: any number of threads may run it.
class Binding {
public:
    /// Both lists have an entry for each value, which is filled in for the program's inputs and constants.
    Binding(const Program& program, std::vector<Form> forms, Memory memory, Resources& resources);

    [[nodiscard]] const Form& form(Value value) const { return forms_[value]; }

    /// `memory` now has the outputs too. The tensors in between are the allocator's, for as long as they are
    /// needed.
    void run(std::vector<void*> memory, OrtAllocator& allocator) const;

private:
    std::vector<Form> forms_;
    std::vector<Launch> launches_;
};

}  // namespace saltern::onnx
