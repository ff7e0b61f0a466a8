#pragma once

// How sure a fit is. Real histograms scatter more than counting alone explains, since the start and the end come
// from different animals or wells. `dispersion` is the factor on the variance that allows for it, and is at least 1.

#include "vivace/models/proliferation/fit/misfit.hpp"

namespace vivace::proliferation {

/// From the Fisher information, for the candidate's free parameters.
Columns parameter_covariance(const Candidate& candidate, Misfit& misfit, const CubePoint& point, double dispersion);

/// The 95% profile-likelihood interval: where the misfit, minimized over the other parameters, stays within 3.84
/// dispersions of its least.
Interval profile_interval(const Candidate& candidate, Misfit& misfit, const Minimum& best, std::size_t parameter,
                          double dispersion);

/// A parametric bootstrap: what another experiment might have measured if the population model were true: both ends are
/// drawn again, and the later one with fewer cells by the factor of the dispersion. So are the drifts of the tubes.
std::vector<Sample> resampled(const std::vector<Sample>& samples, const PopulationModel& model, Resolution resolution,
                              double dispersion, RandomStream random);

}  // namespace vivace::proliferation
