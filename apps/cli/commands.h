#pragma once

// Each command returns its exit status, or throws.

#include <string>
#include <vector>

#include "saltern/operators.h"
#include "saltern/plan.h"

namespace saltern::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_refused = 2;

struct Workload {
    std::string name;  ///< Empty for a problem on the command line.
    Problem problem;
};

/// The arguments of the commands that run kernels.
struct Request {
    std::vector<std::string> words;  ///< The problem, as typed on the command line.
    std::string file;                ///< A file of problems, given instead of `words`.
    std::string implementation;
    ContextOptions context;

    /// The problem is not validated yet, since `run` first completes it from its input files.
    [[nodiscard]] Problem problem() const;

    /// The problem or the file's problems, all of them valid.
    [[nodiscard]] std::vector<Workload> workloads() const;

    /// The operator's implementations, or just the one asked for.
    [[nodiscard]] Table table(const Problem& problem) const;

    [[nodiscard]] Plan plan(const Context& running_on, const Problem& problem) const;
};

int list(const std::string& operator_name);
int run(const Request& request, const std::vector<std::string>& inputs,
        const std::vector<std::string>& outputs);
int check(const Request& request);

struct BenchOptions {
    bool json = false;
    double seconds = 0.5;
    bool cold = false;
    bool sequence = false;
};

int bench(const Request& request, const BenchOptions& options);

}  // namespace saltern::cli
