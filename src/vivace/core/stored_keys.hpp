#pragma once

// Defaults change from release to release, and a run that resumes must not change with them.

#include <functional>
#include <string>
#include <vector>

#include "vivace/core/document.hpp"
#include "vivace/core/keys.hpp"

namespace vivace {

struct CompletedCase {
    Document document;
    std::vector<std::string> retired;  ///< stored keys that are no longer declared
};

/// The case, with the stored value for each key that it leaves out, unless that key `stays_open`. The items of a list
/// are completed one by one, if both lists have the same length.
/// This fills in lists and optional members to look inside them, so give it parameters to throw away.
CompletedCase complete_from_stored(const Document& given, const Document& stored, const Slot& parameters,
                                   const std::function<bool(const std::string& path, const Key& key)>& stays_open);

}  // namespace vivace
