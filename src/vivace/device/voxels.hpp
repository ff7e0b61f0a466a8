#pragma once

// How a stencil kernel sees a grid. Positions are global, so a kernel cannot tell how the grid is shared out.

#include <utility>

#include "vivace/core/box.hpp"
#include "vivace/device/view.hpp"

namespace vivace {

/// Where a rank's box of a grid lies in an array. Rows start on cache lines, and the box has a margin for ghosts:
/// two voxels below and three above. An axis beyond the grid's dimensions has one voxel and no margin.
struct Layout {
    Int3 cells{};  ///< of the whole grid
    Int3 first{};  ///< of the box
    Int3 stride{};
    int origin = 0;

    VIVACE_INLINE int index(const Int3& p) const {
        return origin + (p[0] - first[0]) + (p[1] - first[1]) * stride[1] + (p[2] - first[2]) * stride[2];
    }
};

/// The batch whose lane i is `lane(i)`. With constant choices of other batches' lanes it compiles to one shuffle.
template <class T, int N, class Lane, int... I>
VIVACE_INLINE Batch<T, N> batch_of(const Lane& lane, std::integer_sequence<int, I...> /*lanes*/) {
    return Batch<T, N>::from(typename Batch<T, N>::Raw{lane(I)...});
}
template <class T, int N, class Lane> VIVACE_INLINE Batch<T, N> batch_of(const Lane& lane) {
    return batch_of<T, N>(lane, std::make_integer_sequence<int, N>());
}

/// N voxels in a row along x: what one call of a kernel works on. Axes should be constants after unrolling.
template <class Real, int N> struct Voxels {
    using Value = Batch<Real, N>;
    using Truth = typename Value::Truth;

    Truth active;  ///< the lanes that a store changes
    const Layout& layout;
    std::conditional_t<N == 1, int, std::ptrdiff_t> index;  // whichever its device adds to an address for free
    Int3 position;                                          ///< of the first lane
    bool all_active = true;
    bool inner = false;  ///< known to be far from the walls
    /// For reading one color of a checkerboard, far from the walls: every second of 2N voxels, the first half's in
    /// the even lanes and the second half's in the odd ones.
    bool alternate = false;

    VIVACE_INLINE Voxels(const Layout& grid, const Int3& first)
        : active(Value(0) == 0), layout(grid), index(grid.index(first)), position(first) {}

    VIVACE_INLINE bool is_flat(int axis) const { return axis > 0 && layout.stride[axis] == 0; }
    VIVACE_INLINE int last(int axis) const { return layout.cells[axis] - 1; }
    VIVACE_INLINE static Value lane_numbers() {
        return batch_of<Real, N>([](int lane) { return static_cast<Real>(lane); });
    }
    VIVACE_INLINE static Value lane_parities() {
        return batch_of<Real, N>([](int lane) { return static_cast<Real>(lane % 2); });
    }

    VIVACE_INLINE Voxels shifted(int axis, int by) const {
        Voxels other = *this;
        other.position[axis] += by;
        other.index += axis == 0 ? by : by * layout.stride[axis];
        return other;
    }

    /// `there` for the voxels whose coordinate along the axis is `coordinate`, and `elsewhere` for the others.
    VIVACE_INLINE Value where(int axis, int coordinate, Value there, Value elsewhere) const {
        if (inner && !is_flat(axis)) return elsewhere;
        if (N > 1 && axis == 0) return select(lane_numbers() == coordinate - position[0], there, elsewhere);
        if (position[axis] == coordinate) elsewhere.raw = there.raw;  // GCC would take a ?: through memory
        return elsewhere;
    }

    VIVACE_INLINE Value operator()(View<const Real> field) const {
        const View<const Real> row(field.data() + index);
        const Value first = load(row, Lanes<N>{0});
        if (N == 1 || !alternate) return first;
        return select(lane_parities() == 0, first, load(row, Lanes<N>{N - 1}));
    }

    /// The value one voxel below (-1) or above (+1), or `outside` where that is beyond the grid.
    VIVACE_INLINE Value beside(View<const Real> field, int axis, int side, const Value& outside) const {
        return where(axis, side < 0 ? 0 : last(axis), outside, shifted(axis, side)(field));
    }

    /// The value up to two voxels away. The outermost voxel's value goes on beyond the grid.
    VIVACE_INLINE Value operator()(View<const Real> field, int axis, int by) const {
        const int side = by < 0 ? -1 : 1;
        if (by == 0) return (*this)(field);
        if (by == side) return beside(field, axis, side, (*this)(field));
        const Voxels next = shifted(axis, side);
        return where(axis, side < 0 ? 0 : last(axis), (*this)(field), next.beside(field, axis, side, next(field)));
    }

    VIVACE_INLINE void set(View<Real> field, const Value& value) const {
        const View<Real> row(field.data() + index);
        if (N == 1 || all_active) return store(row, Lanes<N>{0}, value);
        store_where(active, row, Lanes<N>{0}, value);
    }
};

/// Zero in place of a number so small that products of it would be denormal, which many processors are slow at.
template <class Real, int N> VIVACE_INLINE Batch<Real, N> flushed(const Batch<Real, N>& x) {
    return select(abs(x) < (sizeof(Real) == 4 ? 1e-18 : 1e-100), Batch<Real, N>(0), x);
}

}  // namespace vivace
