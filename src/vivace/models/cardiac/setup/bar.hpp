#pragma once

#include "vivace/models/cardiac/setup/local_frames.hpp"

namespace vivace::cardiac {

/// Where a plane wave is started, and between which distances it is timed; in mm.
struct BarLayout {
    double paced, from, to, length;

    /// Long enough for the wave to settle, with elements of that spacing along it.
    static BarLayout for_spacing(double spacing);
};

/// A specimen for a wave that runs along x, from 0.
struct Bar {
    Mesh mesh;
    BarLayout layout;
    Vec3 side{{0, 1, 0}};  ///< where the frame's next axis points
};

/// Cuts a bar out of the tissue around an element, with x along `direction` and y along `side`. It keeps the tissue's
/// own walls, and the cuts are made flat. Nothing if the tissue there is too short, or bends or narrows too much.
std::optional<Bar> cut_bar(const Discretization& tissue, std::int32_t element, const Vec3& direction, const Vec3& side,
                           double spacing);

/// Moves nodes back toward where they were until no element has less than that share of its size there.
void untangle(Mesh& mesh, std::span<const Vec3> before, double share);

}  // namespace vivace::cardiac
