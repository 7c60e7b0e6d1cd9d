#pragma once

#include "apps/onnxruntime/placement.h"
#include "apps/onnxruntime/resources.h"

namespace saltern::onnx {

/// For each value that owns memory, where that is in this run.
using Memory = std::span<void* const>;

/// One call of a plan or of a kernel, with its tensors as that wants to see them.
struct Launch {
    using Kernel = std::function<void(std::span<ConstView> operands, const View& result)>;

    const Step* step;
    std::vector<Place> operands;
    Place result;
    Kernel kernel = {};
    Values last_uses = {};  ///< The owners whose memory is free afterwards.
};

/// A view takes no launch, and a concatenation one for each part that is not in its place already. Only the
/// weights need to be in memory yet.
std::vector<Launch> launches_of(Action action, std::span<const Place> places, Forms forms, Memory memory,
                                Resources& resources);

inline View view_at(const Place& place, Memory memory) {
    View view = place.view;
    view.data = memory[place.owner];
    return view;
}

}  // namespace saltern::onnx
