#pragma once

// Numbers as a key takes them. These throw InputError with the end of a sentence that starts with the key and its
// value.

#include "vivace/core/keys.hpp"

namespace vivace {

void check_bounds(double value, const Key& key);

/// A bare number or one with a unit, in the key's own unit and within its bounds.
Quantity to_quantity(const Json& value, const Key& key);

}  // namespace vivace
