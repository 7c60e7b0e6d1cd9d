// Reads problems, one a line, and prints a line for each of their launches on the stand-in driver.
// tools/gpu_loops.py makes its report from those.

#include <algorithm>
#include <iostream>

#include "saltern/operators.h"
#include "saltern/saltern.h"
#include "tests/cuda/stand_in_driver.h"

namespace {

using namespace saltern;

void print_launches(const Context& context, const std::string& text) {
    const Problem problem = Problem::parse(text);
    const auto& [op, implementations] = find_operator(problem.name());
    const Plan plan(context, *op, problem, implementations());
    const Signature& signature = plan.signature();
    std::vector<Buffer> tensors;
    const auto new_tensor = [&](const TensorSpec& spec) {
        return tensors.emplace_back(context, signature.type, spec.shape).view();
    };
    std::vector<ConstView> inputs;
    std::vector<View> outputs;
    std::ranges::transform(signature.inputs, std::back_inserter(inputs), new_tensor);
    std::ranges::transform(signature.outputs, std::back_inserter(outputs), new_tensor);
    std::optional<PackedWeights> packed;
    if (const std::optional<size_t> weights = signature.packable()) {
        packed = plan.pack(inputs[*weights]);
        inputs.erase(inputs.begin() + static_cast<ptrdiff_t>(*weights));
    }

    test::driver_record().launches.clear();
    packed ? plan.run(inputs, *packed, outputs) : plan.run(inputs, outputs);
    for (const test::LaunchRecord& launch : test::driver_record().launches) {
        const auto& [x, y, z] = launch.blocks;
        std::cout << text << '\t' << plan.implementation().name << '\t' << signature.flops << '\t'
                  << launch.ptx_file << '\t' << launch.entry << '\t' << int64_t{x} * y * z << '\t'
                  << launch.threads << '\t' << launch.shared_bytes << '\n';
    }
}

}  // namespace

int main() try {
    const Context context({.backend = Backend::cuda});
    for (std::string line; std::getline(std::cin, line);) {
        print_launches(context, line);
    }
} catch (const std::exception& error) {
    std::cerr << "saltern: " << error.what() << '\n';
    return 1;
}
