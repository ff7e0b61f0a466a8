#pragma once

// Rule-based fibers, after Bayer, Blake, Plank and Trayanova 2012: Laplace's equation gives directions across the
// wall and from apex to base, and the fibers turn between them with the depth.

#include "vivace/models/cardiac/mesh/anatomy.hpp"
#include "vivace/models/cardiac/operator/laplace.hpp"

namespace vivace::cardiac {

/// The [fibers] table. Angles are those on the inner and on the outer wall.
struct FiberRule {
    std::optional<std::array<double, 2>> helix, sheet;

    void declare(Keys& keys);
    /// Fills in the defaults, which differ between one ventricle and two.
    void settle(const Anatomy& anatomy);
};

/// Where each node lies between the walls.
struct WallCoordinates {
    std::vector<double> depth;      ///< from 0 on the inner walls to 1 on the outer
    std::vector<double> from_left;  ///< 1 on the left ventricle's inner wall and 0 on the others; only for two
};

WallCoordinates wall_coordinates(const Laplace& laplace, const Anatomy& anatomy);

/// The mesh with the fibers and sheets of a settled rule.
Mesh with_fibers(const Laplace& laplace, const Anatomy& anatomy, const WallCoordinates& wall, const FiberRule& rule,
                 Device device);

}  // namespace vivace::cardiac
