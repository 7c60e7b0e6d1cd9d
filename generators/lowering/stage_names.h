#pragma once

// A definition's stages and loops, under the names by which schedules know them.

#include <Halide.h>

#include <map>
#include <string>
#include <vector>

namespace saltern::generators {

using StageMap = std::map<std::string, Halide::Func>;

/// Strips the suffixes that Halide adds to an input's Func, and to keep names unique within a process.
std::string plain_name(const std::string& name);

/// A loop's own name, without those of the loops that it was split from.
std::string loop_name(const std::string& name);

/// The algorithm's own stages, without any wrapper that a schedule has added.
StageMap stages_of(const Halide::Pipeline& pipeline);

/// Lists each stage, wrappers too, before those that it reads, which is the order in which schedules are
/// written.
std::vector<Halide::Func> consumers_first(const Halide::Pipeline& pipeline);

std::vector<std::string> stages_read_by(const Halide::Func& stage);

struct Loop {
    std::string name;
    int extent;
};

/// The loops of a stage's reduction, if it has one, in a definition whose extents are constants.
std::vector<Loop> terms_of(const Halide::Func& stage);

/// Whether the stage only stands for one of the kernel's input tensors.
bool is_input(const Halide::Func& stage);

}  // namespace saltern::generators
