#include "autoscheduler/call_trace.h"

#include <HalideRuntime.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>

#include "saltern/operators.h"
#include "saltern/plan.h"

namespace saltern::lab {
namespace {

using detail::concat;

/// Each scalar's bits, and each tensor's extents and strides.
using Numbers = std::vector<int>;

struct Trace {
    const Recipe& recipe;
    std::function<void(size_t slot, const Numbers&)> note;
};

// A kernel is a plain function, so this is how it finds the trace.
thread_local const Trace* current_trace = nullptr;

Numbers numbers_in(void** arguments, const std::string& kinds) {
    Numbers numbers;
    for (const char kind : kinds) {
        const void* argument = *++arguments;  // The first is Halide's user context.
        if (kind == 's') {
            numbers.push_back(*static_cast<const int*>(argument));
            continue;
        }
        const auto& tensor = *static_cast<const halide_buffer_t*>(argument);
        for (const halide_dimension_t& dimension : std::span(tensor.dim, tensor.dimensions)) {
            numbers.insert(numbers.end(), {dimension.extent, dimension.stride});
        }
    }
    return numbers;
}

template <size_t slot>
int noting_kernel(void** arguments) {
    if (current_trace != nullptr) {
        current_trace->note(slot, numbers_in(arguments, current_trace->recipe.argument_kinds.at(slot)));
    }
    return 0;
}

constexpr size_t most_slots = 16;
constexpr auto noting_kernels = []<size_t... slots>(std::index_sequence<slots...>) {
    return std::array<Kernel, most_slots>{noting_kernel<slots>...};
}(std::make_index_sequence<most_slots>());

void run_on_this_thread(void* /*user*/, int count, void (*task)(void*, int), void* closure) {
    for (int index = 0; index < count; ++index) {
        task(closure, index);
    }
}

/// A launcher may look at what its kernels computed, and must then see the same each time.
void* allocate_zeros(void* /*user*/, size_t bytes, size_t alignment) {
    void* memory = std::aligned_alloc(alignment, bytes);
    return memory != nullptr ? std::memset(memory, 0, bytes) : nullptr;
}

void release(void* /*user*/, void* memory) {
    std::free(memory);
}

/// Packs any weights and runs the problem once. Only kernels touch tensors, so these need no memory.
void trace_run(const Problem& problem, const Target& target, int threads, const Trace& trace) {
    const Operator& op = *find_operator(problem.name()).op;
    std::array<Kernel, most_slots> idle{};
    idle.fill([](void** /*arguments*/) { return 0; });
    const Implementation repack = {
        .name = {}, .pass = {}, .target = {}, .origin = {}, .recipe = {}, .problem = {}, .kernels = idle};
    const std::vector<int> variant = op.read_recipe(trace.recipe.text);
    const std::string canonical = signature_of(op, problem).problem.text();
    const Implementation row = {.name = "traced",
                                .pass = op.pass,
                                .target = stand_in_for(*target.info).name,
                                .origin = {},
                                .recipe = trace.recipe.text,
                                .problem = canonical,
                                .kernels = noting_kernels,
                                .repack = &repack,
                                .variant = variant};
    const Plan plan(Context({.threads = threads,
                             .parallel_for = {run_on_this_thread},
                             .allocator = {allocate_zeros, release}}),
                    op, problem, Table({&row, 1}));

    const Signature& signature = plan.signature();
    alignas(64) static char origin = 0;
    int64_t offset = 0;
    const auto views_of = [&](const std::vector<TensorSpec>& tensors) {
        std::vector<View> views;
        for (const TensorSpec& tensor : tensors) {
            views.push_back(
                {.data = &origin, .type = signature.type, .shape = tensor.shape, .byte_offset = offset});
            offset += tensor.shape.elements() * static_cast<int64_t>(size_of(signature.type));
        }
        return views;
    };
    const std::vector<View> outputs = views_of(signature.outputs);
    std::vector<ConstView> inputs;
    std::ranges::copy(views_of(signature.inputs), std::back_inserter(inputs));
    std::optional<PackedWeights> packed;
    if (const std::optional<size_t> weights = signature.packable()) {
        packed = plan.pack(inputs[*weights]);
        inputs.erase(inputs.begin() + static_cast<ptrdiff_t>(*weights));
    }

    current_trace = &trace;
    const std::unique_ptr<const Trace, void (*)(const Trace*)> reset(
        &trace, [](const Trace*) { current_trace = nullptr; });
    packed ? plan.run(inputs, *packed, outputs) : plan.run(inputs, outputs);
}

/// Whether the launcher could be run. It cannot if its scratch is too large for this machine, for one.
bool traced(const Problem& problem, const Target& target, int threads, const Trace& trace) try {
    if (target.is_cpu()) {
        trace_run(problem, target, threads, trace);
    }
    return target.is_cpu();
} catch (const Error&) {
    return false;
}

/// The numbers on which some calls of one kernel agree.
using Agreement = std::vector<std::optional<int>>;

int64_t disagreements(const Agreement& agreement, const Numbers& call) {
    int64_t count = 0;
    for (size_t index = 0; index < call.size(); ++index) {
        count += agreement[index].value_or(call[index]) != call[index] ? 1 : 0;
    }
    return count;
}

/// Each group of calls costs another compile of the kernel, so a call only starts one if it is quite unlike
/// the others, as when vol2col exchanges its axes.
void join_nearest(std::vector<Agreement>& groups, const Numbers& call) {
    constexpr size_t most_groups = 2;
    const auto distance = [&](const Agreement& group) { return disagreements(group, call); };
    const auto nearest = std::ranges::min_element(groups, {}, distance);
    if (groups.empty() || (groups.size() < most_groups && 5 * distance(*nearest) > std::ssize(call))) {
        groups.emplace_back(call.begin(), call.end());
        return;
    }
    for (size_t index = 0; index < call.size(); ++index) {
        if ((*nearest)[index] != call[index]) {
            (*nearest)[index].reset();
        }
    }
}

}  // namespace

std::string constant_arguments(const Problem& problem, const Target& target, const Recipe& recipe) {
    std::map<size_t, std::vector<Agreement>> groups;
    const Trace trace{recipe, [&](size_t slot, const Numbers& call) { join_nearest(groups[slot], call); }};
    for (const int threads : {1, 2, 3, 4, 8, 16, 64}) {
        if (!traced(problem, target, threads, trace)) {
            return {};
        }
    }
    std::vector<std::string> words;
    for (const auto& [slot, agreements] : groups) {
        for (const Agreement& agreement : agreements) {
            std::vector<std::string> numbers;
            for (const std::optional<int>& number : agreement) {
                numbers.push_back(number ? concat(*number) : "_");
            }
            words.push_back(concat(slot, ":", detail::join(numbers, ",")));
        }
    }
    return detail::join(words, " ");
}

std::optional<size_t> hash_of_calls(const Problem& problem, const Target& target, const Recipe& recipe,
                                    int threads) {
    size_t hash = 0;
    const Trace trace{recipe, [&](size_t slot, const Numbers& call) {
                          const std::string_view bytes(reinterpret_cast<const char*>(call.data()),
                                                       call.size() * sizeof(int));
                          hash = 31 * hash + slot + std::hash<std::string_view>()(bytes);
                      }};
    return traced(problem, target, threads, trace) ? std::optional(hash) : std::nullopt;
}

}  // namespace saltern::lab
