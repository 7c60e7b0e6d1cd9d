#include "autoscheduler/record.h"

#include <sys/file.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "autoscheduler/descriptor.h"
#include "autoscheduler/json.h"

namespace saltern::lab {

using detail::refuse;

namespace {

constexpr int format_version = 1;

/// The first records of this format lack these.
void add_optional_fields(nlohmann::json& record) {
    for (nlohmann::json& entry : record.at("entries")) {
        entry.emplace("roofline_ms", 0);
        entry.at("schedule").emplace("calls", "");
        for (nlohmann::json& candidate : entry.at("candidates")) {
            candidate.at("schedule").emplace("calls", "");
        }
    }
}

}  // namespace

std::vector<Candidate> Entry::ranking() const {
    std::vector<Candidate> timed = candidates;
    std::erase_if(timed, [](const Candidate& candidate) { return candidate.score.ms == 0; });
    std::ranges::stable_sort(timed, std::greater(),
                             [](const Candidate& candidate) { return candidate.score.speedup; });
    return timed;
}

bool Entry::has_tried(const Schedule& wanted) const {
    return std::ranges::any_of(
        candidates, [&](const Candidate& tried) { return tried.schedule.label() == wanted.label(); });
}

std::string Entry::roofline_summary() const {
    if (roofline_ms == 0) {
        return {};
    }
    const double shipped_percent = 100 * roofline_ms / shipped_ms;
    return detail::concat(
        "The roofline is ", std::setprecision(3), roofline_ms, " ms. The shipped kernel reaches ",
        std::lround(shipped_percent), "% of it",
        speedup > 1 ? detail::concat(", and the winner ", std::lround(shipped_percent * speedup), "%.")
                    : ".");
}

Record Record::read(const Path& path) {
    try {
        auto json = nlohmann::json::parse(read_file(path));
        if (const int version = json.at("saltern_tuning"); version != format_version) {
            refuse(path.string(), " has format ", version, ", and this Saltern reads ", format_version);
        }
        add_optional_fields(json);
        return {json.at("entries")};
    } catch (const nlohmann::json::exception& error) {
        refuse(path.string(), " is damaged, or is no tuning record: ", error.what());
    }
}

Record Record::read_if_there(const Path& path) {
    return std::filesystem::exists(path) ? read(path) : Record();
}

void Record::update(const Path& path, const std::function<void(Record&)>& change) {
    // The lock is on the folder, since the file itself is replaced, and a lock file would be left behind.
    Descriptor folder;
    folder.open(OutputFiles::file_named(path).parent_path(), O_RDONLY | O_DIRECTORY);
    if (!folder || flock(folder.number(), LOCK_EX) != 0) {
        fail_to_write(path);
    }
    Record record = read_if_there(path);
    change(record);
    const nlohmann::json json = {{"saltern_tuning", format_version}, {"entries", record.entries}};
    write_file(path, json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

Entry* Record::find(const std::string& problem, const std::string& target) {
    const auto found = std::ranges::find_if(
        entries, [&](const Entry& entry) { return entry.problem == problem && entry.target == target; });
    return found == entries.end() ? nullptr : &*found;
}

}  // namespace saltern::lab
