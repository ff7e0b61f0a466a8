#pragma once

#include <span>

#include "vivace/core/exact_sum.hpp"

namespace vivace::cardiac {

/// Of the times in a map, weighted by volume. Like a sum, it is merged with +=.
class MapStatistics {
public:
    MapStatistics() = default;
    /// Of one place, with its share of the volume.
    MapStatistics(double time, double share) : all_(share) {
        if (time < 0) return;
        extent_ += time;
        sum_ = ExactSum(share * time);
        timed_ = all_;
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
