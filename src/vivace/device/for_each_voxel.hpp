#pragma once

// for_each.hpp for stencils: the launchers over a box of a grid. A kernel names its `Lane` type, and has
//
//     template <int N> VIVACE_INLINE void operator()(const Voxels<Lane, N>& at) const;
//
// For CUDA, some .cu file includes launch_voxels.cuh and says VIVACE_FOR_EACH_VOXEL(Kernel).

#include <limits>

#include "vivace/core/exact_sum.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/device/voxels.hpp"

namespace vivace {

/// A kernel that works in place on the voxels whose x + y + z has the parity `color`, and reads the others.
/// Its operator() returns the new values, and commit() stores them.
template <class Kernel>
concept ColoredKernel = requires(Kernel kernel) {
    kernel.color;
};

/// A kernel that is worth compiling twice for the CPU: once without the tests for walls.
/// It must reach no farther than one voxel.
template <class Kernel>
concept HotKernel = Kernel::hot;

/// What a reduction's kernel returns: numbers to add up, and numbers to take the highest of.
template <class Value, int Sums, int Highs> struct Terms {
    std::array<Value, Sums> sums;
    std::array<Value, Highs> highs;
};

/// The result of a reduction, with the same bits in any order. NaN counts as the highest number, infinity.
template <int Sums, int Highs> struct Totals {
    static constexpr double infinity = std::numeric_limits<double>::infinity();
    struct High {
        double value = -infinity;
    };
    std::array<ExactSum, Sums> sums{};
    std::array<High, Highs> highs{};

    double sum(int i) const { return sums[i].value(); }
    double high(int i) const { return highs[i].value; }

    VIVACE_INLINE void raise(int i, double x) {
        if (!(x <= highs[i].value)) highs[i].value = x > highs[i].value ? x : infinity;
    }
    VIVACE_INLINE Totals& operator+=(const Totals& other) {
        if constexpr (Sums > 0) {
            for (int i = 0; i < Sums; ++i) sums[i] += other.sums[i];
        }
        if constexpr (Highs > 0) {
            for (int i = 0; i < Highs; ++i) raise(i, other.highs[i].value);
        }
        return *this;
    }
};

template <class Value, int Sums, int Highs> Totals<Sums, Highs> totals_for(const Terms<Value, Sums, Highs>&);
template <class Kernel>
using TotalsOf = decltype(totals_for(std::declval<Kernel>()(std::declval<Voxels<typename Kernel::Lane, 1>>())));

namespace cuda {
template <class Kernel> void for_each_voxel(const Layout& layout, const Box& box, const Kernel& kernel);
template <class Kernel> TotalsOf<Kernel> reduce_voxels(const Layout& layout, const Box& box, const Kernel& kernel);
/// Runs `program(team)` in one block of threads, so that many small launches become one. Each of its calls
/// `team.for_each(layout, box, kernel)` ends before the next begins.
template <class Program> void run_in_one_block(const Program& program);
}  // namespace cuda

namespace detail {

/// Calls `visit` on the batches that cover some rows of the box. They are aligned with the layout, so no batch
/// reaches into another thread's row.
template <class Kernel, class Visit>
VIVACE_INLINE void each_batch(const Layout& layout, const Box& box, int first_row, int end_row, const Visit& visit) {
    using Real = typename Kernel::Lane;
    constexpr int width = simd_width<Real>;
    using At = Voxels<Real, width>;
    const int start = box.first[0] - (box.first[0] - layout.first[0]) % width;
    const int height = std::max(box.length(1), 1);
    int y = box.first[1] + first_row % height;
    int z = box.first[2] + first_row / height;
    for (int row = first_row; row < end_row; ++row) {
        const auto is_inner = [&](int axis, int p) {
            return layout.stride[axis] == 0 || (p > 0 && p < layout.cells[axis] - 2);
        };
        const bool inner_row = HotKernel<Kernel> && is_inner(1, y) && is_inner(2, z);
        const int inner_end = inner_row ? std::min(box.end[0], layout.cells[0] - 2) : 0;
        for (int x = start; x < box.end[0]; x += width) {
            At at(layout, {x, y, z});
            at.all_active = x >= box.first[0] && x + width <= box.end[0];
            if (!at.all_active) {
                at.active = (At::lane_numbers() >= box.first[0] - x) & (At::lane_numbers() < box.end[0] - x);
            }
            visit(at);
            if constexpr (HotKernel<Kernel>) {
                constexpr int span = ColoredKernel<Kernel> ? 2 * width : width;
                for (; x + width + span <= inner_end; x += span) {
                    At next(layout, {x + width, y, z});
                    next.inner = true;
                    next.alternate = ColoredKernel<Kernel>;
                    visit(next);
                }
            }
        }
        if (++y == box.end[1]) y = box.first[1], ++z;
    }
}

/// The rows of a box, in pieces that are each worth a sum of their own.
struct RowPieces {
    int rows, rows_each;
    explicit RowPieces(const Box& box)
        : rows(box.length(1) * box.length(2)),
          rows_each(static_cast<int>(std::clamp<std::size_t>(box.size() / 32, 2048, 8192)) / (box.length(0) + 1) + 1) {}
    std::size_t count() const { return (rows + rows_each - 1) / rows_each; }
    int first(std::size_t piece) const { return std::min(rows, static_cast<int>(piece) * rows_each); }
};

// These take their arguments by value, so that no store can alias them.

template <class Kernel>
__attribute__((flatten, noinline)) void run_rows(Layout layout, Box box, int first, int end, Kernel kernel) {
    using Real = typename Kernel::Lane;
    if constexpr (ColoredKernel<Kernel>) {
        // Each store waits for the next batch's loads, which overlap it and would otherwise stall until it is done.
        constexpr int width = simd_width<Real>;
        using At = Voxels<Real, width>;
        At held(layout, layout.first);
        held.all_active = false;
        decltype(kernel(held)) values{};
        int batches_held = 0;
        const auto commit = [&] {
            if (batches_held == 1) kernel.commit(held, values);
            if (batches_held < 2) return;
            VIVACE_UNROLL
            for (int half = 0; half < 2; ++half) {
                auto spread = values;
                for (auto& value : spread)
                    value = batch_of<Real, width>([&](int lane) { return value[(lane & ~1) + half]; });
                kernel.commit(held.shifted(0, half * width), spread);
            }
        };
        each_batch<Kernel>(layout, box, first, end, [&](const At& at) {
            const int odd = (layout.first[0] + at.position[1] + at.position[2] + kernel.color) & 1;  // batches are even
            const auto next = kernel(at.alternate ? at.shifted(0, odd) : at);
            commit();
            held.index = at.index;
            held.active = at.active & (At::lane_parities() == odd);
            values = next;
            batches_held = at.alternate ? 2 : 1;
        });
        commit();
    } else {
        each_batch<Kernel>(layout, box, first, end, kernel);
    }
}

template <class Kernel, int Sums, int Highs>
__attribute__((flatten, noinline)) void reduce_rows(Layout layout, Box box, int first, int end, Kernel kernel,
                                                    Totals<Sums, Highs>& result) {
    using Real = typename Kernel::Lane;
    constexpr int width = simd_width<Real>;
    using Value = Batch<Real, width>;
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    Totals<Sums, Highs> totals;
    std::array<Value, Highs> highs;
    for (Value& high : highs) high = -infinity;
    each_batch<Kernel>(layout, box, first, end, [&](const Voxels<Real, width>& at) {
        const Terms<Value, Sums, Highs> terms = kernel(at);
        for (int i = 0; i < Sums; ++i) {
            const Value term = select(at.active, terms.sums[i], Value(0));
            if (!any(term != 0)) continue;
            for (int lane = 0; lane < width; ++lane) totals.sums[i] += ExactSum(term[lane]);
        }
        VIVACE_UNROLL
        for (int i = 0; i < Highs; ++i) {
            const Value term = select(terms.highs[i] < infinity, terms.highs[i], Value(infinity));
            highs[i] = max(highs[i], select(at.active, term, highs[i]));
        }
    });
    for (int i = 0; i < Highs; ++i) {
        for (int lane = 0; lane < width; ++lane) totals.raise(i, highs[i][lane]);
    }
    result = totals;
}

}  // namespace detail

template <class Kernel> void for_each_voxel(Device device, const Layout& layout, const Box& box, const Kernel& kernel) {
    if (box.size() == 0) return;
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::for_each_voxel(layout, box, kernel);
    }
    const auto run = [&](std::size_t first, std::size_t end) {
        detail::run_rows(layout, box, static_cast<int>(first), static_cast<int>(end), kernel);
    };
    thread_local RepeatedLoop loop;
    loop.run(device.threads(), box.size() / box.length(0), RangeWork(run));
}

/// The kernel returns Terms, and may store too. For CUDA, some .cu file says VIVACE_REDUCE_VOXELS(Kernel).
template <class Kernel>
TotalsOf<Kernel> reduce_voxels(Device device, const Layout& layout, const Box& box, const Kernel& kernel) {
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::reduce_voxels(layout, box, kernel);
    }
    const detail::RowPieces pieces(box);
    std::vector<TotalsOf<Kernel>> parts(pieces.count());
    repeated_for(device, parts.size(), [&](std::size_t i) {
        detail::reduce_rows(layout, box, pieces.first(i), pieces.first(i + 1), kernel, parts[i]);
    });
    TotalsOf<Kernel> totals;
    for (const auto& part : parts) totals += part;
    return totals;
}

}  // namespace vivace
