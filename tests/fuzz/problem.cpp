// A workload file, and so a problem's syntax and each operator's keys.

#include "apps/cli/commands.h"
#include "tests/fuzz/target.h"

void fuzz(std::string_view input) {
    using namespace saltern;
    cli::Request request;
    request.file = file_of(input);
    for (const auto& [name, problem] : request.workloads()) {
        // Records and fixed kernels are matched by canonical text, so that must read back as itself.
        const std::string text = problem.text();
        try {
            require(
                signature_of(*find_operator(problem.name()).op, Problem::parse(text)).problem.text() == text,
                text);
        } catch (const Error& error) {
            require(false, error.what());
        }
    }
}
