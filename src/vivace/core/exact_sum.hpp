#pragma once

#include <limits>

#include "vivace/core/scalar.hpp"

namespace vivace {

/// A sum whose bits do not depend on the order of its terms, and so not on threads, ranks or devices.
/// Each term is cut to a multiple of 2^-62 and added as a 128-bit integer. A term that is not finite or
/// reaches 2^62 makes the sum NaN; the total must end below 2^65, but may pass it on the way.
class ExactSum {
public:
    ExactSum() = default;

    VIVACE_INLINE explicit ExactSum(double term) : invalid_(!(std::fabs(term) < one)) {
        if (invalid_) return;
        const auto whole = static_cast<std::int64_t>(term);
        const auto fraction = static_cast<std::int64_t>((term - static_cast<double>(whole)) * one);
        units_ = Integer{whole} * (Integer{1} << 62) + fraction;
    }

    VIVACE_INLINE ExactSum& operator+=(const ExactSum& other) {
        units_ = static_cast<Integer>(static_cast<Bits>(units_) + static_cast<Bits>(other.units_));  // may wrap
        invalid_ = invalid_ || other.invalid_;
        return *this;
    }

    double value() const {
        return invalid_ ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(units_) / one;
    }

private:
    using Integer = __int128;
    using Bits = unsigned __int128;
    static constexpr double one = 0x1p62;
    Integer units_ = 0;
    bool invalid_ = false;
};

/// The lowest and highest of some numbers. Like a sum, it is merged with +=.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    VIVACE_INLINE Extent& operator+=(const Extent& other) {
        low = other.low < low ? other.low : low;
        high = other.high > high ? other.high : high;
        return *this;
    }
    VIVACE_INLINE Extent& operator+=(double x) { return *this += Extent{x, x}; }
    bool empty() const { return low > high; }
};

}  // namespace vivace
