#pragma once

#include "vivace/core/keys.hpp"

namespace vivace::cardiac {

/// Declares a table's keys, and marks those at these dotted paths as changeable; in a list, those of every item. Tasks
/// share their tables, and only some of them take changes.
void declare_changeable(Keys& keys, const Slot& table, const std::vector<std::string>& paths);

}  // namespace vivace::cardiac
