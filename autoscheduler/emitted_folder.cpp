#include "autoscheduler/emitted_folder.h"

#include "autoscheduler/files.h"

namespace saltern::lab {
namespace {

constexpr const char* list_name = "launcher/emitted.txt";
constexpr std::string_view list_heading =
    "# What `saltern emit` wrote. It replaces no file that differs from these.\n";

/// The hash is FNV-1a, which unlike std::hash is the same in every build.
std::string list_line(const std::string& name, std::string_view content) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : content) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
    return detail::concat(std::hex, hash, " ", name, "\n");
}

[[noreturn]] void refuse_to_replace(const Path& file) {
    detail::refuse(file.string(),
                   " is not as emit wrote it, and would be lost; move it away, or emit into a new folder");
}

}  // namespace

void write_emitted(const Path& folder, const Contents& contents) {
    namespace fs = std::filesystem;
    const auto taken = [&](const std::string& name) { return fs::exists(fs::symlink_status(folder / name)); };
    const std::string earlier = taken(list_name) ? read_file(folder / list_name) : std::string(list_heading);
    if (!earlier.starts_with(list_heading)) {
        refuse_to_replace(folder / list_name);
    }
    const auto is_ours = [&](const std::string& name) {
        return fs::is_regular_file(folder / name) &&
               earlier.find("\n" + list_line(name, read_file(folder / name))) != std::string::npos;
    };

    OutputFiles files;
    std::string list(list_heading);
    for (const auto& [name, content] : contents) {
        if (taken(name) && !is_ours(name)) {
            refuse_to_replace(folder / name);
        }
        files.make_folder((folder / name).parent_path());
        files.write(folder / name, content);
        list += list_line(name, content);
    }
    files.write(folder / list_name, list);

    // Sources left from another problem would be compiled with the rest.
    std::vector<Path> present(fs::directory_iterator(folder), {});
    present.insert(present.end(), fs::recursive_directory_iterator(folder / "launcher"), {});
    std::erase_if(present, [&](const Path& file) {
        const std::string name = file.lexically_relative(folder);
        return contents.contains(name) || earlier.find(" " + name + "\n") == std::string::npos ||
               !is_ours(name);
    });
    files.commit();
    for (const Path& stale : present) {
        fs::remove(stale);
    }
}

}  // namespace saltern::lab
