#pragma once

// Takes the counting noise out of a histogram of equal cells, and keeps its shape.

#include <span>
#include <vector>

namespace vivace::proliferation {

/// A normal kernel K with multiplicative bias correction (Jones, Linton and Nielsen 1995), which stays positive and
/// errs only with the fourth power of the bandwidth:
///
///     pilot = K * counts,     result = pilot (K * (counts / pilot))
///
/// The bandwidth is in cells of the histogram; 0 changes nothing. The total is kept.
std::vector<double> smoothed(std::span<const double> counts, double bandwidth);

/// The widest bandwidth, up to `widest`, whose result the counts could have been drawn from; or 0. So a gate's sharp
/// edge, or a second narrow peak, is not blurred.
double bandwidth_for(std::span<const double> counts, double widest);

}  // namespace vivace::proliferation
