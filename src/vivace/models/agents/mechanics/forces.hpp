#pragma once

// Pair forces between soft spheres. With d the distance of the centers, R the sum of the radii r, A the sum of radius
// times adhesion distance (all in um), and each bracket cut off at 0, a neighbor pushes a cell away by:
//
//     quadratic   v = sqrt(rep_i rep_j) (1 - d/R)^2 - sqrt(adh_i aff_ij adh_j aff_ji) (1 - d/A)^2      um/min
//     cortex      F = 2 o - sqrt(o p_i p_j / (p_i + p_j)),  p = r + 1.5,  o = (p_i + p_j - d)          mass um/min
//     spring      v = k (R - d)                                                                        um/min
//
// The first is the gradient of PhysiCell's potentials of repulsion and adhesion (Ghaffarizadeh et al. 2018, PLoS
// Comput. Biol. 14, e1005991), as is the pressure: the sum of (1 - d/R)^2 over its value in confluent tissue. The
// second is BioDynaMo's, after Cortex3D (Zubler and Douglas 2009, Front. Comput. Neurosci. 3, 25). The third is Hooke's
// law. Ours: each term is rounded to an integer before it is added, so the sum has no order.

#include "vivace/device/lane_tools.hpp"
#include "vivace/models/agents/mechanics/neighbor_list.hpp"

namespace vivace::agents {

struct ForceConstants {
    float units;                                       ///< per unit of force; a power of two
    float repulsion, adhesion, per_adhesion_distance;  ///< where all cells are alike
    float stiffness;
    float cutoff;  ///< in ticks
};

/// `Uniform` cells differ in their radii alone, so their traits need not be read.
template <Law law, bool Uniform> struct Forces {
    using Lane = float;
    TissueView tissue;
    NeighborListView neighbor_list;
    View<const float> root_affinity;
    ForceConstants constants;
    std::array<View<float>, 3> force;

    static constexpr float pressure_units = 0x1p20F;
    static constexpr float confluent_pressure = 0.027288820670331F;

    template <int N> using Floats = Batch<float, N>;
    template <int N> using Word4s = std::array<Batch<std::uint32_t, N>, 4>;
    template <int N> using Integers = Batch<std::int32_t, N>;

    template <int N> VIVACE_INLINE static Floats<N> real(const Batch<std::uint32_t, N>& bits) {
        return reinterpret<float>(bits);
    }

    /// To the nearest integer, and the same for a term and its opposite.
    template <int N> VIVACE_INLINE static Batch<std::uint32_t, N> rounded(const Floats<N>& x) {
        return reinterpret<std::uint32_t>(round_to<std::int32_t>(x));
    }

    /// Cells at one point part along a direction that is drawn from their ids.
    template <int N>
    VIVACE_INLINE void separate_coincident(std::size_t first, const std::int32_t* others, const Mask<4, N>& coincide,
                                           std::array<Floats<N>, 3>& d) const {
        for (int lane = 0; lane < N; ++lane) {
            if (!coincide[lane]) continue;
            const std::uint64_t a = tissue.cells.id[first + lane];
            const std::uint64_t b = tissue.cells.id[others[lane]];
            const CellRandom pair =
                CellRandom{.seed = tissue.seed, .id = std::min(a, b), .step = tissue.step}.toward(std::max(a, b));
            const Vec3 away = (a < b ? 1 : -1) * pair.direction(Purpose::coincidence, tissue.space.dimensions);
            const auto here = batch_of<float, N>([](int n) { return static_cast<float>(n); }) == lane;
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) d[axis] = select(here, Floats<N>(away[axis]), d[axis]);
        }
    }

    template <int N> struct Pair {
        std::array<Floats<N>, 3> apart;
        Floats<N> other_radius, distance, per_distance, closeness;

        VIVACE_INLINE Floats<N> squared() const {
            return multiply_add(apart[0], apart[0], multiply_add(apart[1], apart[1], apart[2] * apart[2]));
        }
        VIVACE_INLINE void measure(const Word4s<N>& body) {
            distance = sqrt(squared());
            per_distance = reciprocal(distance);
            closeness = distance * reciprocal(real(body[3]) + other_radius);
        }
    };

    /// Past the end of a list lie rows of earlier lists, which are safe to read.
    template <int N>
    VIVACE_INLINE void locate(Pair<N>& pair, std::size_t first, const Word4s<N>& body, const std::int32_t* others,
                              const Mask<4, N>& counts) const {
        const Word4s<N> other = gather_word4<N>(neighbor_list.bodies, others);
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) pair.apart[axis] = ticks_between(body[axis], other[axis]);
        pair.other_radius = real(other[3]);
        const auto coincide = counts & (((body[0] ^ other[0]) | (body[1] ^ other[1]) | (body[2] ^ other[2])) == 0);
        if (any(coincide)) [[unlikely]]
            separate_coincident(first, others, coincide, pair.apart);
    }

    /// Calls `add(pair, others, counts)` along the lists. A pair's work is one long chain, so those of several must
    /// overlap: a GPU measures each a turn ahead, and a CPU takes a run of them through one short stage at a time.
    template <int N, class Add> VIVACE_INLINE void each_pair(Lanes<N> at, const Word4s<N>& body, const Add& add) const {
        Integers<N> left = load(neighbor_list.count, at);
        const std::int32_t* others = neighbor_list.entries.data() + neighbor_list.first_entry(at.first);
        if constexpr (N == 1) {
            Pair<N> next;
            locate(next, at.first, body, others, left > 0);
            next.measure(body);
            for (; any(left > 0); left -= 1, others += NeighborListView::tile) {
                const Pair<N> pair = next;
                locate(next, at.first, body, others + NeighborListView::tile, left > 1);
                next.measure(body);
                add(pair, others, left > 0);
            }
        } else {
            constexpr int longest_run = 32;
            std::array<Pair<N>, longest_run> pairs;
            for (; any(left > 0); left -= longest_run, others += longest_run * NeighborListView::tile) {
                int run = 0;
                for (; run < longest_run && any(left > run); ++run)
                    locate(pairs[run], at.first, body, others + run * NeighborListView::tile, left > run);
                for (int k = 0; k < run; ++k) pairs[k].measure(body);
                for (int k = 0; k < run; ++k) add(pairs[k], others + k * NeighborListView::tile, left > k);
            }
        }
    }

    /// The root of the product of two cells' affinities to each other's types.
    template <int N>
    VIVACE_INLINE Floats<N> affinity(const Integers<N>& rows, const Word4s<N>& traits, const Integers<N>& other_rows,
                                     const Word4s<N>& other_traits, const Mask<4, N>& counts) const {
        const auto of = [&](const Integers<N>& row, const Word4s<N>& toward) {
            const Integers<N> index = row * tissue.biology.number.types + reinterpret<std::int32_t>(toward[3] & 0xFF);
            return gather(root_affinity, select(counts, index, Integers<N>(0)));
        };
        return of(rows, other_traits) * of(other_rows, traits);
    }

    template <int N> VIVACE_INLINE void operator()(Lanes<N> at) const {
        using F = Floats<N>;
        const Integers<N> rows =
            batch_of<std::int32_t, N>([](int n) { return n; }) + static_cast<std::int32_t>(at.first);
        std::array<std::int32_t, N> row_list;
        store(View<std::int32_t>(row_list.data()), Lanes<N>{0}, rows);
        const Word4s<N> body = gather_word4<N>(neighbor_list.bodies, row_list.data());
        Word4s<N> traits{};
        if constexpr (!Uniform) traits = gather_word4<N>(neighbor_list.traits, row_list.data());

        std::array<Batch<std::uint32_t, N>, 3> sum{0, 0, 0};  // unsigned, so that they wrap
        Batch<std::uint32_t, N> pressure = 0;
        F bound = 0;
        each_pair(at, body, [&](const Pair<N>& pair, const std::int32_t* others, Mask<4, N> counts) {
            const F overlap = square(max(1 - pair.closeness, F(0)));
            Word4s<N> other_traits{};
            if constexpr (!Uniform) {
                other_traits = gather_word4<N>(neighbor_list.traits, others);
                counts = counts & ((traits[3] | other_traits[3]) < MakeBodies::passive);
            }
            F push;
            if constexpr (law == Law::quadratic && Uniform) {
                const F pull =
                    square(max(multiply_add(pair.closeness, F(-constants.per_adhesion_distance), F(1)), F(0)));
                push = multiply_add(F(constants.repulsion), overlap, -constants.adhesion * pull);
            } else if constexpr (law == Law::quadratic) {
                const F pull =
                    square(max(1 - pair.distance * reciprocal(real(traits[2]) + real(other_traits[2])), F(0)));
                F adhesion = real(traits[1]) * real(other_traits[1]);
                if (root_affinity.data() != nullptr)
                    adhesion *= affinity<N>(rows, traits, load(View<const std::int32_t>(others), Lanes<N>{0}),
                                            other_traits, counts);
                push = real(traits[0]) * real(other_traits[0]) * overlap - adhesion * pull;
            } else if constexpr (law == Law::cortex) {
                const F p = real(body[3]) * (1 / ticks_per_um) + cortex_thickness;
                const F q = pair.other_radius * (1 / ticks_per_um) + cortex_thickness;
                const F depth = max(p + q - pair.distance * (1 / ticks_per_um), F(0));
                push = select(pair.distance < constants.cutoff, 2 * depth - sqrt(depth * (p * q) * reciprocal(p + q)),
                              F(0));
            } else {
                push =
                    max(real(body[3]) + pair.other_radius - pair.distance, F(0)) * (constants.stiffness / ticks_per_um);
            }
            bound += select(counts, abs(push), F(0));
            const F along = select(counts, push * (pair.per_distance * constants.units), F(0));
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) sum[axis] += rounded(along * pair.apart[axis]);
            pressure += rounded(select(counts, overlap * pressure_units, F(0)));
        });
        // A sum that may have overflowed becomes NaN, which stops the run.
        const F per_unit = select(bound * constants.units < 0x1p31F, F(1 / constants.units),
                                  F(std::numeric_limits<float>::quiet_NaN()));
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            store(force[axis], at, convert<float>(reinterpret<std::int32_t>(sum[axis])) * per_unit);
        store(tissue.cells.pressure, at, convert<float>(pressure) * (1 / pressure_units / confluent_pressure));
    }
};

}  // namespace vivace::agents
