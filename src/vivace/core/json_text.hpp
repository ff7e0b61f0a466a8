#pragma once

// JSON to and from files. The library would take any depth, and then overflow the stack in copying or printing it.

#include <cstdint>
#include <string_view>
#include <vector>

#include "vivace/core/json.hpp"

namespace vivace {

/// The tree; or, if the text is damaged or nested too deeply, a value that is_discarded().
Json parse_json(std::string_view text);

/// The same from its binary form.
Json parse_cbor(const std::vector<std::uint8_t>& bytes);

/// JSON as it is written to files.
std::string json_text(const Json& tree, int indent = 1);

}  // namespace vivace
