#pragma once

#include "vivace/io/mesh.hpp"

namespace vivace::cardiac {

/// Along the fibers, across them, and normal to both.
using Frame = std::array<Vec3, 3>;

/// A stand-in for an unstructured mesh, of which no piece with flat walls can be cut: a lattice that is stretched and
/// shaken until its elements are as long, along each axis of their frames, and as askew as the mesh's.
class ShakenLattice {
public:
    /// Like these elements of a mesh, which each have a frame.
    ShakenLattice(const Mesh& mesh, std::span<const std::int32_t> elements, std::span<const Frame> frames);

    /// A bar along x, which is this axis of the frame. On a surface y is the other axis that lies in it, and in a
    /// volume the next one.
    Mesh bar(int axis, double length, double spacing) const;

private:
    std::size_t dimensions_;
    Vec3 stretch_{{1, 1, 1}};
    double reach_ = 0;  // of the shaking, in spacings
};

}  // namespace vivace::cardiac
