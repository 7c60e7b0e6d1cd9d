#pragma once

// The keys of the problems that a family's implementations are tested with.

#include <random>
#include <string>
#include <vector>

#include "saltern/problem.h"

namespace saltern::test {

struct FamilyProblems {
    /// One of each class that an implementation may be made for, each axis with values of its own.
    std::vector<std::string> typical;
    /// The same classes at the least size that takes a GPU kernel round its loops twice.
    std::vector<std::string> small;
    /// The same classes with one extent at a time running from 1 past every tile's edge.
    std::vector<std::string> edges;
    /// Large enough to be cut into blocks and pieces, whose sizes depend on the thread count.
    std::vector<std::string> large;
    /// Any small problem, in any layout and type.
    std::string (*random)(std::mt19937& random);
    /// Whether results are the same bits on another number of threads.
    bool whatever_the_threads;
    /// Turns these keys into the operator's own, where the family's operators differ in that.
    Problem (*adapt)(const Problem& problem) = nullptr;
    /// Then also the autoscheduled kernels' class, in these keys.
    std::string example = {};
};

/// Seeded choices.
struct Dice {
    std::mt19937& random;

    [[nodiscard]] int64_t from(int64_t low, int64_t high) const {
        return low + static_cast<int64_t>(random() % (high - low + 1));
    }
    [[nodiscard]] const char* pick(std::initializer_list<const char*> choices) const {
        return choices.begin()[random() % choices.size()];
    }
};

/// Each family defines one, named <family>_problems.
using ListProblems = const FamilyProblems&();
ListProblems* problem_lister(std::string_view operator_name);

}  // namespace saltern::test
