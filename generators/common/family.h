#pragma once

// What an operator family gives to the main program of its generators.

#include <Halide.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"
#include "saltern/problem.h"

namespace saltern::generators {

using detail::TargetInfo;
using GeneratorPtr = std::unique_ptr<Halide::Internal::AbstractGenerator>;
using MakeGenerator = std::function<GeneratorPtr(const Halide::GeneratorContext&)>;

/// An implementation that is yet to be compiled.
struct Blueprint {
    std::string name;
    std::string pass;
    std::string recipe = {};
    std::string problem = {};
    std::string like = {};
    std::vector<MakeGenerator> kernels;
    std::string schedule = {};  ///< A saved schedule for the first kernel, if it has none of its own.
};

/// Which of a problem's numbers are compiled in.
enum class Constants {
    all,
    all_but_extents,  ///< The kernel takes the problem's class.
    none,             ///< As in the ready-made library.
};

/// A kernel for one problem.
struct Commission {
    Problem problem;
    const TargetInfo* target;
    Constants constants = Constants::all;
    std::string recipe = {};                ///< Empty for the ready-made library's choice.
    bool autoscheduled = false;             ///< Then the kernel has estimates in place of a schedule.
    std::optional<Problem> must_take = {};  ///< Refuse unless the kernel is fit for this problem too.
};

/// Somewhere for a search to start, and where it may go from there.
struct Start {
    std::string recipe;
    std::vector<detail::IntegerKey> knobs;
};

struct Family {
    /// The ready-made library's implementations of a pass, in order of preference.
    std::vector<Blueprint> (*stock)(const std::string& pass, const TargetInfo& target);
    /// These two are null for kernels that are not an operator's.
    Blueprint (*commission)(const Commission& commission) = nullptr;
    /// The first is the ready-made library's choice.
    std::vector<Start> (*starts)(const Problem& problem, const TargetInfo& target) = nullptr;
};

/// A generator class whose public member `request` says what to build.
template <typename Generator, typename Request>
MakeGenerator generator_for(const Request& request) {
    return [request](const Halide::GeneratorContext& context) -> GeneratorPtr {
        auto generator = Generator::create(context, "saltern", "saltern");
        generator->request = request;
        return generator;
    };
}

/// The main program of every generator.
int generate(int argc, char** argv, const Family& family);

}  // namespace saltern::generators
