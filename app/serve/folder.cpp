#include "folder.hpp"

#include <algorithm>

#include "vivace/io/files.hpp"

namespace vivace::app::serve {
namespace {

/// Empty if it leads out. So is a link to nothing, since writing to it would make its target.
fs::path from_folder(const fs::path& path) {
    std::error_code failure;
    const fs::path real = fs::weakly_canonical(fs::current_path() / path, failure);
    if (failure || path.native().find('\0') != std::string::npos) return {};
    fs::path relative = real.lexically_relative(fs::current_path());
    // Past a missing folder, ".." is taken by the letter, and may arrive at a link that has not been followed.
    fs::path walked;
    for (const fs::path& step : relative) {
        if (step == ".." || fs::is_symlink(walked /= step, failure)) return {};
    }
    return relative;
}

}  // namespace

fs::path inside(const fs::path& path) {
    fs::path relative = from_folder(path);
    if (relative.empty())
        throw Forbidden("{} leads out of the workbench's folder. Copy what you need into it.", path.string());
    return relative;
}

fs::path input_inside(const fs::path& path) {
    fs::path relative = inside(path);
    if (fs::is_directory(relative)) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(relative)) {
            // A linked folder is refused outright, since following it could go round in circles.
            if (entry.is_symlink() && fs::is_directory(inside(entry)))
                throw Forbidden("{} is a link to a folder. Copy what it holds.", entry.path().string());
        }
    } else if (fs::exists(relative)) {
        for (const fs::path& sibling : fs::directory_iterator(inside("." / path.parent_path()))) {
            if (sibling.stem() == path.stem()) inside(sibling);
        }
    }
    return relative;
}

fs::path output_inside(const fs::path& path) {
    fs::path relative = inside(path);
    if (fs::is_directory(relative) || !relative.has_filename())
        throw InputError("\"{}\" is not a name for a file.", path.string());
    inside(partial_name(relative));
    fs::create_directories("." / relative.parent_path());
    return relative;
}

Contents contents() {
    constexpr int deepest = 4;
    constexpr std::size_t most_files = 5000;
    Contents found;
    fs::recursive_directory_iterator entry(".", fs::directory_options::skip_permission_denied);
    for (std::error_code gone; entry != end(entry); entry.increment(gone)) {
        const std::string name = entry->path().lexically_normal();
        const bool hidden = entry->path().filename().native().starts_with('.');
        if (hidden || entry.depth() >= deepest) entry.disable_recursion_pending();
        if (hidden || (entry->is_symlink(gone) && from_folder(name).empty())) continue;
        if (entry->is_regular_file(gone)) {
            if (found.files.size() < most_files) found.files.push_back(name);
        } else if (fs::exists(entry->path() / "vivace.files", gone)) {
            found.results.push_back(name);
            entry.disable_recursion_pending();
        }
    }
    std::ranges::sort(found.files);
    std::ranges::sort(found.results);
    return found;
}

fs::path numbered(const std::string& name, int first) {
    for (int number = first;; ++number) {
        const std::string candidate = fmt::format("{}-{}", name, number);
        if (!fs::exists(fs::symlink_status(candidate)) && !fs::exists(fs::symlink_status(candidate + ".toml")))
            return inside(candidate);
    }
}

}  // namespace vivace::app::serve
