#include "vivace/device/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <limits>
#include <sstream>

#include "vivace/core/text.hpp"

namespace vivace {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

bool lists(const std::string& with_commas, const std::string& word) {
    return ("," + with_commas + ",").find("," + word + ",") != std::string::npos;
}

/// This process's group in the hierarchy of a controller, or with "" in that of version 2.
std::optional<std::filesystem::path> own_group(const std::filesystem::path& root, const std::string& controller) {
    std::ifstream groups(root / "proc/self/cgroup");
    std::string number;
    std::string controllers;
    std::string group;
    while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
        if (lists(controllers, controller)) return group;
    }
    return {};
}

}  // namespace

std::string system_entry(const std::filesystem::path& file, std::string_view label) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(label)) return std::string(trimmed(line.substr(label.size())));
    }
    return "";
}

std::optional<double> system_number(const std::filesystem::path& file, std::string_view label) {
    const std::string entry = system_entry(file, label);
    return parse_number<double>(entry.substr(0, entry.find(' ')));
}

ControlGroups::ControlGroups(const std::filesystem::path& root) {
    std::ifstream mounts(root / "proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        // "ID PARENT DEVICE TOP MOUNT_POINT ... - TYPE SOURCE OPTIONS", where TOP is the group that is mounted
        std::istringstream text(line);
        const std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
        if (words.size() < 10) continue;
        const std::string& type = words[words.size() - 3];
        for (const std::string controller : {"", "memory", "cpu"}) {
            if (controller.empty() ? type != "cgroup2" : type != "cgroup" || !lists(words.back(), controller)) continue;
            std::filesystem::path folder = root / std::filesystem::path(words[4]).relative_path();
            folders_.push_back(folder);
            for (const auto& step : own_group(root, controller).value_or(words[3]).lexically_relative(words[3])) {
                if (step == "." || step == "..") break;
                folder /= step;
                folders_.push_back(folder);
            }
        }
    }
}

double ControlGroups::free_bytes() const {
    double least = no_limit;
    for (const std::filesystem::path& folder : folders_) {
        const auto used = [&](const char* label) { return system_number(folder / "memory.stat", label).value_or(0); };
        if (const auto limit = system_number(folder / "memory.max"))
            least = std::min(least, *limit - used("anon ") - used("shmem "));
        if (const auto limit = system_number(folder / "memory.limit_in_bytes"))
            least = std::min(least, *limit - used("total_rss ") - used("total_shmem "));
    }
    return least;
}

double ControlGroups::processors() const {
    double least = no_limit;
    for (const std::filesystem::path& folder : folders_) {
        double quota = 0;  // of microseconds in each period; "max" and -1 mean none
        double period = 0;
        if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
            quota = system_number(folder / "cpu.cfs_quota_us").value_or(0);
            period = system_number(folder / "cpu.cfs_period_us").value_or(0);
        }
        if (quota > 0 && period > 0) least = std::min(least, quota / period);
    }
    return least;
}

}  // namespace vivace
