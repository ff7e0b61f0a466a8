#pragma once

#include <nlohmann/json_fwd.hpp>

namespace vivace {

/// The tree that cases, results and figures travel in. Only declared here, since the full header
/// (<nlohmann/json.hpp>) costs seconds in every file that includes it.
using Json = nlohmann::ordered_json;

}  // namespace vivace
