#pragma once

#include <string>

#include "vivace/core/json.hpp"

namespace vivace {

/// Changes keys of a case, and keeps its comments and layout. Each edit is {"path": ["probe", 0, "at"], "value": ...};
/// without a value it removes the key or the item. Throws InputError unless the text is TOML.
std::string edited(std::string toml, const Json& edits);

/// The same with whatever edits make the text stand for `wanted`.
std::string edited_into(const std::string& toml, const Json& wanted);

}  // namespace vivace
