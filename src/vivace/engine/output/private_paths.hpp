#pragma once

// A report is passed on, and the folders above its files may name a user, a cohort or a patient.

#include <filesystem>
#include <set>
#include <string>

#include "vivace/core/json.hpp"

namespace vivace {

/// Takes known folders out of text, and leaves the files' names.
class PrivatePaths {
public:
    /// Hides every folder above this path.
    void add(const std::filesystem::path& path);
    /// The same for each absolute path among a tree's names and values.
    void add_all_in(const Json& tree);

    std::string hidden_in(std::string text) const;
    void hide_in(Json& tree) const;

private:
    std::set<std::string, std::greater<>> folders_;  ///< with closing slashes; each comes before those above it
};

}  // namespace vivace
