#pragma once

#include "vivace/core/read_keys.hpp"

namespace vivace::cardiac {

/// A train of square pulses.
struct Pulses {
    double amplitude = 0;  ///< pA/pF; positive excites
    double duration = 2;
    double start = 0;
    double period = 1000;
    int beats = 1;

    /// Declares all but the amplitude.
    void declare_timing(Keys& keys);
    void check_timing(std::string_view table, double step, Problems& problems) const;

    /// A pulse acts on the steps that start during it.
    bool acts_at(std::int64_t step, double dt) const;
};

/// Those of a scan, from the longest to the shortest.
std::vector<double> coupling_intervals(double longest, double shortest, double step);

}  // namespace vivace::cardiac
