#pragma once

// The keys of the problems that a family's implementations are tested with.

#include <random>
#include <string>
#include <vector>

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
};

const FamilyProblems& correlation_problems();
const FamilyProblems& convolution_problems();

}  // namespace saltern::test
