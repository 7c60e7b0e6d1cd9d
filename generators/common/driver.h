#pragma once

// The main program of every generator. It compiles implementations into one object file, and writes their
// table rows into a header beside it, so that a row cannot disagree with its code.

#include <Halide.h>

#include <functional>
#include <string>
#include <vector>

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
    std::vector<MakeGenerator> kernels;
};

struct Family {
    /// The ready-made library's implementations of a pass, in order of preference.
    std::vector<Blueprint> (*stock)(const std::string& pass, const TargetInfo& target);
    /// An implementation of just this problem. Null for kernels that are not an operator's.
    Blueprint (*fixed)(const Problem& problem, const TargetInfo& target) = nullptr;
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

int generate(int argc, char** argv, const Family& family);

}  // namespace saltern::generators
