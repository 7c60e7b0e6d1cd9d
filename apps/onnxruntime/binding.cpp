#include "apps/onnxruntime/binding.h"

#include <memory>

#include "apps/onnxruntime/fusion.h"
#include "runtime/problem/text.h"

namespace saltern::onnx {

using namespace detail;

Binding::Binding(const Program& program, std::vector<Form> forms, Memory memory, Resources& resources)
    : forms_(std::move(forms)) {
    std::vector<Action> actions = program.resolve(forms_);
    fuse(actions, forms_);
    const std::vector<Place> places = place_values(program, actions, forms_);
    for (Action& action : actions) {
        for_step(*action.step, [&] {
            std::ranges::move(launches_of(std::move(action), places, forms_, memory, resources),
                              std::back_inserter(launches_));
        });
    }
    std::vector<Launch*> last_users(forms_.size());
    for (Launch& launch : launches_) {
        last_users[launch.result.owner] = &launch;
        for (const Place& operand : launch.operands) {
            last_users[operand.owner] = &launch;
        }
    }
    for (Value owner = 0; owner < last_users.size(); ++owner) {
        if (last_users[owner] != nullptr) {
            last_users[owner]->last_uses.push_back(owner);
        }
    }
}

void Binding::run(std::vector<void*> memory, OrtAllocator& allocator) const {
    struct Release {
        OrtAllocator* allocator;
        void operator()(void* block) const { allocator->Free(allocator, block); }
    };
    std::vector<std::unique_ptr<void, Release>> borrowed(memory.size());
    std::vector<ConstView> operands;
    for (const Launch& launch : launches_) {
        for_step(*launch.step, [&] {
            if (const Value owner = launch.result.owner; memory[owner] == nullptr) {
                const size_t bytes = forms_[owner].shape.elements() * sizeof(float);
                borrowed[owner] = {memory[owner] = allocator.Alloc(&allocator, bytes), {&allocator}};
                if (memory[owner] == nullptr) {
                    fail(ErrorKind::out_of_memory, "cannot allocate ", bytes, " bytes");
                }
            }
            operands.resize(launch.operands.size());
            std::ranges::transform(launch.operands, operands.begin(),
                                   [&](const Place& place) { return view_at(place, memory); });
            launch.kernel(operands, view_at(launch.result, memory));
        });
        for (const Value owner : launch.last_uses) {
            borrowed[owner].reset();
        }
    }
}

}  // namespace saltern::onnx
