#pragma once

// Rule-based fibers, after Bayer, Blake, Plank and Trayanova 2012: Laplace's equation gives directions across the
// wall and from apex to base, and the fibers turn between them with the depth.

#include "vivace/device/device.hpp"
#include "vivace/models/cardiac/mesh/anatomy.hpp"

namespace vivace::cardiac {

/// The [fibers] table. Angles are those on the inner and on the outer wall.
struct FiberRule {
    std::optional<std::array<double, 2>> helix, sheet;
    void declare(Keys& keys);
};

/// Returns each node's depth, from 0 on the inner walls to 1 on the outer. With a rule, it also gives the mesh its
/// fibers and sheets, and fills in the rule's defaults.
std::vector<double> lay_fibers(Mesh& mesh, const Anatomy& anatomy, std::optional<FiberRule>& rule, Device device,
                               Problems& problems);

}  // namespace vivace::cardiac
