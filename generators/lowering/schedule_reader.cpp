#include <regex>

#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;
using detail::concat;
using detail::refuse;
using Words = std::vector<std::string>;

template <typename Enumeration>
Enumeration named(const std::string& name, std::initializer_list<Enumeration> values) {
    for (const Enumeration value : values) {
        if (concat(value) == name) {
            return value;
        }
    }
    refuse("a saved schedule cannot say ", name);
}

bool is_reduction(const Stage& stage, const std::string& loop) {
    return std::ranges::any_of(stage.get_schedule().dims(),
                               [&](const Dim& dim) { return loop_name(dim.var) == loop && dim.is_rvar(); });
}

/// Applies the directive if it is about loops, and returns whether it was.
bool arrange_loops(Stage stage, const std::string& directive, const Words& words) {
    // A new loop is a Var or an RVar, like the loop that it was made from.
    const auto loop = [&](size_t word, size_t like) {
        return VarOrRVar(words.at(word), is_reduction(stage, words.at(like)));
    };
    if (directive == "split") {
        using enum TailStrategy;
        stage.split(loop(0, 0), loop(1, 0), loop(2, 0), std::stoi(words.at(3)),
                    named(words.at(4), {RoundUp, GuardWithIf, Predicate, PredicateLoads, PredicateStores,
                                        ShiftInwards, Auto}));
    } else if (directive == "fuse") {
        stage.fuse(loop(0, 0), loop(1, 1), loop(2, 0));
    } else if (directive == "rename") {
        stage.rename(loop(0, 0), loop(1, 0));
    } else if (directive == "reorder") {
        std::vector<VarOrRVar> order;
        order.reserve(words.size());
        for (size_t word = 0; word < words.size(); ++word) {
            order.push_back(loop(word, word));
        }
        stage.reorder(order);
    } else if (directive == "parallel") {
        stage.parallel(loop(0, 0));
    } else if (directive == "vectorize") {
        stage.vectorize(loop(0, 0));
    } else if (directive == "unroll") {
        stage.unroll(loop(0, 0));
    } else if (directive == "gpu_blocks") {
        stage.gpu_blocks(loop(0, 0));
    } else if (directive == "gpu_threads") {
        stage.gpu_threads(loop(0, 0));
    } else if (directive == "gpu_lanes") {
        stage.gpu_lanes(loop(0, 0));
    } else {
        return false;
    }
    return true;
}

class Reader {
public:
    explicit Reader(StageMap stages) : stages_(std::move(stages)) {}

    /// `[name =] stage.directive(words)...`
    void read(const std::string& statement) {
        static const std::regex head(R"(^\s*(?:(\w+)\s*=\s*)?(\w+))");
        static const std::regex call(R"(^\s*\.(\w+)\(([^()]*)\))");
        static const std::regex word(R"([\w$]+)");
        std::smatch match;
        if (!std::regex_search(statement, match, head)) {
            return;
        }
        const std::string made = match[1];
        Func func = stage_named(match[2]);
        Stage stage = func;
        auto at = match[0].second;
        for (; std::regex_search(at, statement.end(), match, call); at = match[0].second) {
            const Words words(std::sregex_token_iterator(match[2].first, match[2].second, word), {});
            if (match[1] == "update") {
                stage = func.update(std::stoi(words.at(0)));
            } else if (match[1] == "in") {
                stages_[made] = words.empty() ? func.in() : func.in(stage_named(words[0]));
            } else if (match[1] == "clone_in") {
                stages_[made] = func.clone_in(stage_named(words.at(0)));
            } else if (!arrange_loops(stage, match[1], words)) {
                place(func, match[1], words);
            }
        }
        if (const std::string rest(at, statement.end());
            rest.find_first_not_of(" \t\r\n") != std::string::npos) {
            refuse("a saved schedule cannot say ", rest);
        }
    }

private:
    [[nodiscard]] Func stage_named(const std::string& name) const {
        if (!stages_.contains(name)) {
            refuse("the algorithm has no stage ", name);
        }
        return stages_.at(name);
    }

    void place(Func& func, const std::string& directive, const Words& words) const {
        const auto level = [&] { return LoopLevel(stage_named(words.at(0)), Var(words.at(1))); };
        if (directive == "compute_root" || directive == "compute_at") {
            func.compute_at(words.empty() ? LoopLevel::root() : level());
        } else if (directive == "store_root" || directive == "store_at") {
            func.store_at(words.empty() ? LoopLevel::root() : level());
        } else if (directive == "store_in") {
            using enum MemoryType;
            func.store_in(named(words.at(0), {Heap, Stack, Register, GPUShared}));
        } else if (directive == "reorder_storage") {
            func.reorder_storage(std::vector<Var>(words.begin(), words.end()));
        } else if (directive == "bound_extent") {
            func.bound_extent(Var(words.at(0)), std::stoi(words.at(1)));
        } else {
            refuse("a saved schedule cannot say ", directive);
        }
    }

    StageMap stages_;
};

void print_definition(std::ostream& stream, const Definition& definition) {
    for (const std::vector<Expr>& part : {definition.args(), definition.values(), {definition.predicate()}}) {
        for (const Expr& expression : part) {
            stream << common_subexpression_elimination(expression) << '\n';
        }
    }
    for (const ReductionVariable& loop : definition.schedule().rvars()) {
        stream << loop.var << loop.min << loop.extent << '\n';
    }
}

}  // namespace

std::string plain_name(const std::string& name) {
    static const std::regex suffix(R"(\$\d+)");
    return std::regex_replace(name, suffix, "");
}

std::string loop_name(const std::string& name) {
    return name.substr(name.rfind('.') + 1);
}

StageMap stages_of(const Pipeline& pipeline) {
    StageMap stages;
    std::map<std::string, Function> called;
    for (const Func& output : pipeline.outputs()) {
        called.merge(find_transitive_calls(output.function()));
    }
    for (const auto& [name, stage] : called) {
        if (!stages.emplace(plain_name(name), Func(stage)).second) {
            refuse("two stages are named ", plain_name(name));
        }
    }
    return stages;
}

std::string fingerprint(const StageMap& stages) {
    std::ostringstream definitions;
    for (const auto& [name, stage] : stages) {
        definitions << name << '\n';
        print_definition(definitions, stage.function().definition());
        for (const Definition& update : stage.function().updates()) {
            print_definition(definitions, update);
        }
    }
    static const std::regex temporaries(R"(\bt\d+\b)");
    uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which unlike std::hash is the same everywhere.
    for (const char letter : plain_name(std::regex_replace(definitions.str(), temporaries, "t"))) {
        hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
    }
    return concat(std::hex, hash);
}

void apply_schedule(const std::string& schedule, const Pipeline& pipeline) {
    const StageMap stages = stages_of(pipeline);
    if (detail::schedule_field(schedule, "algorithm") != fingerprint(stages)) {
        refuse("the saved schedule for '", detail::schedule_field(schedule, "problem"),
               "' was made for another algorithm. `./dev autoschedule` refreshes those in schedules/auto, "
               "and `saltern tune` a record's");
    }
    Reader reader(stages);
    std::istringstream statements(std::regex_replace(schedule, std::regex("//.*"), ""));
    for (std::string statement; std::getline(statements, statement, ';');) {
        reader.read(statement);
    }
}

}  // namespace saltern::generators
