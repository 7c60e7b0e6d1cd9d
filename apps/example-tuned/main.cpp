// Runs a kernel that this project's own build compiled, and links none of the ready-made ones.

#include <flow_kernels.h>
#include <saltern/saltern.h>

#include <iostream>
#include <vector>

int main() try {
    const saltern::Dims shape = {1, 48, 40, 72};
    const saltern::Correlation plan(saltern::Context(), {.max_displacement = 5, .pad_size = 5}, {shape},
                                    flow_kernels());

    const std::vector<float> a(shape.elements(), 2), b(shape.elements(), 3);
    std::vector<float> costs(plan.output_shape().elements());
    plan.run(saltern::view(a.data(), shape), saltern::view(b.data(), shape),
             saltern::view(costs.data(), plan.output_shape()));
    std::cout << costs[costs.size() / 2] << " by " << plan.implementation().name << ": "
              << plan.implementation().recipe << '\n';
} catch (const saltern::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
