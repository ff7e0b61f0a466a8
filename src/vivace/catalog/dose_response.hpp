#pragma once

#include <filesystem>
#include <string>

#include "vivace/core/json.hpp"

namespace vivace {

/// A response of top S / (1 + S), with S = (dose / half_max)^power.
struct HillCurve {
    double top, half_max, power;
};

/// Fits one result of a sweep over one key. Throws InputError unless the curve describes it.
HillCurve fit_dose_response(const std::filesystem::path& folder, const Json& sweep, const std::string& response);

}  // namespace vivace
