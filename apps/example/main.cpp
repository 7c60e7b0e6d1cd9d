// Finds how far a picture has moved, from the peak of a cost volume.

#include <saltern/saltern.h>

#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

int main() try {
    constexpr int64_t height = 28, width = 64, reach = 4, side = 2 * reach + 1;
    const saltern::Dims shape = {1, 96, height, width};
    std::vector<float> before(shape.elements()), after(shape.elements());
    std::mt19937 random;
    std::ranges::generate(before, [&] { return std::normal_distribution<float>()(random); });
    std::ranges::rotate_copy(before, before.end() - (2 * width + 3), after.begin());

    const saltern::Context context;
    const saltern::Correlation plan(context, {.max_displacement = reach, .pad_size = reach}, {shape});
    std::vector<float> costs(plan.output_shape().elements());
    plan.run(saltern::view(before.data(), shape), saltern::view(after.data(), shape),
             saltern::view(costs.data(), plan.output_shape()));

    const int64_t best = (std::ranges::max_element(costs) - costs.begin()) / (height * width);
    std::cout << "moved " << best / side - reach << " down and " << best % side - reach << " right\n";
} catch (const saltern::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
