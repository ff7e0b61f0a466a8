#pragma once

// An intervention is a [[change]] of the case: from some time on, the run goes on under other values. The engine sets
// the changed case up like any other, and gives it the old one's state with Archive::Purpose::change. So all that a
// model need do is to mark keys as changeable(); and a run that was steered by hand repeats from its case, bit for bit.

#include "vivace/core/keys.hpp"

namespace vivace {

struct Change {
    double at = 0;
    std::vector<std::string> settings;  ///< "KEY=VALUE"
};

/// Declares the key `change`.
void declare_changes(Keys& keys, std::vector<Change>& changes, const std::string& time_unit);

/// The paths of the changeable keys that a case has now.
std::vector<std::string> changeable_keys(const Slot& parameters);

}  // namespace vivace
