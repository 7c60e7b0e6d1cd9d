#pragma once

// A knob of a recipe, as a generator describes it to the tuner in one line of text.

#include <string>
#include <vector>

#include "runtime/problem/text.h"

namespace saltern::detail {

struct Knob {
    std::string name;
    std::string value;
    bool of_launcher = false;  ///< Whether it only changes how the kernels are called.

    // A number has limits, and any other knob has choices.
    int min = 0;
    int max = 0;
    std::vector<std::string> choices = {};

    [[nodiscard]] std::string line() const {
        return concat(name, " ", value, " ", of_launcher, " ", min, " ", max, " ", join(choices, " "));
    }

    static Knob from_line(const std::string& line) {
        Knob knob;
        std::istringstream words(line);
        words >> knob.name >> knob.value >> knob.of_launcher >> knob.min >> knob.max;
        for (std::string choice; words >> choice;) {
            knob.choices.push_back(choice);
        }
        return knob;
    }
};

}  // namespace saltern::detail
