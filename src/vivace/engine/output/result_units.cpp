#include "vivace/engine/output/result_units.hpp"

#include <fnmatch.h>

namespace vivace {

std::optional<std::string> ResultUnits::of(std::string_view name) const {
    const std::string whole(name);
    for (const auto& [unit, patterns] : rules) {
        for (const std::string& pattern : patterns) {
            if (pattern == name || fnmatch(pattern.c_str(), whole.c_str(), FNM_NOESCAPE) == 0) return unit;
        }
    }
    return {};
}

}  // namespace vivace
