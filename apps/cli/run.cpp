#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "apps/cli/commands.h"
#include "apps/cli/npy.h"
#include "apps/cli/reject.h"
#include "autoscheduler/output_file.h"
#include "tests/reference/binding.h"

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
    const Plan plan = request.plan(context, problem);
    const Signature& signature = plan.signature();
    check_count(problem, "-i", signature.inputs, inputs.size());
    check_count(problem, "-o", signature.outputs, outputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
        if (const auto& [name, shape, use] = signature.inputs[i]; shapes[i] != shape) {
            reject("{} has shape {}, but input {} of '{}' must have shape {}", inputs[i],
                   fmt::join(shapes[i], "x"), name, signature.problem.text(), fmt::join(shape, "x"));
        }
    }

    std::vector<reference::HostTensor> tensors;
    tensors.reserve(readers.size());
    for (NpyReader& reader : readers) {
        tensors.push_back(reader.read(signature.type));
    }
    reference::Binding binding(plan, tensors);
    binding.run();

    std::deque<lab::OutputFile> files;
    for (const reference::HostTensor& result : binding.outputs()) {
        lab::OutputFile& file = files.emplace_back(outputs[files.size()]);
        write_npy(file.stream(), result);
        file.close();
    }
    std::ranges::for_each(files, &lab::OutputFile::commit);
    return exit_done;
}

}  // namespace saltern::cli
