#include "autoscheduler/bench.h"

#include "autoscheduler/json.h"

namespace saltern::lab {

using detail::concat;

std::string to_text(const Measurement& measurement) {
    return nlohmann::json(measurement).dump();
}

Command Bench::command(const Problem& problem, const Target& target, double seconds) const {
    return program +
           Command{"measure",       problem.text(), "--target",     target.name(), "--threads",
                   concat(threads), "--device",     concat(device), "--seconds",   concat(seconds)} +
           (guards ? Command{"--guards"} : Command{});
}

Measurement Bench::measure(const Problem& problem, const Target& target, const std::vector<Path>& plugins,
                           double seconds) const {
    Command words = command(problem, target, seconds);
    for (const Path& plugin : plugins) {
        words = words + Command{"--plugin", plugin};
    }
    const Outcome outcome = run_program(words, {limits.seconds + seconds, limits.memory_bytes});
    const auto parsed = nlohmann::json::parse(outcome.output, nullptr, false);
    if (outcome.fault.empty() && parsed.is_object()) {
        return parsed;
    }
    const std::string fault = outcome.fault.empty() ? program[0] + " printed no measurement" : outcome.fault;
    if (plugins.empty()) {
        throw Error(outcome.status == 2 ? ErrorKind::invalid : ErrorKind::device,
                    concat("cannot time the shipped kernel: ", fault));
    }
    return {.scores = std::vector(plugins.size(), Score{fault})};
}

}  // namespace saltern::lab
