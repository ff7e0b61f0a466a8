#pragma once

#include <span>

#include "vivace/core/exact_sum.hpp"

namespace vivace::cardiac {

/// Of the times in a map, weighted by volume. Like a sum, it is merged with +=.
class MapStatistics {
public:
    MapStatistics() = default;
    MapStatistics(std::span<const double> times, std::span<const double> shares) {
        for (std::size_t row = 0; row < times.size(); ++row) {
            all_ += ExactSum(shares[row]);
            if (times[row] < 0) continue;
            extent_ += times[row];
            sum_ += ExactSum(shares[row] * times[row]);
            timed_ += ExactSum(shares[row]);
        }
    }
    void operator+=(const MapStatistics& other) {
        extent_ += other.extent_;
        sum_ += other.sum_;
        timed_ += other.timed_;
        all_ += other.all_;
    }

    const Extent& extent() const { return extent_; }
    double mean() const { return sum_.value() / timed_.value(); }
    double share() const { return timed_.value() / all_.value(); }  ///< of the tissue that has a time

private:
    Extent extent_;
    ExactSum sum_, timed_, all_;
};

}  // namespace vivace::cardiac
