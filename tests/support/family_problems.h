#pragma once

// The keys of the problems that a family's implementations are tested with.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "saltern/problem.h"

namespace saltern::test {

using DrawProblem = std::string(std::mt19937& random);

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
    DrawProblem* random;
    /// The same with some keys far past any real layer's. Many are invalid, or have tensors too large to run.
    DrawProblem* extreme = nullptr;
    /// Whether results are the same bits on another number of threads.
    bool whatever_the_threads;
    /// Turns these keys into the operator's own, where the family's operators differ in that.
    Problem (*adapt)(const Problem& problem) = nullptr;
    /// Then also the autoscheduled kernels' class, in these keys.
    std::string example = {};
    /// Each implementation must take about one in this many of a list's problems, or its sweeps would test
    /// little.
    int classes = 1;
    /// Whether an implementation may be made for some layouts only.
    bool layouts_are_classes = false;
};

/// Seeded choices.
struct Dice {
    std::mt19937& random;

    [[nodiscard]] int64_t from(int64_t low, int64_t high) const {
        return low + static_cast<int64_t>(random() % (high - low + 1));
    }
    /// From 2^8 to 2^31 - 1: next to a power of two, or to the limit, or anywhere between two powers.
    [[nodiscard]] int64_t huge() const {
        const int64_t power = int64_t{1} << (from(0, 1) == 0 ? from(9, 31) : from(28, 31));
        const int64_t kind = from(0, 2);
        return std::min<int64_t>(
            kind == 0 ? power + from(-1, 1) : power - from(1, kind == 1 ? 80 : power / 2), INT32_MAX);
    }
    [[nodiscard]] int64_t huge_or(int64_t usual) const { return from(0, 2) == 0 ? huge() : usual; }
    [[nodiscard]] const char* pick(std::initializer_list<const char*> choices) const {
        return choices.begin()[random() % choices.size()];
    }
};

/// Each family defines one, named <family>_problems.
using ListProblems = const FamilyProblems&();
ListProblems* problem_lister(std::string_view operator_name);

}  // namespace saltern::test
