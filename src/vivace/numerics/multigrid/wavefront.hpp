#pragma once

// All that a V-cycle does to a 3-D level on its way down, or up, in one pass over memory.
//
// A tile marches along z and keeps its last few planes in a ring, in a CPU's cache or a GPU's shared memory. In the
// step that reaches plane z, stage s gives plane z - s its half sweep, of color s % 2. The voxels that all stages then
// change lie in the same columns, those where x + y + z is even, and of other columns they read only what earlier
// steps wrote. So a column takes its stages in a chain, columns go in any order, and a step needs one barrier.
//
// Each stage spoils one more voxel at the tile's edge, so a tile starts with a rim of as many voxels as there are
// stages, and writes to another field than it reads. Between ranks the rim is their ghosts.

#include "vivace/numerics/multigrid/pairs.hpp"
#include "vivace/numerics/multigrid/pass.hpp"

namespace vivace::multigrid {

/// One tile. Its unit of work is a strip, two rows of 2N voxels: a GPU's thread has the columns of one coarse voxel,
/// and a SIMD register those of N. In a step each strip takes its stages, emits a plane, and puts in a new one.
template <class Form, int N, int K = Form::unknowns> class Wavefront {
    using V = Batch<float, N>;
    using Values = std::array<V, K>;
    using Offset = std::conditional_t<N == 1, int, std::ptrdiff_t>;  // in bytes

public:
    using Word4 = std::array<Pairs<float, N>, 2>;  ///< by y and x

    /// One plane of a strip. On a GPU an odd length spreads the threads over the banks of shared memory.
    static constexpr int record_bytes = Form::fields * sizeof(Word4) + (N == 1 ? sizeof(float) : 0);
    /// Each of a ring's planes ends with a record of wall values.
    static constexpr int ring_bytes(int stages, int strips) { return (stages + 2) * (strips + 1) * record_bytes; }

    /// Where strips lie along x or y. The arrays of two are for the even and the odd voxel.
    struct Span {
        int number, position;        ///< the position is the first voxel's
        int stages;                  ///< that the tile needs here
        int first_own, end_own;      ///< the tile's own pairs of voxels, counted from `position`
        std::array<V, 2> is_inside;  ///< 1, or 0 beyond the grid
        std::array<std::array<V, 2>, 2> coupling;
        V share;  ///< of the even voxel in its parent
    };

    /// Where in a plane of the ring a strip's record lies, and those beside it along x and y.
    struct Strip {
        Offset own;
        std::array<std::array<Offset, 2>, 2> beside;
    };

    /// What all strips share in one stage of a step.
    struct Stage {
        int number;
        Offset above, here, below;  ///< planes of the ring
        std::array<V, 2> coupling;  ///< along z
    };

    /// What a stage does, to the columns of a step with this parity. A residual takes the place of its source.
    template <int Parity, bool Relaxes, bool FindsResidual> struct Task {};

    /// The values that a stage hands to the next, for the column in each of a strip's rows.
    struct Chain {
        std::array<Values, 2> above, here;
    };

    VIVACE_INLINE Wavefront(const Pass<K>& pass, const Box& tile, std::byte* ring)
        : pass_(pass), tile_(tile), ring_(ring), stages_(pass.stages()), z_(std::max(tile.first[2] - stages_, -1) - 2) {
        const int rim = (stages_ + 1) / 2 * 2;
        VIVACE_UNROLL
        for (int axis = 0; axis < 2; ++axis) {
            corner_[axis] = std::max(tile.first[axis] - rim, 0);
            const int end = std::min(tile.end[axis] + rim, cells(axis) + Form::wall_faces);
            spans_[axis] = (end - corner_[axis] + width(axis) - 1) / width(axis);
        }
        plane_ = (strips() + 1) * record_bytes;
    }

    VIVACE_INLINE int spans(int axis) const { return spans_[axis]; }
    VIVACE_INLINE int strips() const { return spans_[0] * spans_[1]; }
    VIVACE_INLINE int planes() const { return stages_ + 2; }

    VIVACE_INLINE Span span(int axis, int number) const {
        Span s;
        s.number = number;
        s.position = corner_[axis] + number * width(axis);
        const int distance = std::max(tile_.first[axis] - s.position - width(axis), s.position - tile_.end[axis]) + 1;
        s.stages = s.position < cells(axis) ? stages_ - std::max(distance, 0) : 0;
        s.first_own = (tile_.first[axis] - s.position) >> 1;
        s.end_own = (tile_.end[axis] + 1 - s.position) >> 1;
        const V even = s.position + (axis == 0 ? 2 * Voxels<float, N>::lane_numbers() : V(0));
        const int last = cells(axis) - 1;
        VIVACE_UNROLL
        for (int odd = 0; odd < 2; ++odd) {
            s.is_inside[odd] = select(even + odd <= last, V(1), V(0));
            s.coupling[odd] = equations().couplings[axis].of(last, [&](int place, const V& there, const V& elsewhere) {
                return select(even + odd == place, there, elsewhere);
            });
        }
        s.share = select(even + 1 >= last, V(equations().voxels.last_share[axis]), V(0.5));
        return s;
    }

    VIVACE_INLINE Strip strip(int x, int y) const {
        const auto at = [&](int i, int j) -> Offset {
            return (i >= 0 && i < spans_[0] && j >= 0 && j < spans_[1] ? i + j * spans_[0] : strips()) * record_bytes;
        };
        return {at(x, y), {{{at(x - 1, y), at(x + 1, y)}, {at(x, y - 1), at(x, y + 1)}}}};
    }

    /// For each of the planes(), before the first step.
    VIVACE_INLINE void put_wall(int plane) const {
        const V wall = equations().wall_value;
        Word4* fields = record((plane + 1) * plane_ - record_bytes);
        VIVACE_UNROLL
        for (int field = 0; field < Form::fields; ++field) fields[field] = {{{wall, wall}, {wall, wall}}};
    }

    /// Moves on to the next step, if there is one. All strips must have finished this one.
    VIVACE_INLINE bool advance() {
        newest_ = newest_ == (stages_ + 1) * plane_ ? 0 : newest_ + plane_;
        return ++z_ < tile_.end[2] + stages_ - 1;
    }

    /// Calls `visit(task, stage)` for those of this step's stages, below `limit`, that have work to do.
    template <class Visit> VIVACE_INLINE void each_stage(int limit, const Visit& visit) const {
        const int end = std::min(std::min(limit, z_ + 1), (z_ - tile_.first[2] + stages_ + 1) >> 1);
        if (first_stage() >= end) return;
        (z_ & 1) == 0 ? stages_up_to<0>(end, visit) : stages_up_to<1>(end, visit);
    }
    VIVACE_INLINE int first_stage() const { return std::max(z_ + 1 - cells(2), 0); }

    template <int Parity, bool Relaxes, bool FindsResidual>
    VIVACE_INLINE Chain chain_at(Task<Parity, Relaxes, FindsResidual> /*task*/, const Stage& stage,
                                 const Strip& strip) const {
        Chain chain;
        VIVACE_UNROLL
        for (int i = 0; i < 2 * K; ++i) {
            const int row = i / K;
            chain.above[row][i % K] = record(stage.above + strip.own)[i % K][row][row ^ Parity];
            chain.here[row][i % K] = record(stage.here + strip.own)[i % K][row][row ^ Parity];
        }
        return chain;
    }

    template <int Parity, bool Relaxes, bool FindsResidual>
    VIVACE_INLINE void take(Task<Parity, Relaxes, FindsResidual> /*task*/, const Stage& stage, const Span& x,
                            const Span& y, const Strip& strip, Chain& chain) const {
        std::array<Values, 2> residuals;
        VIVACE_UNROLL
        for (int row = 0; row < 2; ++row) {
            const int odd = row ^ Parity;
            Stencil<V, K> s = stencil(stage, strip, chain, row, odd);
            s.coupling = {x.coupling[odd], y.coupling[row], stage.coupling};
            if constexpr (Relaxes) {
                const Values relaxed = equations().relaxed(s);
                const auto inside = x.is_inside[odd] * y.is_inside[row] > 0;
                VIVACE_UNROLL
                for (int k = 0; k < K; ++k) s.value[k] = select(inside, relaxed[k], s.value[k]);
            }
            if constexpr (FindsResidual) residuals[row] = equations().balance(s).residual;
            VIVACE_UNROLL
            for (int k = 0; k < K; ++k) chain.above[row][k] = s.value[k], chain.here[row][k] = s.neighbor[k][2][0];
        }
        Word4* fields = record(stage.here + strip.own);
        VIVACE_UNROLL
        for (int i = 0; i < 2 * K; ++i) {
            const int row = i / K;
            if constexpr (Relaxes) fields[i % K][row][row ^ Parity] = chain.above[row][i % K];
            if constexpr (FindsResidual) fields[Form::source + i % K][row][row ^ Parity] = residuals[row][i % K];
        }
    }

    /// Writes the plane that has had its last stage, and with every second one their parents' sources.
    VIVACE_INLINE void emit(const Span& x, const Span& y, const Strip& strip) const {
        const int z = z_ - stages_ + 1;
        if (z < tile_.first[2] || x.first_own >= N || x.end_own <= 0 || y.first_own >= 1 || y.end_own <= 0) return;
        const int index = emitted_index(x, y);
        const Word4* fields = record(plane_of(z) + strip.own);
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            const View<float> row(pass_.result[k].data() + index);
            store_pairs(x.first_own, x.end_own, row, fields[k][0]);
            store_pairs(x.first_own, x.end_own, row + layout().stride[1], fields[k][1]);
        }
        const bool is_last = z == cells(2) - 1;
        if (!pass_.restricts() || ((z & 1) == 0 && !is_last)) return;
        const Word4* even = record(plane_of(z & ~1) + strip.own);
        const V share = is_last ? equations().voxels.last_share[2] : 0.5F;
        const int parent = pass_.coarse.index(Int3{x.position >> 1, y.position >> 1, z >> 1});
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            store_lanes(x.first_own, x.end_own, View<float>(pass_.coarse_source[k].data() + parent),
                        mean({&even[Form::source + k], &fields[Form::source + k]}, {x.share, y.share, share}));
        }
    }

    /// Whether this step brings in a plane, z + 2.
    VIVACE_INLINE bool fetches() const { return z_ + 2 < std::min(tile_.end[2] + stages_, cells(2) + 1); }

    /// The first voxel that a strip emits, and that it fetches.
    VIVACE_INLINE int emitted_index(const Span& x, const Span& y) const {
        return layout().index(Int3{x.position, y.position, z_ - stages_ + 1});
    }
    VIVACE_INLINE int fetched_index(const Span& x, const Span& y) const {
        return layout().index(Int3{x.position, y.position, z_ + 2});
    }

    struct Fetched {
        Word4 values;
        V correction;  ///< of an unknown
    };

    VIVACE_INLINE Fetched fetch(int field, const Span& x, const Span& y) const {
        Fetched fetched{{{{0, 0}, {0, 0}}}, 0};
        const View<const float> whole = Form::field(equations(), field);
        if (field >= Form::absorption || whole.data() != nullptr) {
            const View<const float> row(whole.data() + fetched_index(x, y));
            fetched.values = {load_pairs<N>(row), load_pairs<N>(row + layout().stride[1])};
        }
        if (field < K && pass_.correction[field].data() != nullptr) {
            const Voxels<float, N> parents(pass_.coarse, {x.position >> 1, y.position >> 1, (z_ + 2) >> 1});
            fetched.correction = parents(pass_.correction[field]);
        }
        return fetched;
    }

    /// The new plane takes the place of plane z - stages, which only its own strip has read in this step.
    VIVACE_INLINE void put(int field, const Span& x, const Span& y, const Strip& strip, const Fetched& fetched) const {
        const V in_grid = z_ + 2 >= 0 && z_ + 2 < cells(2) ? 1 : 0;
        VIVACE_UNROLL
        for (int i = 0; i < 4; ++i) {
            V value = fetched.values[i / 2][i % 2];
            if (field < K) {
                const auto inside = x.is_inside[i % 2] * (y.is_inside[i / 2] * in_grid) > 0;
                value = select(inside, value + fetched.correction, V(equations().wall_value));
            }
            record(newest_ + strip.own)[field][i / 2][i % 2] = value;
        }
    }

private:
    VIVACE_INLINE static constexpr int width(int axis) { return axis == 0 ? 2 * N : 2; }
    VIVACE_INLINE const Equations<float, K>& equations() const { return pass_.equations; }
    VIVACE_INLINE const Layout& layout() const { return equations().voxels.fine; }
    VIVACE_INLINE int cells(int axis) const { return layout().cells[axis]; }
    VIVACE_INLINE Word4* record(Offset at) const { return reinterpret_cast<Word4*>(ring_ + at); }

    VIVACE_INLINE Offset below(Offset plane, int by) const {
        return plane - by * plane_ + (plane < by * plane_ ? planes() * plane_ : 0);
    }
    VIVACE_INLINE Offset plane_of(int z) const { return below(newest_, z_ + 2 - z); }

    /// Children::mean, bit for bit. A child with no share need not be a number.
    VIVACE_INLINE static V mean(const std::array<const Word4*, 2>& planes, const std::array<V, 3>& share) {
        V sum = 0;
        VIVACE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const auto& [even, odd] = (*planes[i / 2])[i % 2];
            const V weight = (i % 2 == 0 ? share[1] : 1 - share[1]) * (i / 2 == 0 ? share[2] : 1 - share[2]);
            const V row = select(share[0] < 1, share[0] * even + (1 - share[0]) * odd, even);
            sum = select(weight > 0, sum + weight * row, sum);
        }
        return sum;
    }

    template <int Parity, class Visit> VIVACE_INLINE void stages_up_to(int end, const Visit& visit) const {
        Stage stage{first_stage() - 1, 0, plane_of(z_ - first_stage() + 1), plane_of(z_ - first_stage()), {}};
        const auto take_next = [&](auto task) {
            const int z = z_ - (stage.number + 1);
            const auto coupling = equations().couplings[2].of(
                cells(2) - 1, [&](int place, float there, float elsewhere) { return z == place ? there : elsewhere; });
            stage = {stage.number + 1, stage.here, stage.below, below(stage.below, 1), {coupling[0], coupling[1]}};
            visit(task, stage);
        };
        const int plain = std::min(end, pass_.restricts() ? stages_ - 2 : stages_);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        while (stage.number + 1 < plain) take_next(Task<Parity, true, false>());
        if (stage.number + 1 < std::min(end, pass_.halves)) take_next(Task<Parity, true, true>());
        if (stage.number + 1 < end) take_next(Task<Parity, false, true>());
    }

    /// All but the couplings.
    VIVACE_INLINE Stencil<V, K> stencil(const Stage& stage, const Strip& strip, const Chain& chain, int row,
                                        int odd) const {
        const auto in = [&](Offset plane, int field) { return record(plane + strip.own)[field][row][odd]; };
        const auto along_x = [&](int field, int side) {
            const V inner = record(stage.here + strip.own)[field][row][1 - odd];
            if (side != odd) return inner;
            const V outer = record(stage.here + strip.beside[0][side])[field][row][1 - odd];
            return side == 0 ? lanes_from<N - 1>(outer, inner) : lanes_from<1>(inner, outer);
        };
        const auto along_y = [&](int field, int side) {
            return record(stage.here + (side != row ? strip.own : strip.beside[1][side]))[field][1 - row][odd];
        };
        Stencil<V, K> s;
        s.dimensions = 3;
        s.absorbs = Form::absorbs;
        s.value = chain.here[row];
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) {
            s.source[k] = in(stage.here, Form::source + k);
            s.neighbor[k] = {{{along_x(k, 0), along_x(k, 1)},
                              {along_y(k, 0), along_y(k, 1)},
                              {in(stage.below, k), chain.above[row][k]}}};
        }
        s.absorption = Form::absorbs ? in(stage.here, Form::absorption) : V(0);
        s.face = {{{1, 1}, {1, 1}, {1, 1}}};
        if constexpr (Form::has_faces) {
            s.face = {{{in(stage.here, Form::faces), along_x(Form::faces, 1)},
                       {in(stage.here, Form::faces + 1), along_y(Form::faces + 1, 1)},
                       {in(stage.here, Form::faces + 2), in(stage.above, Form::faces + 2)}}};
        }
        return s;
    }

    const Pass<K>& pass_;
    Box tile_;
    std::byte* ring_;
    int stages_;
    int z_;
    std::array<int, 2> corner_, spans_;
    Offset plane_;       // its length
    Offset newest_ = 0;  // plane z + 2
};

}  // namespace vivace::multigrid
