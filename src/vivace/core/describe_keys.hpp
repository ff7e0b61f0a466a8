#pragma once

#include "vivace/core/json.hpp"
#include "vivace/core/keys.hpp"

namespace vivace {

/// The parameters' values with every default filled in, as a tree that reads back to the same values.
Json resolved(const Slot& parameters);

// These two fill in lists and optional members to look inside them, so give them parameters to throw away.

Json json_schema(const Slot& parameters);

/// A Markdown table with a row for each key.
std::string reference_table(const Slot& parameters);

}  // namespace vivace
