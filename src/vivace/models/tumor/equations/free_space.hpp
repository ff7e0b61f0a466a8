#pragma once

// Open walls hold the pressure that the tumor would raise in unbounded tissue, so that the box does not matter. It is
// the monopole term of the multipole expansion of -k lap p = S:
//
//     p = Q (G(r) - G(2R))/k,    G = -r/2, -ln(r)/(2 pi) or 1/(4 pi r) in 1, 2 or 3 dimensions.
//
// Q (mm^d/day) is the integral of the sources S, r (mm) the distance from the tumor's centroid, and R the radius of a
// ball of the tumor's volume. That the pressure is zero at 2R is our own convention.

#include "vivace/models/tumor/equations/sharp_edge.hpp"

namespace vivace::tumor {

struct Domain;

/// By default it is zero.
struct Monopole {
    std::array<double, 3> center{};
    int dimensions = 1;   ///< the axes that have an open wall
    double radius = 1;    ///< R
    double strength = 0;  ///< the factor of shape()

    /// As a function of (r/2R)^2. Where the tumor reaches a wall, the pressure there is that of its surface.
    template <class V> VIVACE_INLINE V shape(const V& squared_distance) const {
        const V squared = max(squared_distance, V(0.25));
        if (dimensions == 1) return 1 - sqrt(squared);
        if (dimensions == 2) return -math::log(squared);
        return reciprocal(sqrt(squared)) - 1;
    }

    /// A bound on the magnitude of the pressure anywhere in the grid.
    double bound(const Domain& grid) const;
};

/// Mirror images are included. `growth` is the sum of the sources over the voxels, in 1/day.
Monopole monopole_of(const Domain& grid, const Moments& tumor, double growth, double flow_mobility);

template <class Real> struct OpenWalls {
    Monopole monopole;
    Walls open;
    Spacing<Real> spacing;

    /// Calls `visit(axis, side, touches, pressure)` for each open wall that one of the voxels touches.
    template <int N, class Visit> VIVACE_INLINE void each(const Voxels<Real, N>& at, const Visit& visit) const {
        using V = Batch<Real, N>;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const int side = face % 2;
            const auto touches = at.where(axis, side * at.last(axis), 1, 0) > 0;
            if (open[axis][side] && any(touches)) visit(axis, side, touches, V(pressure(at, axis, side)));
        }
    }

    template <int N> VIVACE_INLINE Batch<Real, N> pressure(const Voxels<Real, N>& at, int normal, int side) const {
        using V = Batch<Real, N>;
        V squared = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const Real to_wall = axis == normal ? (Real(side) - Real(0.5)) / spacing.inverse(at) : 0;
            const V offset = spacing.center(at, axis) + to_wall - monopole.center[axis];
            if (open[axis][0] || open[axis][1]) squared += square(offset);
        }
        return monopole.strength * monopole.shape(squared / square(2 * Real(monopole.radius)));
    }
};

/// Moves the walls' pressure to the right side, so that the solve may hold them at zero.
template <class Real> struct AddWallSource {
    using Lane = Real;
    OpenWalls<Real> walls;
    Real flow_mobility;
    View<Real> source;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        const Real conductance = 2 * flow_mobility * square(walls.spacing.inverse(at));
        walls.each(at, [&](int /*axis*/, int /*side*/, const auto& touches, const Batch<Real, N>& value) {
            at.set(source, select(touches, at(source) + conductance * value, at(source)));
        });
    }
};

/// Puts the walls' pressure into the ghosts beyond them, where Darcy reads it.
template <class Real> struct FillWallGhosts {
    using Lane = Real;
    OpenWalls<Real> walls;
    View<Real> pressure;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        walls.each(at, [&](int axis, int side, const auto& touches, const Batch<Real, N>& value) {
            // Lane by lane: a whole batch could reach the next row's ghost, which another thread may be writing.
            const auto beyond = at.shifted(axis, 2 * side - 1).index;
            for (int lane = 0; lane < N; ++lane) {
                if (at.active[lane] && touches[lane]) pressure[beyond + lane] = value[lane];
            }
        });
    }
};

}  // namespace vivace::tumor
