#pragma once

#include "vivace/models/receptors/points/window.hpp"

namespace vivace::receptors {

/// Where a window is missing, it is the points' box.
struct Outline {
    std::optional<Window> window = std::nullopt;
    bool is_doubtful = false;                    ///< whether the points' groups could be cells as well as clusters
    std::optional<Window> other = std::nullopt;  ///< the window under the reading that was not taken
};

/// The region that the points fill, without its holes, and without beads, strays and background around it. Their box
/// has a corner at the origin.
///
/// It is their r-convex hull (a morphological closing; Rodríguez-Casal 2007): all that no empty disc of radius r can
/// reach. With s the spacing of random points, r = 3 s is too wide for a gap that comes by chance.
/// Such a hull lies inside the true edge by 0.79 s (s/r)^(1/3) on average, as follows from the missed area of a convex
/// hull (Rényi and Sulanke 1964), and is widened by that. The choice of s is ours: it is taken from the empty space
/// between the points, so that in a clustered pattern it is the spacing of the clusters.
Outline outline_of(const std::vector<Vec2>& points, std::array<double, 2> box);

}  // namespace vivace::receptors
