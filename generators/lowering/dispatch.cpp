#include "generators/lowering/dispatch.h"

#include <ranges>

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

Expr value_of(const Argument& argument) {
    return argument.is_buffer() ? Variable::make(type_of<halide_buffer_t*>(), argument.name + ".buffer")
                                : Variable::make(argument.type, argument.name);
}

/// The numbers that `KnownArguments` lists.
std::vector<Expr> numbers_of(const std::vector<LoweredArgument>& arguments) {
    std::vector<Expr> numbers;
    for (const Argument& argument : arguments) {
        const int rank = argument.dimensions;
        for (int dimension = 0; dimension < rank; ++dimension) {
            for (const char* getter : {Call::buffer_get_extent, Call::buffer_get_stride}) {
                numbers.push_back(Call::make(Int(32), getter, {value_of(argument), dimension}, Call::Extern));
            }
        }
        if (argument.is_scalar() && !argument.type.is_handle()) {
            numbers.push_back(reinterpret(Int(32), value_of(argument)));
        }
    }
    return numbers;
}

Stmt call_and_return(const Module& kernel, const std::vector<LoweredArgument>& arguments) {
    std::vector<Expr> values;
    std::ranges::transform(arguments, std::back_inserter(values), value_of);
    const Expr status = Variable::make(Int(32), "status");
    return LetStmt::make("status", Call::make(Int(32), kernel.name(), values, Call::Extern),
                         AssertStmt::make(status == 0, status));
}

}  // namespace

Module dispatcher(const std::string& name, const std::vector<Version>& versions, const Module& general) {
    const std::vector<LoweredArgument> arguments = general.get_function_by_name(general.name()).args;
    const std::vector<Expr> numbers = numbers_of(arguments);
    Stmt body = call_and_return(general, arguments);
    for (const auto& [known, version] : std::views::reverse(versions)) {
        Expr matches = const_true();
        for (size_t index = 0; index < numbers.size(); ++index) {
            const std::optional<int> value = known.at(index);
            matches = value ? matches && numbers[index] == *value : matches;
        }
        body = IfThenElse::make(matches, call_and_return(version, arguments), body);
    }
    Module module(name, general.target());
    module.append(LoweredFunc(name, arguments, body, LinkageType::ExternalPlusArgv));
    return module;
}

}  // namespace saltern::generators
