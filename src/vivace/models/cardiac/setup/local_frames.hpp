#pragma once

#include "vivace/models/cardiac/setup/lattice.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// Along the fibers, across them, and normal to both.
using Frame = std::array<Vec3, 3>;

/// The directions in which a region's velocities are measured. Where the case leaves one open, it is that in which the
/// region is longest, since a wave mostly runs that way.
class LocalFrames {
public:
    /// For a sample of the region's elements.
    LocalFrames(const Discretization& tissue, const Velocity& wanted, std::span<const std::int32_t> sample,
                const std::optional<Lattice>& lattice);

    Frame frame_at(std::int32_t element) const;

private:
    Vec3 longest_across(const Vec3& unit) const;

    const Discretization& tissue_;
    bool follows_fibers_, follows_sheets_;
    Tensor spread_{};               // the covariance of the elements' centers
    std::vector<Vec3> candidates_;  // the most natural first
};

}  // namespace vivace::cardiac
