#pragma once

#include "vivace/models/cardiac/setup/bar.hpp"

namespace vivace::cardiac {

/// A stand-in for an unstructured mesh, from which no bar can be cut: a lattice that is stretched and
/// jittered until its elements are as long, along each axis of their frames, and as askew as the mesh's.
class JitteredLattice {
public:
    /// Like these elements of a mesh, which each have a frame.
    JitteredLattice(const Mesh& mesh, std::span<const std::int32_t> elements, std::span<const Frame> frames);

    /// For a wave along this axis of the frame.
    Bar bar(int axis, double spacing) const;

private:
    std::size_t dimensions_;
    Vec3 stretch_{{1, 1, 1}};
    double reach_ = 0;  // of the jitter, in spacings
};

}  // namespace vivace::cardiac
