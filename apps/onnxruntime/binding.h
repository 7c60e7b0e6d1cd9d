#pragma once

#include "apps/onnxruntime/placement.h"
#include "apps/onnxruntime/resources.h"

namespace saltern::onnx {

/// A program, made ready for one set of shapes. Immutable: any number of threads may run it.
class Binding {
public:
    /// Both lists have an entry for each value, which is filled in for the program's inputs and constants.
    Binding(const Program& program, std::vector<Form> forms, std::span<void* const> memory,
            Resources& resources);

    [[nodiscard]] const Form& form(Value value) const { return forms_[value]; }

    /// `memory` now has the outputs too. The tensors in between are the allocator's, for as long as they are
    /// needed.
    void run(std::vector<void*> memory, OrtAllocator& allocator) const;

private:
    using Kernel = std::function<void(std::span<const ConstView> operands, const View& result)>;

    struct Launch {
        const Step* step;
        Kernel kernel;
        std::vector<Place> operands;
        Place result;
        Values last_uses = {};  ///< The owners whose memory is free afterwards.
    };

    void add_launches(Action& action, const std::vector<Place>& places, std::span<void* const> memory,
                      Resources& resources);

    std::vector<Form> forms_;
    std::vector<Launch> launches_;
};

}  // namespace saltern::onnx
