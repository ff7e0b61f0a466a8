#pragma once

// What the optimizers share. They search the unit cube, so that no parameter counts for more because of its unit;
// a Range maps each side of the cube to a parameter.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace vivace {

using CubePoint = std::vector<double>;

struct Minimum {
    CubePoint point;
    double value = std::numeric_limits<double>::infinity();
};

/// The values that a parameter may take. Equal ends fix it.
struct Range {
    double low = 0, high = 0;
    bool logarithmic = false;

    bool fixed() const { return low >= high; }

    /// The value a given fraction of the way; exactly an end at 0 and at 1.
    double at(double fraction) const {
        if (fraction >= 1) return high;
        return logarithmic ? low * std::pow(high / low, fraction) : low + fraction * (high - low);
    }

    /// The inverse of at(), for the nearest value in the range.
    double fraction_of(double value) const {
        if (fixed()) return 0;
        value = std::clamp(value, low, high);
        return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    }
};

}  // namespace vivace
