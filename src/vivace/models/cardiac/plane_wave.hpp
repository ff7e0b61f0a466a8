#pragma once

#include "vivace/models/cardiac/lattice.hpp"
#include "vivace/models/cardiac/monodomain.hpp"
#include "vivace/models/cardiac/shaken_lattice.hpp"

namespace vivace::cardiac {

/// Measures how fast a plane wave runs in a region, on a small specimen of its own kind of mesh. The speed depends on
/// the elements' size, their shape and how they lie to the fibers: across the fibers of a lattice that follows them
/// it is far lower than elsewhere.
///
/// A lattice is its own specimen, and a shaken one stands in for any other mesh.
class PlaneWaveGauge {
public:
    struct Reading {
        double velocity = 0;  ///< mm/ms; 0 if the wave stops
        int substeps = 1;     ///< of diffusion
    };

    /// For a region that asks for a velocity.
    PlaneWaveGauge(const Tissue& tissue, const Region& keys, std::size_t region, const TissueNumerics& numerics,
                   double dt, Device device);

    /// Along the fibers (axis 0), across them (1) or normal to the sheets (2). Where fibers turn against a lattice it
    /// is the mean over a few of their directions. Nothing if that axis leaves a flat mesh.
    std::optional<Reading> read(const Vec3& diffusivity, int axis, double expected) const;

private:
    Tissue specimen(Mesh mesh, const Vec3& diffusivity, int axis, const Vec3& direction, const Vec3& side) const;
    Reading on_bar(const Vec3& diffusivity, int axis, double expected) const;
    Reading on_lattice(const Vec3& diffusivity, int axis, double expected, const Int3& planes, const Vec3& side) const;
    Membranes paced_at_one_end(std::span<const double> distance) const;
    double velocity_in(Monodomain& solver, std::span<const double> distance, std::span<const double> mass,
                       double expected) const;

    Cell cell_;
    TissueNumerics numerics_;
    double dt_;
    Device device_;
    std::size_t dimensions_;
    double spacing_, length_;
    std::optional<Lattice> lattice_;
    std::optional<ShakenLattice> shaken_;  // if there is no lattice
    std::vector<Frame> frames_;
};

}  // namespace vivace::cardiac
