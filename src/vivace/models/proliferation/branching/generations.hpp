#pragma once

// How many descendants a founder has in each generation, exactly: the mean of an age-dependent branching process
// (Bellman and Harris 1948), by renewal theory. Times are in hours.
//
// Follow one line of descent, and let F_g(t) be the chance that its g-th division has happened by t. F_1 depends
// on the start, and F_(g+1) is F_g convolved with the cycle's law. The line is in generation g with probability
// F_g - F_(g+1), and stands for 2^g cells. So the cost does not depend on the number of cells.
//
//     F_(g+1)(t) = integral of F_g(t - s) f(s) ds,    for the density f of the cycle time, in 1/h.
//
// The integral is a convolution on two grids of time, with Richardson's extrapolation. That discretization is ours.

#include "vivace/models/proliferation/branching/population_model.hpp"

namespace vivace::proliferation {

/// How finely the time axis is divided.
struct Resolution {
    int least, most;   ///< steps
    double per_width;  ///< steps within the narrowest feature of a law
};
inline constexpr Resolution search_resolution{64, 256, 2};  ///< enough to tell a good guess from a bad one
inline constexpr Resolution fast_resolution{128, 16384, 4};
inline constexpr Resolution reference_resolution{512, 65536, 16};

/// How F_g is computed for one population and time. It is apart from the computing, so that it can be held fixed
/// while derivatives are taken.
struct Method {
    int steps = 0;         ///< or 0 for the closed form of a narrow normal law
    bool resolved = true;  ///< false if a law is narrower than the finest grid allowed
};
Method method_for(const Population& population, Start start, double time, Resolution resolution);

/// F_0 = 1, F_1, ..., F_(last + 1) at `time`. The list ends early, with a 0, where the cells become negligible.
std::vector<double> division_chances(const Population& population, Start start, double time, int last, Method method);

/// The living cells for each founder in generations 0, 1, ..., given division_chances().
std::vector<double> cells_per_founder(const Population& population, double time, std::vector<double> chances);

/// The chance that a founder of a growing population has divided, after each of `steps` steps.
std::vector<double> first_division_when_growing(const Law& cycle, double step, int steps);

}  // namespace vivace::proliferation
