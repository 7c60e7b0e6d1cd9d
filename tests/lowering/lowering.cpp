#include "tests/lowering/lowering.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "generators/lowering/module.h"
#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/text.h"

namespace saltern::test {

using namespace Halide;

Module module_of(Pipeline pipeline, const Target& target, const std::string& name) {
    return pipeline.compile_to_module(pipeline.infer_arguments(), name, target);
}

std::string stmt_of(const Pipeline& pipeline, const Target& target) {
    return generators::plain_name(generators::lowered_code(module_of(pipeline, target)));
}

std::string assembly_of(const Pipeline& pipeline, const Target& target) {
    const std::string file = detail::concat(testing::TempDir(), "saltern-lowering-", getpid(), ".s");
    module_of(pipeline, target).compile({{OutputFileType::assembly, file}});
    const std::string text = detail::concat(std::ifstream(file).rdbuf());
    std::filesystem::remove(file);
    return text;
}

std::string opencl_of(const Pipeline& pipeline) {
    const std::string source = generators::device_code(module_of(pipeline, opencl));
    return source.substr(source.find("__kernel void _kernel"));
}

int occurrences(const std::string& text, std::string_view word) {
    int count = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        ++count;
    }
    return count;
}

}  // namespace saltern::test
