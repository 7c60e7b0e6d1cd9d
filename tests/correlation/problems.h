#pragma once

// The keys of correlation problems to test with.

#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace saltern::test {

/// One problem of each class that an implementation may be made for, each axis with values of its own.
std::vector<std::string> typical_problems();

/// The same classes at the least size that takes a GPU kernel round its loops twice.
std::vector<std::string> small_problems();

/// The same classes with one extent at a time running from 1 past every tile's edge.
std::vector<std::string> edge_problems();

/// The keys of that many problems like the example: the smallest that `takes`, and then others around it.
std::vector<std::string> sizes_of_class(std::string_view example,
                                        const std::function<bool(const std::string&)>& takes, size_t count);

/// Any small problem of the general convention, in any layout and type.
std::string random_problem(std::mt19937& random);

}  // namespace saltern::test
