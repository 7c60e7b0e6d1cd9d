#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "reference/binding.h"
#include "reference/guarded_memory.h"
#include "reference/trial.h"
#include "saltern/operators.h"
#include "saltern/saltern.h"

namespace saltern::test {

using reference::Edge;
using reference::evaluate;
using reference::guarded_memory;
using reference::GuardedScratch;
using reference::HostTensor;
using reference::random_inputs;
using testing::HasSubstr;

/// Poisoned scratch, and a thread count that divides few things evenly.
inline constexpr ContextOptions strict = {.threads = 3, .poison_scratch = true};

/// Whether SALTERN_SAMPLE is set. Sweeps then take a seeded sample of their problems, and on OpenCL, where
/// compiling takes the time, of the implementations too.
bool sampling();

/// Why the back end cannot be used on this machine, or nothing. Where it must be there (OpenCL in CI, and the
/// one that SALTERN_REQUIRE names), that is also a failure.
std::string absence_of(Backend backend);

/// A strict context that tests share, since a driver takes a while to build kernels. Where
/// SALTERN_GUARD_SCRATCH is set, as for the sanitizers, each piece of its scratch ends at a page that faults.
const Context& shared_context(Backend backend, bool check_bounds = false);

/// Large enough to be shared among threads. A cross build, when sampling, takes one operator in five.
std::vector<std::string> a_large_problem_of_each_operator();

/// With the ready-made library's choice of implementation.
Plan plan_for(const std::string& problem, const Context& context = Context(strict));

/// Unless it is zero, the value replaces an element in the middle of that input's first image.
struct Poison {
    double value = 0;
    size_t input = 0;
};

/// Seeded inputs and their reference, kept for the other implementations that take the same problem.
const reference::Trial& trial_for(const Signature& signature, int64_t samples = INT64_MAX,
                                  const Poison& poison = {});

/// Runs the plan on seeded inputs, and holds every element against the reference: of a large problem, a
/// sample. On the CPU each tensor ends at a page that faults.
void expect_right(const Plan& plan);

/// As a test's name, by which a back end's tests are picked out.
std::string identifier(std::string text);

HostTensor tensor_of(const Dims& shape, const std::vector<double>& values, DataType type = DataType::f32);
std::vector<double> values_of(const HostTensor& tensor);

/// Matches a function that throws an error of that kind, whose one line holds all the words.
template <typename... Words>
auto Fails(ErrorKind kind, const Words&... words) {  // NOLINT(readability-identifier-naming): as gMock's.
    using namespace testing;
    return Throws<Error>(
        AllOf(Property("kind", &Error::kind, kind),
              Property("what", &Error::what, AllOf(Not(HasSubstr("\n")), HasSubstr(words)...))));
}

}  // namespace saltern::test
