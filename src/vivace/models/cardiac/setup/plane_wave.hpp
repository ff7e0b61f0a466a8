#pragma once

#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/setup/bar.hpp"

namespace vivace::cardiac {

/// Measures how fast a plane wave runs in a region, on a small specimen of its own kind of mesh. The speed depends on
/// the elements' size, their shape and how they lie to the fibers: across the fibers of a lattice that follows them
/// it is far lower than elsewhere.
///
/// A lattice is its own specimen. From any other mesh a few bars are cut; a jittered lattice stands in if none can be.
class PlaneWaveGauge {
public:
    struct Reading {
        double velocity = 0;  ///< mm/ms; 0 if the wave stops
        int substeps = 1;     ///< of diffusion
    };

    /// For a region that asks for a velocity.
    PlaneWaveGauge(const Discretization& tissue, const Region& keys, std::size_t region, const TissueNumerics& numerics,
                   double dt, Device device);

    /// Along the fibers (axis 0), across them (1) and normal to the sheets (2). Each is the mean over a few places,
    /// where the mesh or its fibers vary. Nothing for an axis whose `expected` velocity is 0, or that leaves a flat
    /// mesh.
    std::array<std::optional<Reading>, 3> read(const Vec3& diffusivity, const Vec3& expected) const;

private:
    Discretization specimen(const Mesh& mesh, const Vec3& direction, const Vec3& side) const;
    Reading on_bar(const Bar& bar, const Vec3& diffusivity, int axis, double expected) const;
    std::optional<Reading> on_lattice(const Frame& frame, const Vec3& diffusivity, int axis, double expected) const;
    MonodomainProblem paced_at_one_end(std::span<const double> distance, const BarLayout& layout) const;
    double velocity_in(Monodomain& solver, std::span<const double> distance, std::span<const double> mass,
                       const BarLayout& layout, double expected) const;

    CellKind cell_;
    TissueNumerics numerics_;
    double dt_;
    Device device_;
    double spacing_;
    std::optional<Lattice> lattice_;
    std::vector<Frame> frames_;             // with a lattice
    std::array<std::vector<Bar>, 3> bars_;  // without one, for each axis
};

}  // namespace vivace::cardiac
