#pragma once

// Finite volumes on cubic voxels of edge h (um), for a level c with the diffusion coefficient D (um^2/min):
//
//     dc/dt = D/h^2 (sum over the neighbors of (c_neighbor - c)) - decay c + the cells' terms (secretion.hpp)

#include "vivace/device/for_each_voxel.hpp"

namespace vivace::agents {

template <int N> using Levels = Batch<double, N>;

/// The faces xmin, xmax, ymin, ... on which the outermost voxels are held at a level.
struct FixedFaces {
    std::array<bool, 6> fixed;
    std::array<double, 6> level;

    bool any() const { return std::ranges::count(fixed, true) > 0; }
    /// The voxels that are not held.
    Box free(const Int3& voxels) const {
        Box box{{}, voxels};
        for (int axis = 0; axis < 3; ++axis) {
            box.first[axis] += fixed[2 * axis] ? 1 : 0;
            box.end[axis] -= fixed[2 * axis + 1] ? 1 : 0;
        }
        return box;
    }
};

struct HeldVoxel {
    int index, face;
};

struct HoldFaces {
    View<const HeldVoxel> voxels;
    std::array<double, 6> levels;
    View<double> level;
    VIVACE_INLINE void operator()(std::size_t i) const { level[voxels[i].index] = levels[voxels[i].face]; }
};

/// The sum over the neighbors of their excess.
template <int N>
VIVACE_INLINE Levels<N> excess_around(const Voxels<double, N>& at, View<const double> level, bool wraps) {
    const Levels<N> here = at(level);
    const int across = wraps ? at.last(0) : 0;
    Levels<N> sum = (at.beside(level, 0, -1, at.shifted(0, across)(level)) - here) +
                    (at.beside(level, 0, 1, at.shifted(0, -across)(level)) - here);
    VIVACE_UNROLL
    for (int axis = 1; axis < 3; ++axis) {
        if (at.is_flat(axis)) continue;
        const int far = wraps ? at.last(axis) : 0;
        sum += (at.shifted(axis, at.position[axis] == 0 ? far : -1)(level) - here) +
               (at.shifted(axis, at.position[axis] == at.last(axis) ? -far : 1)(level) - here);
    }
    return sum;
}

/// c' = kept c + coupling (excess around c), with kept = 1 - decay dt and coupling = D dt/h^2.
struct ForwardEuler {
    using Lane = double;
    View<const double> level;
    View<double> next;
    double kept, coupling;
    bool wraps;
    template <int N> VIVACE_INLINE void operator()(const Voxels<double, N>& at) const {
        const Levels<N> value = at(level) * kept + coupling * excess_around(at, level, wraps);
        at.set(next, min(max(value, Levels<N>(0)), Levels<N>(1e15)));
    }
};

/// One axis of BioFVM's locally one-dimensional (LOD) splitting (Ghaffarizadeh, Friedman and Macklin 2016,
/// Bioinformatics 32, 1256). In n dimensions, with a = D dt/h^2, each line of voxels solves
///
///     -a c'[i-1] + (1 + 2 a + decay dt/n) c'[i] - a c'[i+1] = c[i]
///
/// by the Thomas algorithm; a closed end has one a less on the diagonal. All lines have one matrix, which is factored
/// once. Periodic lines are our addition: their matrix differs by rank one, so the Sherman-Morrison formula applies.
struct LineSolver {
    struct Row {
        double inverse, weight, correction;
    };
    View<const Row> rows;
    int length;
    bool fixed_low, fixed_high, wraps;

    /// A fixed end takes part like any other voxel, as in BioFVM, and then keeps its level.
    template <class Get, class Set> VIVACE_INLINE void solve(const Get& get, const Set& set) const {
        auto carry = get(0) * rows[0].inverse;
        using V = decltype(carry);
        if (!fixed_low) set(0, carry);
        for (int i = 1; i < length; ++i) {
            carry = multiply_add(V(rows[i].weight), carry, get(i) * rows[i].inverse);
            if (i + 1 < length || !fixed_high) set(i, carry);
        }
        const V last = carry;
        for (int i = length - 2; i >= (fixed_low ? 1 : 0); --i)
            set(i, carry = multiply_add(V(rows[i].weight), carry, get(i)));
        for (int i = 0; wraps && i < length; ++i) set(i, get(i) - (carry - last) * rows[i].correction);
    }
};

/// A line in each lane, along any axis. Spare lanes repeat the last line.
struct SweepLines {
    using Lane = double;
    LineSolver solver;
    Layout layout;
    Box starts;
    int stride;
    View<double> level;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> at) const {
        if constexpr (N > 1) {
            // Lines that lie side by side along x take one load.
            if (const Int3 start = starts.voxel(static_cast<unsigned>(at.first)); start[0] + N <= starts.end[0]) {
                const int first = layout.index(start);
                return solver.solve(
                    [&](int i) { return load(level + (first + i * stride), Lanes<N>{0}); },
                    [&](int i, const Levels<N>& value) { store(level + (first + i * stride), Lanes<N>{0}, value); });
            }
        }
        std::array<double*, N> lines;
        VIVACE_UNROLL
        for (int lane = 0; lane < N; ++lane) {
            const auto line = static_cast<unsigned>(std::min(at.first + lane, starts.size() - 1));
            lines[lane] = &level[layout.index(starts.voxel(line))];
        }
        solver.solve([&](int i) { return batch_of<double, N>([&](int lane) { return lines[lane][i * stride]; }); },
                     [&](int i, const Levels<N>& value) {
                         VIVACE_UNROLL
                         for (int lane = 0; lane < N; ++lane) lines[lane][i * stride] = value[lane];
                     });
    }
};

/// A backward Euler step: absorption c - coupling (excess around c) = source.
struct ImplicitSystem {
    View<const double> absorption, source;
    double coupling;
    bool wraps;
    template <int N> VIVACE_INLINE Levels<N> residual(const Voxels<double, N>& at, View<const double> level) const {
        return at(source) - at(absorption) * at(level) + coupling * excess_around(at, level, wraps);
    }
};

struct MeasureSystem {
    using Lane = double;
    enum High { residual, absorption, level_scale };
    ImplicitSystem system;
    View<const double> level;
    template <int N> VIVACE_INLINE Terms<Levels<N>, 0, 3> operator()(const Voxels<double, N>& at) const {
        return {{}, {abs(system.residual(at, level)), at(system.absorption), abs(at(level))}};
    }
};

/// One step of Chebyshev iteration (Saad, Iterative Methods for Sparse Linear Systems, 2nd edition, chapter 12), for a
/// spectrum within middle +- half_width (1/min), with w_0 = half_width/middle and w_k = 1/(2/w_0 - w_(k-1)):
///
///     change_k = w_k w_(k-1) change_(k-1) + (2 w_k/half_width) residual,   change_0 = residual/middle
///     c' = c + change_k
struct ChebyshevStep {
    using Lane = double;
    ImplicitSystem system;
    View<const double> level;
    View<double> next, change;
    double momentum, gain;
    template <int N> VIVACE_INLINE void operator()(const Voxels<double, N>& at) const {
        Levels<N> step = gain * system.residual(at, level);
        if (momentum != 0) step += momentum * at(change);
        at.set(change, step);
        at.set(next, at(level) + step);
    }
};

/// The multigrid's walls lie on the voxels' faces, and ours a voxel beyond the last free center. This share of the
/// link to a fixed voxel is given to it as a wall, and the rest as absorption. On the coarser levels the first comes
/// out too weak and the second too strong, and this mix stays within a third of the truth up to 16 times the spacing.
inline constexpr double share_as_wall = 0.9;

/// Turns the cells' integer sums into a system.
struct Assemble {
    Layout layout;
    Box box;
    View<const std::int64_t> sinks, gains;
    double per_sink, per_gain, per_time, decay;
    FixedFaces walls;  ///< none, unless the fixed voxels are left out of the system
    double coupling;
    View<const double> level;
    View<double> absorption, source;

    VIVACE_INLINE void operator()(std::size_t voxel) const {
        const Int3 p = box.voxel(static_cast<unsigned>(voxel));
        const int i = layout.index(p);
        double loss = per_time + decay + static_cast<double>(sinks[i]) * per_sink;
        double gain = per_time * level[i] + static_cast<double>(gains[i]) * per_gain;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            if (!walls.fixed[face] || p[face / 2] != (face % 2 == 0 ? 1 : layout.cells[face / 2] - 2)) continue;
            loss += (1 - share_as_wall) * coupling;
            gain += coupling * walls.level[face];
        }
        absorption[i] = loss;
        source[i] = gain;
    }
};

struct WeighWalls {
    using Lane = double;
    int axis;
    View<double> faces;
    template <int N> VIVACE_INLINE void operator()(const Voxels<double, N>& at) const {
        constexpr double on_wall = share_as_wall / 2;
        at.set(faces, at.where(axis, 0, on_wall, at.where(axis, at.last(axis) + 1, on_wall, 1)));
    }
};

struct SumLevels {
    using Lane = double;
    View<const double> level;
    double scale;  ///< a power of two that suits ExactSum
    template <int N> VIVACE_INLINE Terms<Levels<N>, 1, 2> operator()(const Voxels<double, N>& at) const {
        return {{at(level) * scale}, {-at(level), at(level)}};
    }
};

/// Copies, or adds, a box of voxels from one array to another.
template <class T> struct CopyVoxels {
    Box box;
    Layout from_layout, to_layout;
    View<const T> from;
    View<T> to;
    VIVACE_INLINE void operator()(std::size_t voxel) const {
        const Int3 p = box.voxel(static_cast<unsigned>(voxel));
        if constexpr (std::is_integral_v<T>) {
            to[to_layout.index(p)] += from[from_layout.index(p)];
        } else {
            to[to_layout.index(p)] = from[from_layout.index(p)];
        }
    }
};

}  // namespace vivace::agents
