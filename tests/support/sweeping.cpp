#include "tests/support/sweeping.h"

#include <map>
#include <numeric>

#include "runtime/problem/key_reader.h"

namespace saltern::test {
namespace {

constexpr size_t sample_share = 16;

}  // namespace

const FamilyProblems& Sweeping::problems() {
    return problem_lister(GetParam().op->name)();
}

Problem Sweeping::adapted(const std::string& keys, const std::string& more) const {
    Problem problem = Problem::parse(std::string(op().name) + " " + keys);
    const Problem changes = Problem::parse("more" + more);
    for (const auto& [key, value] : changes.settings()) {
        problem.set(key, value);
    }
    // A kernel that has one of these compiled in gets the family's problems with that value.
    const Implementation& row = GetParam().row;
    Problem recipe = Problem::parse(row.definition.empty() ? row.recipe : "none");
    if (row.definition.empty() && op().describe(row.variant) == "dtype=f32") {
        recipe.set("dtype", "f32");  // A recipe leaves out that default.
    }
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
    Dims& least = known[{&op(), GetParam().row.name}];
    if (least.rank() == 0) {
        const Problem own = example();
        least = detail::KeyReader(own).shape(3, 5);
        // The example is of one operator, and another may make less of the same input.
        for (int doublings = 0; doublings < 2 && !takes(least); ++doublings) {
            for (int axis = 2; axis < least.rank(); ++axis) {
                least[axis] *= 2;
            }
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

std::vector<Plan> Sweeping::plans(const std::vector<std::string>& keys, const Context& context,
                                  const std::string& more) const {
    std::vector<std::string> offered = or_sizes_of_class(keys);
    size_t wanted = offered.size();
    if (sampling()) {
        std::ranges::shuffle(offered, std::mt19937(more.size()));
        wanted = 1 + offered.size() / sample_share / problems().classes;
    }
    std::vector<Plan> accepted;
    for (const std::string& problem : offered) {
        if (const auto plan =
                accepted.size() < wanted ? try_plan(adapted(problem, more), context) : std::nullopt) {
            accepted.push_back(*plan);
        }
    }
    const bool may_decline_all = problems().layouts_are_classes && more.find("layout") != std::string::npos;
    const size_t least = sampling()       ? 1
                         : classes() == 1 ? offered.size()
                                          : std::max<size_t>(offered.size() * 9 / 10 / classes(), 1);
    EXPECT_TRUE(may_decline_all || accepted.size() >= least)
        << "it takes only " << accepted.size() << " of " << offered.size() << " problems" << more;
    return accepted;
}

int Sweeping::classes() const {
    const bool takes_all =
        GetParam().row.like.empty() && op().describe(GetParam().row.variant) == "every problem";
    // Some of the sizes around an autoscheduled kernel's least are smaller than that.
    return takes_all ? 1 : std::max(problems().classes, GetParam().row.like.empty() ? 1 : 3);
}

std::vector<Plan> Sweeping::random_plans(size_t count, std::mt19937& random, const Context& context,
                                         DrawProblem* draw) const {
    std::vector<Plan> accepted;
    count /= GetParam().row.like.empty() ? 1 : 4;
    count = sampling() ? 1 + count / sample_share : count;
    const std::vector<std::string> of_class = or_sizes_of_class(std::vector<std::string>(100));
    size_t offered = 0;
    for (int tries = 0; accepted.size() < count && tries < 100000; ++tries) {
        const Problem problem =
            adapted(GetParam().row.like.empty() ? draw(random) : of_class[random() % of_class.size()]);
        if (draw == problems().random || is_valid_and_small(problem)) {
            ++offered;
            if (const std::optional<Plan> plan = try_plan(problem, context)) {
                accepted.push_back(*plan);
            }
        }
    }
    EXPECT_EQ(accepted.size(), count);
    // Random keys fall outside a class more often than a list's do.
    EXPECT_TRUE(sampling() || offered <= 6 * count * classes())
        << "it takes only " << count << " of " << offered << " problems";
    return accepted;
}

bool Sweeping::is_valid_and_small(const Problem& problem) {
    try {
        return signature_of(*GetParam().op, problem).bytes < 1e6;
    } catch (const Error&) {
        return false;
    }
}

double dot(const HostTensor& left, const HostTensor& right) {
    const std::vector<double> values = values_of(left);
    return std::inner_product(values.begin(), values.end(), values_of(right).begin(), 0.0);
}

}  // namespace saltern::test
