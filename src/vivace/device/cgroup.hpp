#pragma once

// What a container or a batch job allows this process; see cgroups(7). Both versions are read, and the tightest limit
// holds among the process's own group and those above it.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vivace {

/// `root` stands for "/", so that tests can mock the system's files.
class ControlGroups {
public:
    explicit ControlGroups(const std::filesystem::path& root = "/");

    /// The limit, less what cannot be reclaimed. Infinite if there is none.
    double free_bytes() const;
    /// The quota of processor time, in processors. Infinite if there is none.
    double processors() const;

private:
    std::vector<std::filesystem::path> folders_;
};

/// The rest of the first line of a system file that starts with `label`.
std::string system_entry(const std::filesystem::path& file, std::string_view label);

/// The number with which that begins.
std::optional<double> system_number(const std::filesystem::path& file, std::string_view label = "");

}  // namespace vivace
