#include "tests/support/sweeping.h"

#include <map>
#include <numeric>

#include "runtime/problem/key_reader.h"

namespace saltern::test {

const FamilyProblems& Sweeping::problems() {
    return problem_lister(GetParam().op->name)();
}

Problem Sweeping::adapted(const std::string& keys, const std::string& more) {
    Problem problem = Problem::parse(std::string(GetParam().op->name) + " " + keys);
    const Problem changes = Problem::parse("more" + more);
    for (const auto& [key, value] : changes.settings()) {
        problem.set(key, value);
    }
    // A kernel that has one of these compiled in gets the family's problems with that value.
    const Problem recipe = Problem::parse(GetParam().row.recipe);
    for (const char* key : {"dtype", "size", "tile"}) {
        if (const std::string* value = recipe.find(key); value != nullptr && *value != "none") {
            problem.set(key, *value);
        }
    }
    return problems().adapt != nullptr ? problems().adapt(problem) : problem;
}

Problem Sweeping::example() {
    return Problem::parse(problems().adapt != nullptr ? "layer " + problems().example : GetParam().row.like);
}

std::string Sweeping::keys_for(const Dims& shape) {
    const std::string text = example().set("shape", detail::concat(shape)).text();
    return text.substr(text.find(' '));
}

bool Sweeping::takes(const Dims& shape) const {
    try {
        return try_plan(adapted(keys_for(shape))).has_value();
    } catch (const Error&) {
        return false;  // Too small to have an output.
    }
}

const Dims& Sweeping::least_of_class() const {
    static std::map<std::pair<const Operator*, std::string_view>, Dims> known;
    Dims& least = known[{GetParam().op, GetParam().row.name}];
    if (least.rank() == 0) {
        const Problem own = example();
        least = detail::KeyReader(own).shape(3, 5);
        // The example is of one operator, and another may make less of the same input.
        for (int axis = 2; axis < least.rank(); ++axis) {
            least[axis] *= 4;
        }
        for (int64_t& extent : least) {
            for (extent = 1; !takes(least) && extent < 1000; ++extent) {
            }
        }
    }
    return least;
}

std::vector<std::string> Sweeping::or_sizes_of_class(const std::vector<std::string>& keys) const {
    if (GetParam().row.like.empty()) {
        return keys;
    }
    const Dims& least = least_of_class();
    std::vector<std::string> sizes = {keys_for(least)};
    std::mt19937 random(keys.size());
    // Even the least is large, so there are fewer.
    while (sizes.size() < std::min<size_t>(1 + keys.size() / 3, 12)) {
        Dims shape = least;
        shape[0] += static_cast<int64_t>(random() % 4 / 3);
        for (int axis = 1; axis < shape.rank(); ++axis) {
            const auto steps =
                std::to_array<int64_t>({0, 0, 1, 2, 3, 7, axis == 3 ? 33 : 9, sizes.size() < 5 ? 1 : -1});
            shape[axis] = std::max<int64_t>(std::min<int64_t>(least[axis], 2),
                                            shape[axis] + steps.at(random() % steps.size()));
        }
        sizes.push_back(keys_for(shape));
    }
    return sizes;
}

std::vector<Plan> Sweeping::plans(const std::vector<std::string>& keys, const std::string& more) const {
    std::vector<Plan> accepted;
    for (const std::string& problem : or_sizes_of_class(keys)) {
        if (const std::optional<Plan> plan = try_plan(adapted(problem, more))) {
            accepted.push_back(*plan);
        }
    }
    return accepted;
}

std::vector<Plan> Sweeping::random_plans(size_t count, std::mt19937& random, const Context& context) const {
    std::vector<Plan> accepted;
    count /= GetParam().row.like.empty() ? 1 : 4;
    const std::vector<std::string> of_class = or_sizes_of_class(std::vector<std::string>(100));
    for (int tries = 0; accepted.size() < count && tries < 10000; ++tries) {
        const std::string keys =
            GetParam().row.like.empty() ? problems().random(random) : of_class[random() % of_class.size()];
        if (const std::optional<Plan> plan = try_plan(adapted(keys), context)) {
            accepted.push_back(*plan);
        }
    }
    EXPECT_EQ(accepted.size(), count);
    return accepted;
}

double dot(const HostTensor& left, const HostTensor& right) {
    const std::vector<double> values = values_of(left);
    return std::inner_product(values.begin(), values.end(), values_of(right).begin(), 0.0);
}

}  // namespace saltern::test
