#include <regex>

#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;
using detail::concat;
using detail::refuse;

/// A directive's arguments.
struct Words : std::vector<std::string> {
    using vector::vector;

    [[nodiscard]] const std::string& at(size_t index) const {
        if (index >= size()) {
            refuse("a saved schedule gives every argument of a directive, and number ", index + 1,
                   " is missing");
        }
        return (*this)[index];
    }

    [[nodiscard]] int number(size_t index) const {
        if (!std::regex_match(at(index), std::regex(R"(\d{1,9})"))) {
            refuse("'", at(index), "' is not a size");
        }
        return std::stoi(at(index));
    }
};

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
bool arrange_loops(Stage stage, const std::string& directive, const Words& words, ScheduleNames& names) {
    // A new loop is a Var or an RVar, like the loop that it was made from.
    const auto loop = [&](size_t word, size_t like) {
        const bool reduces = is_reduction(stage, words.at(like));
        (reduces ? names.rvars : names.vars).insert(words.at(word));
        return VarOrRVar(words.at(word), reduces);
    };
    if (directive == "split") {
        using enum TailStrategy;
        stage.split(loop(0, 0), loop(1, 0), loop(2, 0), words.number(3),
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
    explicit Reader(const StageMap& stages) : own_(stages), stages_(stages) {}

    /// Reads `[name =] stage.directive(words)...`, which starts on the line where the last one ended.
    void read(const std::string& statement) {
        static const std::regex head(R"(^(?:(\w+) *= *)?(\w+))");
        static const std::regex call(R"(^\.(\w+) *\(([^()\n]*)\))");
        static const std::regex word(R"([^\s,]+)");
        std::smatch match;
        auto at = statement.begin();
        const auto next = [&](const std::regex& pattern) {
            for (; at != statement.end() && std::isspace(static_cast<unsigned char>(*at)) != 0; ++at) {
                line_ += *at == '\n' ? 1 : 0;
            }
            const bool found = std::regex_search(at, statement.end(), match, pattern);
            at = found ? match[0].second : at;
            return found;
        };
        if (!next(head)) {
            expect_end(at, statement);
            return;
        }
        const std::string made = match[1];
        Func func = stage_named(match[2]);
        Stage stage = func;
        while (next(call)) {
            const Words words(std::sregex_token_iterator(match[2].first, match[2].second, word), {});
            if (match[1] == "update") {
                stage = func.update(words.number(0));
            } else if (match[1] == "in") {
                stages_[made] = words.empty() ? func.in() : func.in(stage_named(words[0]));
            } else if (match[1] == "clone_in") {
                stages_[made] = func.clone_in(stage_named(words.at(0)));
            } else if (!arrange_loops(stage, match[1], words, names_)) {
                place(func, match[1], words);
            }
        }
        expect_end(at, statement);
    }

    [[nodiscard]] int line() const { return line_; }
    [[nodiscard]] const ScheduleNames& names() const { return names_; }

private:
    static void expect_end(std::string::const_iterator at, const std::string& statement) {
        if (at != statement.end()) {
            refuse("a saved schedule cannot say ", std::string(at, std::find(at, statement.end(), '\n')));
        }
    }

    [[nodiscard]] Func stage_named(const std::string& name) {
        if (!stages_.contains(name)) {
            refuse("the algorithm has no stage ", name);
        }
        if (own_.contains(name)) {
            names_.stages.insert(name);
        }
        return stages_.at(name);
    }

    void place(Func& func, const std::string& directive, const Words& words) {
        const auto var = [&](const std::string& name) { return Var(*names_.vars.insert(name).first); };
        const auto level = [&] { return LoopLevel(stage_named(words.at(0)), var(words.at(1))); };
        if (directive == "compute_root" || directive == "compute_at") {
            func.compute_at(words.empty() ? LoopLevel::root() : level());
        } else if (directive == "store_root" || directive == "store_at") {
            func.store_at(words.empty() ? LoopLevel::root() : level());
        } else if (directive == "store_in") {
            using enum MemoryType;
            func.store_in(named(words.at(0), {Heap, Stack, Register, GPUShared}));
        } else if (directive == "reorder_storage") {
            std::vector<Var> order;
            std::ranges::transform(words, std::back_inserter(order), var);
            func.reorder_storage(order);
        } else if (directive == "bound_extent") {
            func.bound_extent(var(words.at(0)), words.number(1));
        } else {
            refuse("a saved schedule cannot say ", directive);
        }
    }

    const StageMap& own_;  // The algorithm's stages, to which `stages_` adds the schedule's wrappers.
    StageMap stages_;
    ScheduleNames names_;
    int line_ = 1;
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

ScheduleNames apply_schedule(const std::string& schedule, const Pipeline& pipeline) {
    const StageMap stages = stages_of(pipeline);
    if (detail::schedule_field(schedule, "algorithm") != fingerprint(stages)) {
        refuse("the saved schedule for '", detail::schedule_field(schedule, "problem"),
               "' was made for another algorithm than ", fingerprint(stages),
               ". `./dev autoschedule` refreshes those in schedules/auto, "
               "and `saltern tune` a record's");
    }
    Reader reader(stages);
    std::istringstream statements(std::regex_replace(schedule, std::regex("//.*"), ""));
    try {
        for (std::string statement; std::getline(statements, statement, ';');) {
            reader.read(statement);
        }
    } catch (const Halide::Error& error) {
        refuse("line ", reader.line(), ": ", error.what());
    } catch (const saltern::Error& error) {
        refuse("line ", reader.line(), ": ", error.what());
    }
    return reader.names();
}

}  // namespace saltern::generators
