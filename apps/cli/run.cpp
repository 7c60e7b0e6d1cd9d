#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "apps/cli/commands.h"
#include "apps/cli/npy.h"
#include "apps/cli/reject.h"
#include "autoscheduler/output_files.h"
#include "reference/binding.h"
#include "runtime/problem/text.h"

namespace saltern::cli {
namespace {

void check_count(const Problem& problem, const char* flag, std::span<const TensorSpec> specs, size_t given) {
    if (given != specs.size()) {
        std::vector<std::string_view> names;
        for (const TensorSpec& spec : specs) {
            names.push_back(spec.name);
        }
        reject("{} needs {} once for each of: {}; it was given {} times", problem.name(), flag,
               fmt::join(names, ", "), given);
    }
}

/// The files that the type cannot hold exactly.
std::vector<std::string> rounded_by(DataType type, std::vector<NpyReader>& readers) {
    std::vector<std::string> paths;
    for (NpyReader& reader : readers) {
        if (!reader.fits(type)) {
            paths.push_back(reader.path());
        }
    }
    return paths;
}

/// Returns nothing if the operator, the device or the named implementation does not support f64.
std::optional<Plan> plan_in_f64(const Request& request, const Context& context, Problem problem) {
    try {
        return request.plan(context, problem.set("dtype", "f64"));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::unsupported) {
            throw;
        }
        return std::nullopt;
    }
}

}  // namespace

int run(const Request& request, const std::vector<std::string>& inputs,
        const std::vector<std::string>& outputs) {
    Problem problem = request.problem();
    const Operator& op = *find_operator(problem.name()).op;
    std::vector<NpyReader> readers;
    std::vector<Dims> shapes;
    shapes.reserve(inputs.size());
    for (const std::string& path : inputs) {
        shapes.push_back(readers.emplace_back(path).shape());
    }
    op.complete(problem, shapes, outputs.size());

    const Context context(request.context);
    const bool type_is_given = problem.find("dtype") != nullptr;
    const bool wide = !type_is_given && !rounded_by(DataType::f32, readers).empty();
    const std::optional<Plan> in_f64 = wide ? plan_in_f64(request, context, problem) : std::nullopt;
    const Plan plan = in_f64 ? *in_f64 : request.plan(context, problem);
    const Signature& signature = plan.signature();
    check_count(problem, "-i", signature.inputs, inputs.size());
    check_count(problem, "-o", signature.outputs, outputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
        if (const auto& [name, shape, use] = signature.inputs[i]; shapes[i] != shape) {
            reject("{} has shape {}, but input {} of '{}' must have shape {}", inputs[i],
                   fmt::join(shapes[i], "x"), name, signature.problem.text(), fmt::join(shape, "x"));
        }
    }

    lab::check_outputs({outputs.begin(), outputs.end()});
    const std::vector<std::string> rounded =
        wide ? rounded_by(signature.type, readers) : std::vector<std::string>();

    std::vector<reference::HostTensor> tensors;
    tensors.reserve(readers.size());
    for (NpyReader& reader : readers) {
        tensors.push_back(reader.read(signature.type));
    }
    reference::Binding binding(plan, tensors);
    binding.run();

    lab::OutputFiles files;
    auto place = outputs.begin();
    for (const reference::HostTensor& result : binding.outputs()) {
        files.write(*place++, [&](std::ostream& file) { write_npy(file, result); });
    }
    files.commit();
    if (!rounded.empty()) {
        std::cerr << detail::short_line(fmt::format(
                         "saltern: note: rounded {0} to {1}; give dtype={1} to say that this is meant",
                         fmt::join(rounded, ", "), name_of(signature.type)))
                  << '\n';
    }
    return exit_done;
}

}  // namespace saltern::cli
